/** Shortens long output for display. */
import { count } from '../protocol/index.ts';

const NOTE_BYTES = 64;

/** Keeps the head and the tail, within `maximumBytes` of UTF-8, and says how much lies between. */
export function clip(text: string, maximumBytes: number): string {
  if (Buffer.byteLength(text) <= maximumBytes) return text;
  const bytes = Buffer.from(text);
  const half = Math.floor((maximumBytes - NOTE_BYTES) / 2);
  // A cut inside a character leaves replacement marks at the cut.
  const head = bytes.toString('utf8', 0, half).replace(/\uFFFD+$/, '');
  const tail = bytes.toString('utf8', bytes.length - half).replace(/^\uFFFD+/, '');
  return `${head}\n… ${count(bytes.length - 2 * half)} bytes left out …\n${tail}`;
}
