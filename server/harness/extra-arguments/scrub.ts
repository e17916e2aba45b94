/** Takes a person's additional arguments out of what a tool prints, before that reaches a log or a room. */
import type { Readable } from 'node:stream';

/** What stands in for each one. */
export const hiddenArgument = '[argument]';

/** A shorter piece, such as `5` or `low`, is all over ordinary text, so it is hidden only where it is quoted or follows `=`. */
const distinctLength = 6;
const longestLine = 64 * 1024;

export function scrubArguments(text: string, words: string[]): string {
  const pieces = [...new Set(words.flatMap(piecesOf))].sort((one, other) => other.length - one.length);
  if (pieces.length === 0) return text;
  const patterns = pieces.map((piece) => {
    const literal = escaped(piece);
    const isDistinct = piece.length >= distinctLength || /[^\w.-]/.test(piece);
    return isDistinct ? literal : `(?<=['"\`=])${literal}(?![a-z0-9])`;
  });
  // A short value is also known by the argument before it.
  const pairs = words
    .slice(1)
    .map((word, index) => `${escaped(words[index] ?? '')}\\s+${escaped(word)}(?![a-z0-9])`);
  return text.replace(new RegExp([...pairs, ...patterns].join('|'), 'gi'), hiddenArgument);
}

/** Passes a stream's text on in whole lines, since a chunk can end in the middle of an argument. */
export function followScrubbed(stream: Readable, words: string[], onText: (text: string) => void): void {
  let unfinished = '';
  const passOn = (length: number): void => {
    if (length > 0) onText(scrubArguments(unfinished.slice(0, length), words));
    unfinished = unfinished.slice(length);
  };
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    unfinished += chunk;
    const needsNoWait = words.length === 0 || unfinished.length > longestLine;
    passOn(needsNoWait ? unfinished.length : unfinished.lastIndexOf('\n') + 1);
  });
  stream.on('end', () => passOn(unfinished.length));
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** A tool may quote the whole word, its value, or one item of a list, as typed or escaped. */
function piecesOf(word: string): string[] {
  const values = [word, ...[...word.matchAll(/=/g)].slice(0, 2).map(({ index }) => word.slice(index + 1))];
  // The look behind keeps a long run of spaces from being read again from each of them.
  const items = word.split(/[=,]/).map((item) => item.replace(/^[\s"'[]+|(?<![\s"'\]])[\s"'\]]+$/g, ''));
  return [...values, ...items.filter((item) => /[\p{L}\p{N}]/u.test(item))]
    .filter((piece) => piece.trim() !== '')
    .flatMap((piece) => [piece, JSON.stringify(piece).slice(1, -1)]);
}
