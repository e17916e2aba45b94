/** Converts between text as it was written and a published hub's `content`, where a mention is `@[[id]]`. */
import { withTokens } from '../../mention-tokens.ts';

const TOKEN = /@\[\[([\w-]+)\]\]/g;

/** Tokens for recipients that the text does not name. The second space tells them from names that open it. */
const ADDED_TOKENS = /^(?:@\[\[[\w-]+\]\] )+ /;

/** Every token is placed here, so the hub stores just this, and a send with no answer can be recognised. */
export function toContent(
  text: string,
  mentions: { id: string; name: string; handle: string; wakes: boolean }[],
): string {
  const placed = withTokens(
    text,
    mentions.map((mention) => ({ ...mention, wakes: false })),
  );
  const added = mentions.filter(({ id, wakes }) => wakes && !placed.includes(`@[[${id}]]`));
  return added.length > 0 ? `${added.map(({ id }) => `@[[${id}]] `).join('')} ${placed}` : placed;
}

export function toText(content: string, nameOf: (id: string) => string | undefined): string {
  return content.replace(ADDED_TOKENS, '').replace(TOKEN, (token, id: string) => {
    const name = nameOf(id);
    return name === undefined ? token : `@${name}`;
  });
}
