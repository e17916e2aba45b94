/** What agents and the person are told about worktrees. */
import { count } from '../../protocol/index.ts';
import type { WorktreeRecord } from './records.ts';

const NAMED_FILES = 5;

const quote = (path: string): string => JSON.stringify(path);

/** For the role text, which a tool keeps through a compaction and gets again with a new conversation. */
export function describeWorkplace(folder: string, project: string): string {
  return [
    `You work in a git worktree of your own, ${quote(folder)}. It is a copy of the person's folder, ${quote(project)},`,
    'with their uncommitted work. Change files only in your copy: paths in the one are the same in the other.',
    '`git status` and `git diff` there show just your work. Do not commit, stash or switch branches: Band lands your',
    "work in the person's folder once it has passed checks and review. Teammates' work reaches you after it has landed.",
  ].join(' ');
}

export function describeArrival({ folder, project }: WorktreeRecord): string {
  return `${describeWorkplace(folder, project)} It was made just now from the person's folder. Do not use the path of any place where you worked before.`;
}

export function describeReturn(project: string): string {
  return `You no longer have a worktree. You work in the person's folder, ${quote(project)}, which holds all of your work that has landed.`;
}

export function describeStray(name: string): string {
  return `${name} edited your folder instead of its worktree. That edit needs the checks and the review, but Band cannot undo it.`;
}

export const FOLLOWED =
  "Your worktree has taken over changes from the person's folder. Read a file again before you edit it.";

export function describeLoss(
  { agent, root, hasWork }: WorktreeRecord,
  { hasFiles }: { hasFiles: boolean },
): string {
  if (hasFiles)
    return `Git no longer knows the worktree of ${agent.name}, so it gets a new one. The old files are still in ${root}.`;
  const work = hasWork ? " Its work had not landed; the room's turns still show those changes." : '';
  return `The worktree of ${agent.name} was deleted, so it gets a new one.${work}`;
}

export function describeKept({ agent, folder }: WorktreeRecord): string {
  return `Work of ${agent.name} has not landed, and is kept in ${folder}. "git status" there shows it; delete the worktree to discard it.`;
}

export function describeIgnored({ agent, folder }: WorktreeRecord, paths: string[]): string {
  const rest = paths.length - NAMED_FILES;
  const named =
    paths.slice(0, NAMED_FILES).map(quote).join(', ') + (rest > 0 ? ` and ${count(rest)} more` : '');
  return (
    `Git now ignores files that ${agent.name} added, so they do not land: ${named}. ` +
    `They stay in ${folder} until that worktree is removed. Copy any that you want to keep.`
  );
}

export const GAPS = {
  submodules:
    'Submodules are empty in worktrees, and work inside one never lands. If agents need them, add ' +
    '"git submodule update --init" to "setup" in .band/team.yaml.',
  largeFiles:
    'Files of Git LFS are only pointers in worktrees. If agents need their content, add "git lfs checkout" to ' +
    '"setup" in .band/team.yaml.',
};
