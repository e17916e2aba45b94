/** The permission ladder: what each step allows, denies or leaves to the person, for every coding tool. */
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { ApprovalRequest, FileChange } from '../protocol/approval-request.ts';
import type { Permission } from '../protocol/vocabulary.ts';
import { isWithin } from '../storage/paths.ts';

export type Verdict = 'allow' | 'deny' | 'ask';

/** Changing these makes code run or widens permissions, at any depth in the folder. */
const guardedNames = [
  '.git',
  '.claude',
  '.codex',
  '.band',
  '.vscode',
  '.mcp.json',
  '.copilot',
  ...['copilot', 'hooks', 'extensions', 'mcp.json', 'lsp.json'].map((name) => `.github/${name}`),
  '.omp',
  '.opencode',
  'opencode.json',
  'opencode.jsonc',
];

/** As many links as Linux follows in one path. */
const linkLimit = 40;

/** Changes nothing, and looks at the disk only to follow links. */
export function decide(permission: Permission, folder: string, request: ApprovalRequest): Verdict {
  switch (request.kind) {
    case 'question':
    case 'plan':
    case 'consent':
    case 'project-file':
      return 'ask';
    case 'read':
      return permission === 'full' || isInside(request.path, folder) ? 'allow' : 'ask';
    case 'web':
      return permission === 'full' ? 'allow' : 'ask';
    case 'edit':
    case 'command':
    case 'other': {
      if (permission === 'read-only') return 'deny';
      if (permission === 'full') return 'allow';
      // An edit that names no file could be to any file.
      const changes = permission === 'edit' && request.kind === 'edit' ? request.changes : [];
      return changes.length > 0 && changes.every((change) => isOrdinaryEdit(change, folder))
        ? 'allow'
        : 'ask';
    }
  }
}

/** Whether a change, with both ends of a move, stays inside the folder and away from the guarded paths. */
export function isOrdinaryEdit(change: Pick<FileChange, 'path' | 'movedTo'>, folder: string): boolean {
  const paths = change.movedTo === undefined ? [change.path] : [change.path, change.movedTo];
  return paths.every((path) => isInside(path, folder) && !isGuarded(path, folder));
}

/** Whether a path, which need not exist, really leads to the folder or into it. */
export function isInside(path: string, folder: string): boolean {
  const realFolder = followLinks(folder);
  return destinations(path, folder).every((destination) => contains(realFolder, destination));
}

function isGuarded(path: string, folder: string): boolean {
  const realFolder = followLinks(folder) ?? folder;
  // A guarded name can itself be a link to somewhere that looks harmless.
  const guardedPlaces = guardedNames.map((name) => followLinks(join(folder, name)));
  return (
    hasGuardedName(relative(folder, resolve(folder, path))) ||
    destinations(path, folder).some(
      (destination) =>
        hasGuardedName(relative(realFolder, destination ?? realFolder)) ||
        guardedPlaces.some((place) => contains(place, destination)),
    )
  );
}

/** Some file systems ignore letter case, and Windows also ignores a stream name and closing dots or spaces. */
function hasGuardedName(path: string): boolean {
  const names = path.split(sep).map((name) => name.toLowerCase().replace(/[. ]*(:.*)?$/, ''));
  return guardedNames.some((guarded) => `/${names.join('/')}/`.includes(`/${guarded}/`));
}

/** A tool may drop `link/..` from a path or leave it to the system, so both readings count. */
function destinations(path: string, folder: string): (string | undefined)[] {
  return [followLinks(resolve(folder, path)), followLinks(from(folder, path))];
}

/** Like `realpath`, but also for missing files and links to them. Undefined for links that loop. */
function followLinks(path: string, budget = { links: linkLimit }): string | undefined {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined) return real;
  if (dirname(path) === path) return path;
  const parent = followLinks(dirname(path), budget);
  if (parent === undefined) return undefined;
  const entry = join(parent, basename(path));
  const target = attempt(() => readlinkSync(entry));
  if (target === undefined) return entry;
  return budget.links-- > 0 ? followLinks(from(parent, target), budget) : undefined;
}

/** Unlike `resolve`, keeps `..` as it is written. */
function from(folder: string, path: string): string {
  return isAbsolute(path) ? path : folder + sep + path;
}

function contains(folder: string | undefined, path: string | undefined): boolean {
  return folder !== undefined && path !== undefined && isWithin(folder, path);
}

function attempt(look: () => string): string | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
