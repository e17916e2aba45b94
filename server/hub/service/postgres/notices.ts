/** A transaction's changes as NOTIFY payloads, each of which must stay below 8,000 bytes. */
import type { Change } from '../../store/changes.ts';

/** The number is the payloads' format. */
export const CHANNEL = 'band_hub_1';

const PART_CHARACTERS = 7900;

/** Each is `<index> <count> <base64>`. The index also keeps PostgreSQL from dropping a part as a repeat. */
export function toNotices(changes: Change[]): string[] {
  const text = Buffer.from(JSON.stringify(changes)).toString('base64');
  const count = Math.ceil(text.length / PART_CHARACTERS);
  return Array.from({ length: count }, (_, index) => {
    const start = index * PART_CHARACTERS;
    return `${index} ${count} ${text.slice(start, start + PART_CHARACTERS)}`;
  });
}

/** PostgreSQL delivers a transaction's notices together and in order. The reader throws on anything else. */
export function noticeReader(): (notice: string) => Change[] {
  const parts: string[] = [];
  return (notice) => {
    const [index, count, part] = notice.split(' ');
    if (part === undefined || Number(index) !== parts.length) throw new Error('A notice came out of order.');
    if (parts.push(part) < Number(count)) return [];
    return JSON.parse(Buffer.from(parts.splice(0).join(''), 'base64').toString()) as Change[];
  };
}
