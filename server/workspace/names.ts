/** File names as git has them: bytes, which need not be UTF-8. */

/** A path with forward slashes, and one character for each of its bytes. */
export type Name = string;

export function nameOf(text: string): Name {
  return Buffer.from(text).toString('latin1');
}

export function textOf(name: Name): string {
  return bytesOf(name).toString();
}

export function bytesOf(name: Name): Buffer {
  return Buffer.from(name, 'latin1');
}

/** For Node's file functions. */
export function placeOf(folder: string, name: Name): Buffer {
  return bytesOf(`${nameOf(folder)}/${name}`);
}

/** The folders on the way to a name, outermost first. */
export function parentsOf(name: Name): Name[] {
  return [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));
}

export function isAtOrBelow(name: Name, folder: Name): boolean {
  return name === folder || name.startsWith(`${folder}/`);
}

/** Input for a git command with `-z`. */
export function joinRecords(records: string[]): Buffer {
  return bytesOf(records.map((record) => `${record}\0`).join(''));
}

export function splitRecords(listing: string): string[] {
  return listing.split('\0').slice(0, -1);
}
