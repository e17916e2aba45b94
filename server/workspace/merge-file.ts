/** Merges the two versions of one file. */
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { ObjectStore } from './object-store.ts';
import { type Entry, PLAIN_FILE, checkOut, isFile, sameEntry } from './trees.ts';

export interface Labels {
  ours: string;
  theirs: string;
}

interface Versions {
  /** Undefined where both sides added the file. */
  base: Entry | undefined;
  ours: Entry;
  theirs: Entry;
}

interface MergedFile {
  entry: Entry;
  /** The lines that clash, with their markers. */
  clash?: string;
}

const MAX_CLASH_CHARACTERS = 4000;
/** `merge-file` exits with the number of conflicts, up to this, and above it for a binary file. */
const MOST_CONFLICTS = 127;

/** Undefined where both changed something that has no lines: a binary file, a link or a submodule. */
export async function mergeFile(
  store: ObjectStore,
  { base, ours, theirs }: Versions,
  labels: Labels,
): Promise<MergedFile | undefined> {
  if (sameEntry(ours, theirs) || sameEntry(base, theirs)) return { entry: ours };
  if (sameEntry(base, ours)) return { entry: theirs };
  if (!isFile(ours) || !isFile(theirs)) return undefined;
  const common = base && isFile(base) ? base : undefined;
  const mode = ours.mode === (common?.mode ?? PLAIN_FILE) ? theirs.mode : ours.mode;
  if (ours.id === theirs.id || common?.id === theirs.id) return { entry: { mode, id: ours.id } };
  if (common?.id === ours.id) return { entry: { mode, id: theirs.id } };

  return store.withScratch(async (scratch) => {
    const empty = path.join(scratch, 'empty');
    if (!common) await writeFile(empty, '');
    const versions = common ? [ours, theirs, common] : [ours, theirs];
    const [result = '', theirFile = '', baseFile = empty] = await checkOut(store, versions, scratch);
    const names = [labels.ours, 'base', labels.theirs].flatMap((label) => [
      '-L',
      label.replace(/\p{Cc}/gu, ' '),
    ]);
    const { exitCode } = await store.run(['merge-file', ...names, result, baseFile, theirFile]);
    if (exitCode === null || exitCode > MOST_CONFLICTS) return undefined;
    const entry = { mode, id: (await store.listing(['hash-object', '-w', '--no-filters', result])).trim() };
    return exitCode === 0 ? { entry } : { entry, clash: clashIn(await readFile(result, 'utf8')) };
  });
}

function clashIn(text: string): string {
  const clash = (text.match(/^<{7} [^]*?^>{7} .*/gm) ?? []).join('\n…\n');
  if (clash.length <= MAX_CLASH_CHARACTERS) return clash;
  return `${clash.slice(0, MAX_CLASH_CHARACTERS).replace(/[\ud800-\udbff]$/, '')}…`;
}
