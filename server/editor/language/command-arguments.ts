/** Reads a command's arguments, which people type as JSON in some editors and build in Lua or Lisp in others. */
import { Refusal } from '../../protocol/index.ts';

/** An inner list is unwrapped, and a number is its digits. Null, an empty Lua table and blanks at the end are dropped. */
export function wordsOf(command: string, given: unknown): string[] {
  const words = [given].flat(2).flatMap((value: unknown) => {
    if (typeof value === 'string' || typeof value === 'number') return [String(value)];
    if (value === null || value === undefined || JSON.stringify(value) === '{}') return [];
    throw new Refusal('invalid-input', `${command} takes only text as arguments. Put each in double quotes.`);
  });
  return words.slice(0, words.findLastIndex((word) => word.trim() !== '') + 1);
}

export function checkAtMost(words: string[], most: number, usage: string): void {
  if (words.length > most)
    throw new Refusal('invalid-input', `That is ${words.length} arguments, too many for: ${usage}`);
}
