/** Makes text from people and models safe for a terminal, and lays it out. */
import { stripVTControlCharacters } from 'node:util';

const ACTED_ON = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out what a terminal would act on: escape sequences, other controls, and changes of direction. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(ACTED_ON, spellOut);
}

export function printableLine(text: string): string {
  return printable(text.trim().replace(/\s+/g, ' '));
}

/** For what a person is asked to allow: also spells out characters that are invisible or pass for a space. */
export function exact(text: string): string {
  return text.replace(UNSEEN, spellOut);
}

function spellOut(character: string): string {
  return `<U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}>`;
}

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

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Local time, as `2026-01-31 09:05`. */
export function dateAndTime(at: number): string {
  const local = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 16).replace('T', ' ');
}
