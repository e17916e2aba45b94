/** Looks at a folder's files without following any link. */
import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { type Name, parentsOf, placeOf } from './names.ts';

/** Undefined where nothing is. */
export async function statsAt(place: Buffer | string): Promise<Stats | undefined> {
  try {
    return await lstat(place);
  } catch (error) {
    if (error instanceof Error && 'code' in error && ['ENOENT', 'ENOTDIR'].includes(String(error.code))) {
      return undefined;
    }
    throw error;
  }
}

/** Remembers what it saw, so it serves one operation. */
export class Disk {
  private readonly seen = new Map<Name, Promise<Stats | undefined>>();

  constructor(readonly folder: string) {}

  /** Undefined also where the way leads through a link or a file. */
  look(name: Name): Promise<Stats | undefined> {
    const stats = this.seen.get(name) ?? this.lookAfresh(name);
    this.seen.set(name, stats);
    return stats;
  }

  async isRepository(name: Name): Promise<boolean> {
    return (await this.look(`${name}/.git`)) !== undefined;
  }

  private async lookAfresh(name: Name): Promise<Stats | undefined> {
    const parent = parentsOf(name).at(-1);
    if (parent !== undefined && !(await this.look(parent))?.isDirectory()) return undefined;
    return statsAt(placeOf(this.folder, name));
  }
}
