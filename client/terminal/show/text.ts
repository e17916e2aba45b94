/** Makes text from people and models safe for a terminal, and lays it out. */
import { stripVTControlCharacters } from 'node:util';
import { exact, printable, printableLine } from '../../../server/protocol/plain-text.ts';
import { oneLine } from '../../../server/protocol/wording.ts';

export { exact, printable, printableLine };

/** Foreign text is always set in from the margin, so that it cannot pass for a line of Band's own. */
export function indented(text: string, margin = '  '): string[] {
  return text.split('\n').map((line) => margin + line);
}

/** Breaks at spaces. A word longer than the width stays whole, so that paths and links can be copied. */
export function wrapped(text: string, width: number): string {
  const lines: string[] = [];
  for (let rest of text.split('\n')) {
    while (rest.length > width) {
      const before = rest.lastIndexOf(' ', width);
      const space = before > rest.search(/\S/) ? before : rest.indexOf(' ', width);
      if (space < 0) break;
      lines.push(rest.slice(0, space));
      rest = rest.slice(space + 1);
    }
    lines.push(rest);
  }
  return lines.join('\n');
}

export function paragraph(text: string, margin = '  '): string[] {
  const width = (process.stdout.columns || Infinity) - margin.length;
  return indented(wrapped(printable(text.trimEnd()), width), margin);
}

/** The end of a program's output, less its empty lines. */
export function lastLines(output: string, most: number): string[] {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .filter((line) => line.trim());
  return lines.slice(-most).map((line) => printableLine(oneLine(line, 200)));
}

export function table(rows: string[][]): string[] {
  const widthOf = (cell = ''): number => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, widthOf(row[column])), 0),
  );
  const padded = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}

/** The server takes the start of a room's id for the whole. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** Local time, as `2026-01-31 09:05`. */
export function dateAndTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}
