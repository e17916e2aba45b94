/** Merges two trees that share a base, following renames. git's own needs 2.38, and runs merge drivers. */
import type { Conflict } from '../protocol/changes.ts';
import { type Labels, mergeFile } from './merge-file.ts';
import { type Name, nameOf, parentsOf, textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Difference, type Edits, type Entry, diffTrees, editTree } from './trees.ts';

export interface MergeRequest {
  base: string;
  ours: string;
  theirs: string;
  /** For the conflict markers. */
  labels: Labels;
}

/** With any conflict, `tree` holds markers where lines clash, and elsewhere both versions or the one that survives. */
export interface Merge {
  tree: string;
  conflicts: Conflict[];
}

/** All empty files are alike, so pairing them would send edits to an unrelated file. */
const RENAMES = ['--find-renames', '--no-rename-empty', '-l5000'];

export async function mergeTrees(store: ObjectStore, request: MergeRequest): Promise<Merge> {
  const { base, ours, theirs, labels } = request;
  if (base === ours) return { tree: theirs, conflicts: [] };
  if (base === theirs || ours === theirs) return { tree: ours, conflicts: [] };
  const [ourChanges, theirChanges] = await Promise.all([
    diffTrees(store, base, ours, RENAMES),
    diffTrees(store, base, theirs, RENAMES),
  ]);
  const merger = new Merger(store, labels, ourChanges);
  await merger.take(theirChanges);
  return { tree: await editTree(store, ours, merger.edits), conflicts: merger.conflicts };
}

/** Works out the edits that bring their changes into our tree. */
class Merger {
  readonly edits: Edits = new Map();
  readonly conflicts: Conflict[] = [];
  /** By the name in the base. */
  private readonly ourChanges = new Map<Name, Difference>();
  /** The files of the result that either side touched. No other can be in a file's way. */
  private readonly touched = new Map<Name, Entry>();
  /** Placed last, when all that leaves has left. */
  private readonly arrivals: [Name, Entry][] = [];

  constructor(
    private readonly store: ObjectStore,
    private readonly labels: Labels,
    ourChanges: Difference[],
  ) {
    for (const change of ourChanges) {
      if (change.before) this.ourChanges.set(change.oldName, change);
      if (change.after) this.touched.set(change.name, change.after);
    }
  }

  async take(theirChanges: Difference[]): Promise<void> {
    for (const change of theirChanges) await this.takeOne(change);
    for (const [name, entry] of this.arrivals) {
      const present = this.touched.get(name);
      this.set(name, present ? await this.combine(name, undefined, present, entry) : entry);
    }
    const folders = new Set([...this.touched.keys()].flatMap(parentsOf));
    for (const name of folders) {
      const entry = this.touched.get(name);
      if (!entry) continue;
      const side = this.edits.has(name) ? 'theirs' : 'ours';
      this.set(name, undefined);
      const kept = this.keepBeside(name, entry, side);
      this.report(name, `One side has a file here and the other a folder. The file is kept as ${kept}.`);
    }
  }

  private async takeOne(theirs: Difference): Promise<void> {
    const { oldName, before } = theirs;
    const ours = before && this.ourChanges.get(oldName);
    if (!ours) {
      if (before) this.set(oldName, undefined);
      if (theirs.after) this.arrivals.push([theirs.name, theirs.after]);
    } else if (!ours.after || !theirs.after) {
      const survivor = ours.after ? ours : theirs;
      if (!survivor.after) return;
      if (theirs.after) this.arrivals.push([theirs.name, theirs.after]);
      const change = survivor.name === oldName ? 'changed it' : `renamed it to ${textOf(survivor.name)}`;
      this.report(oldName, `One side deleted this file, and the other ${change}.`);
    } else if (new Set([oldName, ours.name, theirs.name]).size === 3) {
      this.arrivals.push([theirs.name, theirs.after]);
      const names = `${textOf(ours.name)} and ${textOf(theirs.name)}`;
      this.report(oldName, `The two sides gave this file different names: ${names}.`);
    } else {
      const name = theirs.name === oldName ? ours.name : theirs.name;
      this.set(ours.name, undefined);
      this.arrivals.push([name, await this.combine(name, before, ours.after, theirs.after)]);
    }
  }

  private async combine(name: Name, base: Entry | undefined, ours: Entry, theirs: Entry): Promise<Entry> {
    const merged = await mergeFile(this.store, { base, ours, theirs }, this.labels);
    if (!merged) {
      const kept = this.keepBeside(name, theirs, 'theirs');
      this.report(
        name,
        `Both sides changed this, and it has no lines to merge. One version is kept as ${kept}.`,
      );
      return ours;
    }
    if (merged.clash !== undefined) {
      const reason = base
        ? 'Both sides changed the same lines.'
        : 'Both sides added this file, with different lines.';
      this.report(name, reason, merged.clash);
    }
    return merged.entry;
  }

  private keepBeside(name: Name, entry: Entry, side: keyof Labels): string {
    const label = nameOf(this.labels[side].replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 30));
    // With the id in it, the name can be taken only by the same content.
    const beside = `${name}~${label}-${entry.id.slice(0, 8)}`;
    this.set(beside, entry);
    return textOf(beside);
  }

  private set(name: Name, entry: Entry | undefined): void {
    this.edits.set(name, entry);
    if (entry) this.touched.set(name, entry);
    else this.touched.delete(name);
  }

  private report(name: Name, reason: string, excerpt = ''): void {
    this.conflicts.push({ path: textOf(name), reason, excerpt });
  }
}
