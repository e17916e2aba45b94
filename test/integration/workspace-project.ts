/** A fresh git repository for each test of the workspace. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Conflict } from '../../server/protocol/changes.ts';
import { Workspace } from '../../server/workspace/workspace.ts';

export let root: string;
export let project: string;
export let environment: Record<string, string>;

export function useProject(): void {
  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'band-workspace-')));
    // A colon separates the entries of git's list of alternate object folders.
    project = path.join(root, process.platform === 'win32' ? 'my projé' : 'my: projé');
    environment = {
      PATH: process.env.PATH ?? '',
      HOME: root,
      // Band drops these, so its git runs with no identity.
      GIT_AUTHOR_NAME: 'Owner',
      GIT_AUTHOR_EMAIL: 'owner@example.invalid',
      GIT_COMMITTER_NAME: 'Owner',
      GIT_COMMITTER_EMAIL: 'owner@example.invalid',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_CEILING_DIRECTORIES: path.dirname(root),
    };
    fs.mkdirSync(project);
    fs.writeFileSync(
      path.join(root, '.gitconfig'),
      '[user]\nuseConfigOnly = true\n[init]\ndefaultBranch = main\n',
    );
    git('init');
  });
  afterEach(() => fs.rmSync(root, { recursive: true, force: true }));
}

export function git(...words: string[]): string {
  return execFileSync('git', words, { cwd: project, env: environment, stdio: 'pipe' }).toString().trim();
}

export function write(files: Record<string, string | Buffer>): void {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(project, name)), { recursive: true });
    fs.writeFileSync(path.join(project, name), content);
  }
}

export function commit(files: Record<string, string | Buffer>, subject = 'Change files'): string {
  write(files);
  git('add', '--all');
  git('commit', '--message', subject);
  return git('rev-parse', 'HEAD');
}

export function open(subfolder = '.', variables: Record<string, string> = {}): Workspace {
  return new Workspace({
    folder: path.join(project, subfolder),
    objectsFolder: path.join(root, 'objects'),
    environment: () => ({ ...environment, ...variables }),
  });
}

export async function snapshot(workspace: Workspace): Promise<string> {
  const tree = await workspace.snapshot();
  assert.ok(tree);
  return tree;
}

/** Every name, mode and byte in a folder of the project, .git included. */
export function fingerprint(subfolder = '.'): string[] {
  return fs
    .readdirSync(path.join(project, subfolder))
    .sort()
    .flatMap((child) => {
      const name = path.posix.join(subfolder, child);
      const file = path.join(project, name);
      const stats = fs.lstatSync(file);
      if (stats.isDirectory()) return [`${name}/`, ...fingerprint(name)];
      const content = stats.isFile() ? fs.readFileSync(file) : fs.readlinkSync(file);
      return `${name} ${stats.mode.toString(8)} ${createHash('sha256').update(content).digest('hex')}`;
    });
}

export function read(name: string): string {
  return fs.readFileSync(at(name), 'utf8');
}

export function at(name: string): string {
  return path.join(project, name);
}

export function remove(...names: string[]): void {
  for (const name of names) fs.rmSync(at(name), { recursive: true });
}

/** The snapshots on either side of a change. */
export async function turn(workspace: Workspace, change: () => unknown): Promise<[string, string]> {
  const before = await snapshot(workspace);
  change();
  return [before, await snapshot(workspace)];
}

export async function undo(workspace: Workspace, [before, after]: [string, string]): Promise<Conflict[]> {
  const now = await snapshot(workspace);
  const labels = { ours: 'now', theirs: 'before' };
  const { tree, conflicts } = await workspace.merge({ base: after, ours: now, theirs: before, labels });
  return conflicts.length > 0 ? conflicts : workspace.apply(now, tree);
}

export function startConflict(file: string): void {
  git('checkout', '-b', 'side');
  commit({ [file]: 'side\n' });
  git('checkout', 'main');
  commit({ [file]: 'main\n' });
  assert.equal(spawnSync('git', ['merge', 'side'], { cwd: project, env: environment }).status, 1);
}
