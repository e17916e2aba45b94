/** Records a folder's present files as a git tree, in a private index and object folder. */
import { copyFile, mkdir, mkdtemp, rm, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { gitFailure } from './git.ts';
import { NoRepository, type Repository } from './repository.ts';

export interface Snapshot {
  /** Its top is the folder, even when that is a subfolder of the repository. */
  tree: string;
  /** Unreadable files, and nested repositories with no commit. */
  skipped: string[];
}

/** About a million files. */
const MAX_INDEX_LISTING_BYTES = 128 * 1024 * 1024;

const INDEX_CONFIGURATION = [
  // A split index keeps its shared part in .git.
  'core.splitIndex=false',
  'core.safecrlf=false',
  'core.ignoreStat=false',
  'core.sparseCheckout=false',
];

export async function takeSnapshot(original: Repository, objectsFolder: string): Promise<Snapshot> {
  const repository = { ...original, git: original.git.configured(INDEX_CONFIGURATION) };
  await mkdir(objectsFolder, { recursive: true, mode: 0o700 });
  const scratch = await mkdtemp(path.join(objectsFolder, 'index-'));
  try {
    const indexFile = path.join(scratch, 'index');
    const variables = { ...privateObjects(repository, objectsFolder), GIT_INDEX_FILE: indexFile };
    await copyIndex(repository.indexFile, indexFile);
    await dropAwkwardEntries(repository, variables);
    await dropExcluded(repository, variables);
    const skipped = await addPresentFiles(repository, variables);
    return { tree: await writeTree(repository, variables), skipped };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Variables that make git write objects to `objectsFolder` and still read the repository's. */
export function privateObjects(repository: Repository, objectsFolder: string): Record<string, string> {
  return {
    GIT_OBJECT_DIRECTORY: objectsFolder,
    // Quoted, because the variable is a list and a path can hold its separator.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${repository.objectsFolder.replace(/["\\]/g, '\\$&')}"`,
  };
}

/** The real index lets git skip the files that have not changed. A new repository has none. */
async function copyIndex(from: string, to: string): Promise<void> {
  const original = await stat(from).catch(() => undefined);
  if (!original) return;
  await copyFile(from, to);
  // git rereads only files at least as new as the index; a fresh time would hide an edit made in that same second.
  const seconds = Math.floor(original.mtimeMs / 1000);
  await utimes(to, seconds, seconds);
}

/**
 * `git add` would run `git status` in each submodule, under that one's configuration, and a conflict outside
 * the folder would stop `write-tree`. Whatever of these is in the folder is added again as if it were new.
 */
async function dropAwkwardEntries(
  { git, root }: Repository,
  variables: Record<string, string>,
): Promise<void> {
  const words = ['ls-files', '--stage', '-z'];
  const listed = await git.run(root, words, { variables, maxBytes: MAX_INDEX_LISTING_BYTES });
  if (listed.exitCode !== 0 || listed.truncated) throw gitFailure(words, listed);
  // Each entry is `mode id stage<tab>path`. latin1 keeps a name's bytes, whatever they are.
  const awkward = listed.output
    .toString('latin1')
    .match(/(?<=^|\0)(?:160000 \w+ 0|\d+ \w+ [123])\t[^\0]+\0/g);
  if (!awkward) return;
  const input = Buffer.from(awkward.map((entry) => entry.replace(/^\d+/, '0')).join(''), 'latin1');
  await git.text(root, ['update-index', '-z', '--index-info'], { variables, input });
}

/** The person may have committed or staged them. */
async function dropExcluded(
  { git, folder, excluded }: Repository,
  variables: Record<string, string>,
): Promise<void> {
  if (excluded.length === 0) return;
  const paths = excluded.map((each) => `:(literal)${each}`);
  const listed = await git.run(folder, ['ls-files', '-z', '--', ...paths], { variables });
  await git.text(folder, ['update-index', '--force-remove', '-z', '--stdin'], {
    variables,
    input: listed.output,
  });
}

async function addPresentFiles(repository: Repository, variables: Record<string, string>): Promise<string[]> {
  const { git, folder, prefix, excluded } = repository;
  // Notices edits to files that are marked assume-unchanged. Its exit code only says whether there were any.
  await git.run(folder, ['update-index', '-q', '--unmerged', '--ignore-submodules', '--really-refresh'], {
    variables,
  });

  const leftOut = excluded.map((each) => `:(exclude,literal)${each}`);
  const words = ['add', '--all', '--ignore-errors', '--', '.', ...leftOut];
  const added = await git.run(folder, words, { variables });
  // 1 means that some paths were left out and the rest were added.
  if (added.exitCode !== 0 && added.exitCode !== 1) throw gitFailure(words, added);
  const skipped = added.errors.matchAll(
    /^error: (?:unable to index file '(.+?)\/?'|'(.+?)\/?' does not have a commit checked out)$/gm,
  );
  return [...new Set([...skipped].map((match) => (match[1] ?? match[2] ?? '').slice(prefix.length)))];
}

async function writeTree(repository: Repository, variables: Record<string, string>): Promise<string> {
  const { git, folder, root, prefix } = repository;
  if (prefix === '') return git.text(root, ['write-tree', '--missing-ok'], { variables });

  const whole = await git.text(root, ['write-tree', '--missing-ok'], { variables });
  const part = await git.run(root, ['rev-parse', '--verify', '--quiet', `${whole}:${prefix}`], { variables });
  if (part.exitCode === 0) return part.output.toString().trim();

  const ignored = await git.run(folder, ['check-ignore', '--quiet', '.']);
  if (ignored.exitCode === 0) {
    throw new NoRepository(`The repository at ${root} ignores this folder. Read the files directly instead.`);
  }
  return git.text(root, ['mktree'], { variables });
}
