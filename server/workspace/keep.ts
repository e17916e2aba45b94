/** Keeps trees in the repository under `refs/band/`. A ref to a tree is no commit, so no log shows it. */
import { createReadStream } from 'node:fs';
import path from 'node:path';
import type { ObjectStore } from './object-store.ts';
import type { Repository } from './repository.ts';
import { explainMissing } from './trees.ts';

const REFS = 'refs/band/';

export async function keepTrees(store: ObjectStore, trees: Record<string, string>): Promise<void> {
  const updates = Object.entries(trees).map(([name, tree]) => `update ${refOf(name)} ${tree}\n`);
  if (updates.length === 0) return;
  await copyObjects(store, [...new Set(Object.values(trees))]);
  await updateRefs(store.repository, updates);
}

export async function dropTrees(repository: Repository, names: string[]): Promise<void> {
  const folders = names.map((name) => `${refOf(name)}/`);
  if (folders.length === 0) return;
  const all = await repository.git.listing(repository.root, ['for-each-ref', '--format=%(refname)', REFS]);
  const doomed = all.split('\n').filter((ref) => folders.some((folder) => `${ref}/`.startsWith(folder)));
  if (doomed.length === 0) return;
  await updateRefs(
    repository,
    doomed.map((ref) => `delete ${ref}\n`),
  );
}

function refOf(name: string): string {
  if (/^[\w-]+([./][\w-]+)*$/.test(name)) return REFS + name;
  throw new Error(
    `"${name}" cannot name a kept snapshot. Use letters, digits, "-" and "_", with "/" between parts.`,
  );
}

/** They arrive loose: a pack for each turn would soon set off git's own garbage collection. */
async function copyObjects(store: ObjectStore, trees: string[]): Promise<void> {
  const { git, root } = store.repository;
  await store.withScratch(async (scratch) => {
    const start = path.join(scratch, 'objects');
    // `--local` leaves out what the repository has; a partial clone may lack what its remote has promised.
    const words = [
      'pack-objects',
      '--quiet',
      '--revs',
      '--local',
      '--missing=allow-promisor',
      '--window=0',
      start,
    ];
    const input = trees.map((tree) => `${tree}\n`).join('');
    const packs = await store.repositoryGit
      .text(root, [...words, '--non-empty'], { input })
      .catch(explainMissing);
    for (const pack of packs.match(/\w+/g) ?? []) {
      await git.text(root, ['unpack-objects', '-q'], { input: createReadStream(`${start}-${pack}.pack`) });
    }
  });
}

async function updateRefs({ git, root }: Repository, commands: string[]): Promise<void> {
  await git
    .configured([
      'core.logAllRefUpdates=false',
      'core.filesRefLockTimeout=5000',
      'core.packedRefsTimeout=5000',
    ])
    .text(root, ['update-ref', '--no-deref', '--stdin'], { input: commands.join('') });
}
