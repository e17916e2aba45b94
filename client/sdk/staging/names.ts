/** Turns a file's name, which anyone may have chosen, into a path segment or a Markdown link. */
import { pathToFileURL } from 'node:url';

/** Most file systems allow 255. */
const NAME_BYTES = 200;

/** One segment that every platform accepts. A long name loses its start, so that its extension stays. */
export function safeFileName(name: string): string {
  const plain = name.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}<>:"/\\|?*]/gu, '_').replace(/[. ]+$/, '');
  const characters = Array.from(plain).slice(-NAME_BYTES);
  while (Buffer.byteLength(characters.join('')) > NAME_BYTES) characters.shift();
  const safe = characters.join('') || 'file';
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(safe) ? `_${safe}` : safe;
}

export function markdownLink(name: string, path: string): string {
  const label = name.replace(/\s+/g, ' ').replace(/[\\[\]<>`*_&~]/g, '\\$&');
  // Markdown would read `&amp;` in a destination as one character.
  return `[${label}](<${pathToFileURL(path).href.replaceAll('&', '%26')}>)`;
}
