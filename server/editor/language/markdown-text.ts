/** Puts text from people, models and programs into Markdown so that it stays text. */
import { printable, printableLine } from '../../protocol/plain-text.ts';

export function quoted(text: string): string {
  return printable(text.trimEnd()).replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

/** One line in which nothing is markup that could hide text or load anything. */
export function words(text: string): string {
  return printableLine(text).replace(/[\\*<[]/g, '\\$&');
}
