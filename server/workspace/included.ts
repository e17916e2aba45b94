/** Copies the ignored files that `.worktreeinclude` lists into a new worktree. */
import { constants, existsSync } from 'node:fs';
import { cp, mkdir, readlink, symlink } from 'node:fs/promises';
import path from 'node:path';
import { isWithin } from '../storage/paths.ts';
import { gitFailure } from './git.ts';
import { joinRecords, splitRecords, textOf } from './names.ts';
import type { Repository } from './repository.ts';

const INCLUDE_FILE = '.worktreeinclude';

/** Returns a warning if the list selects nothing, since git takes a file that it cannot read for an empty one. */
export async function copyIncluded(repository: Repository, worktree: string): Promise<string | undefined> {
  const { root, folder, prefix, excluded } = repository;
  const levels = prefix.split('/').map((_, depth, names) => path.join(root, ...names.slice(0, depth)));
  const top = levels.find((level) => existsSync(path.join(level, INCLUDE_FILE)));
  if (top === undefined) return undefined;
  const sources = (await listIncluded(repository, top)).filter(
    (source) => !excluded.some((each) => isWithin(path.join(folder, each), source)),
  );
  for (const source of sources) await copy(root, source, path.join(worktree, path.relative(root, source)));
  if (sources.length > 0) return undefined;
  return (
    `${INCLUDE_FILE} matches no file that git ignores, so worktrees get none. Write it like .gitignore: ` +
    'a plain file in UTF-8, with LF or CRLF line ends, one pattern a line and forward slashes.'
  );
}

/** Git reads the patterns itself, so they mean just what they would in `.gitignore`. */
async function listIncluded({ git }: Repository, top: string): Promise<string[]> {
  const listing = ['ls-files', '-z', '--others', '--ignored', `--exclude-per-directory=${INCLUDE_FILE}`];
  // The dot keeps a name that starts with a colon from being read as a pattern.
  const input = joinRecords(splitRecords(await git.listing(top, listing)).map((name) => `./${name}`));
  const words = ['check-ignore', '-z', '--stdin'];
  const result = await git.run(top, words, { input, maxBytes: input.length });
  if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(words, result);
  return splitRecords(result.output.toString('latin1')).map((name) => path.join(top, textOf(name)));
}

async function copy(root: string, source: string, destination: string): Promise<void> {
  await mkdir(path.dirname(destination), { recursive: true });
  const link = await readlink(source).catch(() => undefined);
  const target = link && path.resolve(path.dirname(source), link);
  // A relative link out of the repository would lead nowhere from the worktree.
  if (target && !isWithin(root, target)) return symlink(target, destination);
  await cp(source, destination, {
    recursive: true,
    verbatimSymlinks: true,
    mode: constants.COPYFILE_FICLONE,
  });
}
