/** Decides what `apply` has to do to each file, and what stands in its way. It only reads. */
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { readdir, readlink } from 'node:fs/promises';
import type { Conflict } from '../protocol/changes.ts';
import { Disk } from './disk.ts';
import { onlyIgnored } from './ignored.ts';
import { hashFile, pointsTo } from './large-files.ts';
import { type Name, isAtOrBelow, nameOf, parentsOf, placeOf, textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Difference, EXECUTABLE, type Entry, GITLINK, LINK } from './trees.ts';

export interface Plan {
  /** The files that go or are replaced, as they were when they were checked. */
  leaving: Map<Name, Stats>;
  arriving: Map<Name, Entry>;
  /** Folders where a file arrives, and those in them, innermost first. They hold only files that leave. */
  vacated: Name[];
  conflicts: Conflict[];
}

export const CHANGED_MEANWHILE = 'This file has changed in the meantime.';
const NESTED = 'This is a submodule or a nested repository, or lies in one, and Band never writes there.';
const IN_THE_WAY = 'A file that is new, or that git ignores, is in the way. Move it, and try again.';

export async function planApply(store: ObjectStore, differences: Difference[]): Promise<Plan> {
  const planner = new Planner(store);
  const spared = await onlyIgnored(store, differences);
  for (const difference of differences) if (!spared.has(difference.name)) await planner.checkFile(difference);
  await planner.checkPlaces();
  return planner.plan;
}

class Planner {
  readonly plan: Plan = { leaving: new Map(), arriving: new Map(), vacated: [], conflicts: [] };
  private readonly disk: Disk;

  constructor(private readonly store: ObjectStore) {
    this.disk = new Disk(store.repository.folder);
  }

  async checkFile({ name, before, after }: Difference): Promise<void> {
    if (!this.isWritable(name)) return this.refuse(name, 'Band never writes to this path.');
    if (before?.mode === GITLINK || after?.mode === GITLINK) return this.refuse(name, NESTED);
    for (const parent of parentsOf(name)) {
      if (await this.disk.isRepository(parent)) return this.refuse(name, NESTED);
    }
    if (before) {
      const stats = await this.disk.look(name);
      // What is already as it should be is left, so that an `apply` cut short by a crash can be run again.
      if (!after && (!stats || stats.isDirectory())) return;
      if (!stats)
        return this.refuse(name, 'This file has been deleted in the meantime, or is not checked out.');
      if (!(await this.holds(name, stats, before))) {
        if (!after || !(await this.holds(name, stats, after))) this.refuse(name, CHANGED_MEANWHILE);
        return;
      }
      this.plan.leaving.set(name, stats);
    }
    if (after) this.plan.arriving.set(name, after);
  }

  /** Each new file needs its place free, and only real folders on the way to it. */
  async checkPlaces(): Promise<void> {
    const { leaving, arriving } = this.plan;
    const byFoldedName = new Map([...leaving].map(([name, stats]) => [folded(name), stats]));
    // Where letter case does not count, a file that leaves also answers to its new name.
    const leaves = (name: Name, stats: Stats): boolean =>
      leaving.has(name) || byFoldedName.get(folded(name))?.ino === stats.ino;

    for (const [name, entry] of arriving) {
      for (const parent of parentsOf(name)) {
        const stats = await this.disk.look(parent);
        if (!stats || stats.isDirectory() || leaves(parent, stats)) continue;
        this.refuse(
          name,
          `${textOf(parent)} is a ${stats.isSymbolicLink() ? 'link' : 'file'}, where a folder is needed.`,
        );
      }
      const stats = await this.disk.look(name);
      if (!stats || leaves(name, stats)) continue;
      if (stats.isDirectory()) {
        if (!(await this.vacate(name))) this.refuse(name, 'A folder with other files in it is in the way.');
      } else if (await this.holds(name, stats, entry)) arriving.delete(name);
      else this.refuse(name, IN_THE_WAY);
    }
  }

  private async vacate(folder: Name): Promise<boolean> {
    for (const child of await readdir(placeOf(this.disk.folder, folder), 'latin1')) {
      const name = `${folder}/${child}`;
      if (this.plan.leaving.has(name)) continue;
      if (!(await this.disk.look(name))?.isDirectory() || !(await this.vacate(name))) return false;
    }
    this.plan.vacated.push(folder);
    return true;
  }

  private async holds(name: Name, stats: Stats, entry: Entry): Promise<boolean> {
    const { objectFormat, hasLinks, hasFileModes } = this.store.repository;
    const place = placeOf(this.disk.folder, name);
    if (stats.isSymbolicLink()) {
      const target = await readlink(place, 'latin1');
      const stored = process.platform === 'win32' ? target.replaceAll('\\', '/') : target;
      const id = createHash(objectFormat).update(`blob ${stored.length}\0${stored}`, 'latin1').digest('hex');
      return entry.mode === LINK && id === entry.id;
    }
    if (!stats.isFile() || (entry.mode === LINK && hasLinks)) return false;
    if (hasFileModes && ((stats.mode & 0o100) !== 0) !== (entry.mode === EXECUTABLE)) return false;
    const id = await hashFile(objectFormat, place, `blob ${stats.size}\0`);
    return id === entry.id || pointsTo(this.store, entry, place);
  }

  private isWritable(name: Name): boolean {
    // Windows also splits at a backslash, drops closing dots and spaces, and has short names and streams.
    const forbidden = process.platform === 'win32' ? /^(\.git|git~1)?[. ]*$|[\\:]/i : /^(\.git|\.\.?|)$/i;
    if (name.split('/').some((part) => forbidden.test(part))) return false;
    return !this.store.repository.excluded.some((each) => isAtOrBelow(name, nameOf(each)));
  }

  private refuse(name: Name, reason: string): void {
    this.plan.conflicts.push({ path: textOf(name), reason, excerpt: '' });
  }
}

function folded(name: Name): string {
  return textOf(name).normalize().toLowerCase();
}
