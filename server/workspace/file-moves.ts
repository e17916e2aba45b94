/** Changes to a folder that can all be taken back: nothing is overwritten, and what leaves is only moved aside. */
import type { Stats } from 'node:fs';
import { chmod, mkdir, rename, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { statsAt } from './disk.ts';
import { type Name, parentsOf, placeOf, textOf } from './names.ts';

/** Someone else wrote to a file after it was checked. */
export class Overtaken extends Error {
  constructor(readonly file: Name) {
    super(`${textOf(file)} changed meanwhile`);
  }
}

export class FileMoves {
  private readonly reversals: (() => Promise<unknown>)[] = [];

  /** `aside` is on the folder's file system, so that every move is a rename. */
  constructor(
    private readonly folder: string,
    private readonly aside: string,
  ) {}

  async remove(name: Name, checked: Stats): Promise<void> {
    const held = path.join(this.aside, `old-${this.reversals.length}`);
    if (!(await statsAt(placeOf(this.folder, name)))) throw new Overtaken(name);
    await rename(placeOf(this.folder, name), held);
    this.reversals.push(() => this.moveIn(held, name));
    // Compared after the move, when no one can open it any more.
    const moved = await statsAt(held);
    if (moved?.size !== checked.size || moved.mtimeMs !== checked.mtimeMs) throw new Overtaken(name);
  }

  /** Does nothing to a folder that holds anything. */
  async removeIfEmpty(name: Name): Promise<void> {
    const place = placeOf(this.folder, name);
    const stats = await statsAt(place);
    if (!stats?.isDirectory()) return;
    await rmdir(place).then(
      () => this.reversals.push(() => mkdir(place).then(() => chmod(place, stats.mode))),
      () => undefined,
    );
  }

  async add(name: Name, file: string): Promise<void> {
    for (const parent of parentsOf(name)) {
      const place = placeOf(this.folder, parent);
      if ((await statsAt(place))?.isDirectory()) continue;
      // Fails on a link, so nothing is written through one.
      await mkdir(place);
      this.reversals.push(() => rmdir(place));
    }
    await this.moveIn(file, name);
    this.reversals.push(() => rename(placeOf(this.folder, name), file));
  }

  /** False if something could not be put back. */
  async takeBack(): Promise<boolean> {
    let isWhole = true;
    for (const reverse of this.reversals.toReversed()) await reverse().catch(() => (isWhole = false));
    return isWhole;
  }

  private async moveIn(file: string, name: Name): Promise<void> {
    const place = placeOf(this.folder, name);
    if (await statsAt(place)) throw new Overtaken(name);
    await rename(file, place);
  }
}
