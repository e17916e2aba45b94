/** Writes a command's results, for a person or as JSON lines. */
import { printable } from './show/text.ts';

export interface OutputOptions {
  json?: boolean;
}

export interface JsonLine {
  type: string;
  [field: string]: unknown;
}

/** Prints `json` with `--json`, and otherwise `text`, in which everything foreign is already `printable`. */
export function print(options: OutputOptions, json: JsonLine | JsonLine[], text: string | string[]): void {
  writeLines(options.json ? [json].flat().map(serialize) : [text].flat());
}

export function writeLines(lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`band: ${printable(message)}\n`);
}

/** JSON allows these characters bare, but a terminal would act on them and some readers split lines at them. */
export function serialize(line: JsonLine): string {
  return JSON.stringify(line).replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
