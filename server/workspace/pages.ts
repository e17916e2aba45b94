/** Cuts git's output into pages that a model can take in. */
import { count } from '../protocol/wording.ts';
import { type GitResult, MAX_OUTPUT_BYTES, gitFailure } from './git.ts';

const PAGE_BYTES = 20_000;
/** One minified file would otherwise fill hundreds of pages. */
const LINE_CHARACTERS = 4_000;

/** The output of a git command, with a closing note when it hit the size limit. */
export function readableOutput(words: string[], result: GitResult): string {
  const text = result.output.toString().replace(/\n$/, '');
  if (result.truncated) {
    return `${text}\n[Cut off at ${MAX_OUTPUT_BYTES / 1024 / 1024} MB. Give a narrower path or range to see the rest.]`;
  }
  if (result.exitCode !== 0) throw gitFailure(words, result);
  return text;
}

/** Pages count from 1 and break between lines. */
export function pageOf(text: string, page = 1): string {
  requireCount('page', page);
  let pages = 1;
  let size = 0;
  const lines: string[] = [];
  for (const wholeLine of text.split('\n')) {
    const line = shorten(wholeLine);
    const bytes = Buffer.byteLength(line) + 1;
    if (size + bytes > PAGE_BYTES) {
      pages += 1;
      size = 0;
    }
    size += bytes;
    if (pages === page) lines.push(line);
  }

  if (page > pages) throw new Error(`There is no page ${page}. The last is page ${pages}.`);
  if (pages === 1) return lines.join('\n');
  const next = page < pages ? `For the next, repeat this call with page: ${page + 1}.` : 'This is the last.';
  return `${lines.join('\n')}\n[Page ${page} of ${pages}. ${next}]`;
}

export function requireCount(name: string, value: number | undefined): void {
  if (value !== undefined && !(Number.isSafeInteger(value) && value >= 1)) {
    throw new Error(`${name} must be a whole number from 1 up, not ${value}.`);
  }
}

function shorten(line: string): string {
  if (line.length <= LINE_CHARACTERS) return line;
  const start = line.slice(0, LINE_CHARACTERS).replace(/[\ud800-\udbff]$/, '');
  return `${start}[… ${count(line.length - start.length)} more characters on this line]`;
}
