/** JSON text that somebody else wrote: reading it whatever it holds, and finding its layout so that an edit keeps it. */
import type { Node } from 'jsonc-parser';

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** As `JSON.stringify`, with the line breaks and the step of `text`, for a place that is indented by `indent`. */
export function laidOutLike(text: string, value: unknown, indent: string): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return JSON.stringify(value, null, step).replaceAll('\n', lineBreakOf(text) + indent);
}

export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function indentAt(text: string, offset: number): string {
  const lineStart = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? '';
}

export function endOf(node: Node): number {
  return node.offset + node.length;
}
