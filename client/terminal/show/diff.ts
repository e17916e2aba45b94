/** Unified hunks for a terminal. */
import { cyan, green, red } from './style.ts';
import { exact } from './text.ts';

const colours: Record<string, (text: string) => string> = { '+': green, '-': red, '@': cyan };

export function showDiff(diff: string): string[] {
  const lines = diff ? exact(diff.replaceAll('\r\n', '\n').replace(/\n$/, '')).split('\n') : [];
  return lines.map((line) => `  ${colours[line.charAt(0)]?.(line) ?? line}`);
}
