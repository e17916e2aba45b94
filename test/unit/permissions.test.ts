/** The permission ladder, on a real folder with real links. */
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decide, isOrdinaryEdit } from '../../server/harness/permissions.ts';
import type { ApprovalRequest } from '../../server/protocol/approval-request.ts';
import { Permission } from '../../server/protocol/vocabulary.ts';

describe('the permission ladder', () => {
  let root: string;
  let folder: string;
  // Not `join`, which would drop `..` before the code under test sees it.
  const at = (path: string) => `${folder}/${path}`;
  const edit = (...paths: string[]): ApprovalRequest => ({
    kind: 'edit',
    changes: paths.map((path) => ({ path: at(path), change: 'update', diff: '' })),
  });

  before(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'band-')));
    folder = join(root, 'project');
    for (const name of ['project/source/deep', 'project/.git/hooks', 'project/editor', 'outside/deep']) {
      mkdirSync(join(root, name), { recursive: true });
    }
    const links = {
      away: '../outside/deep',
      near: 'source/deep',
      dangling: '../outside/missing.txt',
      hooks: '.git/hooks',
      '.vscode': 'editor',
      loop: 'loop',
    };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
  });
  after(() => rmSync(root, { recursive: true }));

  const steps: [string, () => ApprovalRequest, string][] = [
    ['a read in the folder', () => ({ kind: 'read', path: at('source/a.ts') }), 'allow allow allow allow'],
    ['a read outside', () => ({ kind: 'read', path: at('away/a.ts') }), 'ask ask ask allow'],
    ['the web', () => ({ kind: 'web', action: 'search', target: 'mocha' }), 'ask ask ask allow'],
    ['an ordinary edit', () => edit('source/a.ts'), 'deny ask allow allow'],
    ['an edit of which one file is outside', () => edit('source/a.ts', '../a.ts'), 'deny ask ask allow'],
    ['a guarded edit', () => edit('.git/config'), 'deny ask ask allow'],
    ['an edit that names no file', () => edit(), 'deny ask ask allow'],
    ['a command', () => ({ kind: 'command', command: 'npm test' }), 'deny ask ask allow'],
    ['an unknown kind', () => ({ kind: 'other', tool: 'Deploy', detail: '{}' }), 'deny ask ask allow'],
    ['a question', () => ({ kind: 'question', questions: [] }), 'ask ask ask ask'],
    ['a plan', () => ({ kind: 'plan', plan: 'Step one' }), 'ask ask ask ask'],
    ['consent', () => ({ kind: 'consent', personId: '1', personName: 'stranger' }), 'ask ask ask ask'],
  ];
  for (const [name, request, verdicts] of steps) {
    it(`${name}: ${verdicts}`, () => {
      assert.equal(Permission.options.map((step) => decide(step, folder, request())).join(' '), verdicts);
    });
  }

  const ordinary = [
    'new/folder/a.ts',
    'source/../a.ts',
    'near/a.ts',
    '..dots',
    '.gitignore',
    '.github/ci.yml',
  ];
  for (const path of ordinary) {
    it(`takes ${path} for an ordinary edit`, () =>
      assert.equal(isOrdinaryEdit({ path: at(path) }, folder), true));
  }

  const outside = [
    '../project-two/a.ts',
    'away/new/a.ts',
    'away/../a.ts',
    'near/../../a.ts',
    'dangling',
    'loop/a.ts',
  ];
  const guarded = [
    '.claude/settings.json',
    '.codex/config.toml',
    '.band/team.yaml',
    '.mcp.json',
    '.copilot/settings.json',
    '.github/hooks/start.json',
    '.GitHub/Copilot/settings.json',
    '.omp/config.yml',
    '.opencode/plugin/start.js',
    'source/opencode.jsonc',
    'source/.git/config',
  ];
  const disguised = [
    '.GIT/config',
    '.git./config',
    '.mcp.json::$DATA',
    'hooks/pre-commit',
    'editor/tasks.json',
  ];
  for (const path of [...outside, ...guarded, ...disguised]) {
    it(`does not take ${path} for one, nor a move to it`, () => {
      assert.equal(isOrdinaryEdit({ path: at(path) }, folder), false);
      assert.equal(isOrdinaryEdit({ path: at('a.ts'), movedTo: at(path) }, folder), false);
    });
  }

  it('lets a project lie below a guarded name', () => {
    const worktree = join(root, '.band', 'worktree');
    assert.equal(isOrdinaryEdit({ path: join(worktree, 'a.ts') }, worktree), true);
  });
});
