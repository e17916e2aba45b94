/** Keeps trees in the repository under `refs/band/`. A ref to a tree is no commit, so no log shows it. */
import { createReadStream } from 'node:fs';
import path from 'node:path';
import type { ObjectStore } from './object-store.ts';
import type { Repository } from './repository.ts';
import { GITLINK, RAW_DIFF, explainMissing, parseDifferences } from './trees.ts';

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
    const pack = (ids: string[], ...options: string[]): Promise<string> => {
      // `--local` leaves out what the repository has.
      const words = ['pack-objects', '--quiet', '--local', '--window=0', '--non-empty', ...options, start];
      return store.repositoryGit.text(root, words, { input: ids.map((id) => `${id}\n`).join('') });
    };
    const packs = await objectsBeyondHead(store, trees)
      .then((ids) => pack(ids))
      // The slow walk of every file is for a repository with no commit, or a partial clone that lacks an object.
      .catch(() => pack(trees, '--revs', '--missing=allow-promisor'))
      .catch(explainMissing);
    for (const name of packs.match(/\w+/g) ?? []) {
      await git.text(root, ['unpack-objects', '-q'], { input: createReadStream(`${start}-${name}.pack`) });
    }
  });
}

/** The trees, and all in them that the last commit does not have in the same place. */
async function objectsBeyondHead(
  { repository, repositoryGit }: ObjectStore,
  trees: string[],
): Promise<string[]> {
  const words = [...RAW_DIFF, '-t', '--no-renames', `HEAD:${repository.prefix}`];
  const listings = await Promise.all(
    trees.map((tree) => repositoryGit.listing(repository.root, [...words, tree])),
  );
  const entries = listings
    .flatMap((listing) => parseDifferences(listing).differences)
    .map(({ after }) => after);
  return [...trees, ...entries.flatMap((entry) => (entry && entry.mode !== GITLINK ? entry.id : []))];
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
