/** Converts between text as people write it and the wire's `content`, where a mention is `@[[id]]`. */
import type { Mention } from './store/tables.ts';

/** A token that is there stays; or else it replaces `@handle`, or else `@name`; or else it goes in front. */
export function withTokens(text: string, mentions: Mention[]): string {
  let content = text;
  const unplaced = new Set(mentions.filter((mention) => !text.includes(tokenOf(mention))));
  // Longest first, so that "@Engineer" leaves "@Engineer Two" alone.
  const longestFirst = [...unplaced].sort((a, b) => b.name.length - a.name.length);
  for (const mention of text.includes('@') ? longestFirst : []) {
    // Two owners' agents can share a name, and then only a handle says which one is meant.
    const isShared = mentions.some((other) => other !== mention && isSameName(other, mention));
    for (const spelling of isShared ? [mention.handle] : [mention.handle, mention.name]) {
      const replaced = replaceWord(content, spelling, tokenOf(mention));
      if (replaced === content) continue;
      content = replaced;
      unplaced.delete(mention);
      break;
    }
  }
  return [...[...unplaced].filter((mention) => mention.wakes).map(tokenOf), content].join(' ');
}

/** Other clients may write tokens themselves. */
export function withNames(text: string, mentions: Mention[]): string {
  return mentions.reduce(
    (named, mention) => named.replaceAll(tokenOf(mention), () => `@${mention.name}`),
    text,
  );
}

function isSameName(a: Mention, b: Mention): boolean {
  return a.name.toLowerCase() === b.name.toLowerCase();
}

function tokenOf({ id }: Mention): string {
  return `@[[${id}]]`;
}

const ENDS_IN_WORD = /[\p{L}\p{N}_]$/u;
const CONTINUES_NAME = /^[-/]?[\p{L}\p{N}_]/u;

/** The word boundaries are tested apart, because compiling Unicode classes for each name is slow. */
function replaceWord(text: string, name: string, token: string): string {
  const pattern = new RegExp(`@${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}`, 'gi');
  return text.replace(pattern, (found: string, start: number) => {
    const before = text.slice(Math.max(0, start - 2), start);
    const after = text.slice(start + found.length, start + found.length + 3);
    return ENDS_IN_WORD.test(before) || CONTINUES_NAME.test(after) ? found : token;
  });
}
