/** Checks a path that a message names before it is opened, since a model may have written it. */
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Refusal, type Room } from '../../server/protocol/index.ts';

type Places = Pick<Room, 'participants' | 'worktrees'> & { folder: string };

/**
 * Finds the file in the room's folder or one of its worktrees. The author's worktree comes first while it may hold
 * work that has not landed. After that the folder does, since the person edits there.
 */
export async function fileInRoom(
  { folder, participants, worktrees = [] }: Places,
  path: string,
  authorId?: string,
): Promise<{ root: string; way: string }> {
  const state = participants.find(({ id }) => id === authorId)?.session?.state;
  const isAtWork = state === 'working' || state === 'needs-approval';
  const own = worktrees.find(({ agentId }) => agentId === authorId);
  const isAhead = own && (own.hasUnlandedWork || isAtWork);
  const roots = new Set([...(isAhead ? [own.path] : []), folder, ...worktrees.map((tree) => tree.path)]);
  const refusals = new Map<string, Refusal>();
  for (const root of roots) {
    try {
      return { root, way: await fileInFolder(root, path) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.set(root, error);
    }
  }
  throw [...refusals.values()].find(({ reason }) => reason === 'not-found') ?? refusals.get(folder);
}

/** The file's path from `folder`, which is a real path. Refuses whatever is not a file inside it, links followed. */
export async function fileInFolder(folder: string, path: string): Promise<string> {
  const inside = (absolute: string): string => {
    const way = relative(folder, absolute);
    if (way.split(sep)[0] !== '..' && !isAbsolute(way)) return way;
    throw new Refusal('wrong-folder', `${path} is outside this chat's folder, so Band does not open it.`);
  };
  const named = resolve(folder, path);
  // Before the disk is asked: on Windows, merely looking at \\host\share signs in to that host.
  inside(named);
  const real = await realpath(named).catch(() => undefined);
  if (real === undefined) throw new Refusal('not-found', `There is no file ${path} in ${folder}.`);
  const way = inside(real);
  if (!(await stat(real)).isFile()) throw new Refusal('not-found', `${path} is not a file.`);
  return way;
}
