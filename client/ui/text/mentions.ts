/** Finds `@names` in text as the server reads them: not in code, addresses, paths or package names. */

export interface Span {
  from: number;
  to: number;
}

const OPEN_MENTION = /(?<![\p{L}\p{N}/@\\.])@([\p{L}\p{M}\p{N}_-]{0,64})$/u;
const MENTION_START = /(?<![\p{L}\p{N}/@\\.])@(?=[\p{L}\p{N}])/gu;
const WORD_GOES_ON = /^(?:[\p{L}\p{M}\p{N}]|[-_./][\p{L}\p{N}])/u;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

/** In text that holds no code. Each span includes its `@`. */
export function mentionsInProse(text: string, names: readonly string[]): Span[] {
  if (!text.includes('@')) return [];
  const longestFirst = names.toSorted((first, second) => second.length - first.length);
  return [...text.matchAll(MENTION_START)].flatMap(({ index: from }) => {
    const name = longestFirst.find((candidate) => {
      const to = from + 1 + candidate.length;
      const isSame = text.slice(from + 1, to).toLowerCase() === candidate.toLowerCase();
      return isSame && !WORD_GOES_ON.test(text.slice(to, to + 3));
    });
    return name ? [{ from, to: from + 1 + name.length }] : [];
  });
}

export function mentionsInMarkdown(text: string, names: readonly string[]): Span[] {
  return text.includes('@') ? mentionsInProse(blankCode(text), names) : [];
}

/** What follows the `@` that this text ends in. Undefined with no such `@`, or in code, even unfinished code. */
export function wordBeingMentioned(text: string): string | undefined {
  const word = OPEN_MENTION.exec(text.slice(-80))?.[1];
  if (word === undefined) return undefined;
  const prose = blankCode(text);
  const line = prose.slice(prose.lastIndexOf('\n') + 1);
  return line.endsWith(`@${word}`) && !line.includes('`') ? word : undefined;
}

/** Replaces code by filler of the same length, so that positions hold. */
function blankCode(text: string): string {
  const blank = (code: string): string => '§'.repeat(code.length);
  let fence: string | undefined;
  const lines = text.split('\n').map((line) => {
    const marker = FENCE.exec(line)?.[1];
    if (fence === undefined && marker === undefined) return line.replace(/``.{1,500}?``|`[^`]+`/g, blank);
    if (fence === undefined) fence = marker;
    else if (marker?.startsWith(fence)) fence = undefined;
    return blank(line);
  });
  return lines.join('\n');
}
