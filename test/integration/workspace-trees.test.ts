/** Comparing, merging, keeping and pruning snapshots against real git repositories. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import path from 'node:path';
import type { Merge } from '../../server/workspace/workspace.ts';
import {
  at,
  commit,
  fingerprint,
  git,
  open,
  read,
  remove,
  root,
  snapshot,
  turn,
  undo,
  useProject,
  write,
} from './workspace-project.ts';

const lines = (word: string): string => [1, 2, 3, 4, 5, 6, 7].map((number) => `${word} ${number}\n`).join('');
const move = (from: string, to: string): void => fs.renameSync(at(from), at(to));
const edit = (name: string, from: string, to: string): void =>
  write({ [name]: read(name).replace(from, to) });

describe('workspace: trees', () => {
  useProject();

  /** Leaves the merged tree in the folder. */
  async function mergeOf(ourChange: () => void, theirChange: () => void): Promise<Merge> {
    const workspace = open();
    const [base, theirs] = await turn(workspace, theirChange);
    await workspace.apply(theirs, base);
    const [, ours] = await turn(workspace, ourChange);
    const merge = await workspace.merge({ base, ours, theirs, labels: { ours: 'folder', theirs: 'Ada' } });
    assert.deepEqual(await workspace.apply(ours, merge.tree), []);
    return merge;
  }

  it('says why it is off, and notices a repository that comes or goes', async () => {
    commit({ '.gitignore': 'scratch/\n', 'scratch/a': 'a\n' });
    const workspace = open('scratch');
    assert.match((await workspace.whyOff())!, /ignores this folder\.$/);
    git('init', 'scratch');
    assert.equal(await workspace.whyOff(), undefined);
    remove('scratch/.git', '.git');
    assert.equal(await workspace.whyOff(), 'This folder is not in a git repository.');
    git('init');
    assert.equal(await workspace.snapshot(), null);
  });

  it('lists changes, and shows the sides of each', async () => {
    write({ 'old é': lines('a'), gone: 'gone\n', 'run.sh': 'run\n' });
    const workspace = open();
    const trees = await turn(workspace, () => {
      move('old é', '[new]');
      edit('[new]', 'a 7', 'last');
      remove('gone');
      write({ binary: '\0', large: 'x'.repeat(2_000_000) });
      fs.chmodSync(at('run.sh'), 0o755);
    });
    const files = await workspace.compare(...trees);
    assert.deepEqual(files, [
      { path: '[new]', change: 'renamed', from: 'old é', lines: { added: 1, removed: 1 } },
      { path: 'binary', change: 'added', lines: null },
      { path: 'gone', change: 'deleted', lines: { added: 0, removed: 1 } },
      { path: 'large', change: 'added', lines: { added: 1, removed: 0 } },
      { path: 'run.sh', change: 'modified', lines: { added: 0, removed: 0 } },
    ]);
    assert.deepEqual(await Promise.all(files.map((file) => workspace.sides(...trees, file))), [
      {
        before: lines('a'),
        after: read('[new]'),
        diff: '@@ -4,4 +4,4 @@ a 3\n a 4\n a 5\n a 6\n-a 7\n+last\n',
      },
      { before: null, after: null, diff: '', omitted: 'binary' },
      { before: 'gone\n', after: null, diff: '@@ -1 +0,0 @@\n-gone\n' },
      { before: null, after: null, diff: '', omitted: 'too-large' },
      { before: 'run\n', after: 'run\n', diff: '' },
    ]);
    write({ later: 'later\n' });
    assert.match(await workspace.describe({ since: trees[0], until: trees[1] }), /^5 files changed/);
    await assert.rejects(workspace.sides(...trees, { path: '../a' }), /not a path inside/);
    await assert.rejects(workspace.compare('--output=x', trees[1]), /not the id of a snapshot/);
  });

  it('leaves out paths, and takes them from another tree', async () => {
    write({ a: 'a\n', 'notes/x': 'x\n', 'notes 2': 'y\n' });
    const workspace = open();
    const [base, source] = await turn(workspace, () => {
      remove('notes');
      write({ a: 'b\n', 'notes/z': 'z\n', 'notes 2': 'changed\n' });
    });
    const changesTo = async (tree: string): Promise<string[]> =>
      (await workspace.compare(base, tree)).map((file) => `${file.change} ${file.path}`);
    assert.equal(await workspace.without(base, ['missing', 'note*']), base);
    assert.deepEqual(await changesTo(await workspace.without(base, ['notes/'])), ['deleted notes/x']);
    assert.deepEqual(await changesTo(await workspace.overlay(base, source, ['notes'])), [
      'deleted notes/x',
      'added notes/z',
    ]);
  });

  it('merges edits, renames and modes from both sides', async () => {
    write({ both: lines('a'), one: lines('b'), two: lines('c'), gone: 'gone\n' });
    const { conflicts } = await mergeOf(
      () => {
        for (const name of ['both', 'one', 'two']) edit(name, '1', 'first');
        move('one', 'uno');
        remove('gone');
        write({ same: 'same\n' });
      },
      () => {
        for (const name of ['both', 'one', 'two']) edit(name, '7', 'last');
        move('two', 'dos');
        fs.chmodSync(at('both'), 0o755);
        remove('gone');
        write({ same: 'same\n' });
      },
    );
    assert.deepEqual(conflicts, []);
    assert.deepEqual(fs.readdirSync(at('.')).sort(), ['.git', 'both', 'dos', 'same', 'uno']);
    for (const name of ['both', 'uno', 'dos']) assert.match(read(name), /first[^]*last/);
    assert.ok(fs.statSync(at('both')).mode & 0o100);
  });

  it('keeps every version through every kind of conflict', async () => {
    write({ text: lines('a'), binary: '\0', deleted: lines('b'), named: lines('c') });
    const { conflicts } = await mergeOf(
      () => {
        edit('text', 'a 4', 'ours');
        write({ binary: '\0ours', added: 'ours\n', place: 'our file\n' });
        remove('deleted');
        move('named', 'our name');
      },
      () => {
        edit('text', 'a 4', 'theirs');
        edit('deleted', 'b 4', 'theirs');
        write({ binary: '\0theirs', added: 'theirs\n', 'place/in': 'their file\n' });
        move('named', 'their name');
      },
    );
    const byPath = Object.fromEntries(conflicts.map((conflict) => [conflict.path, conflict]));
    assert.deepEqual(Object.keys(byPath).sort(), ['added', 'binary', 'deleted', 'named', 'place', 'text']);
    const clash = '<<<<<<< folder\nours\n=======\ntheirs\n>>>>>>> Ada';
    assert.equal(byPath.text!.excerpt, clash);
    assert.equal(read('added'), `${clash}\n`);
    const beside = (name: string): string => /kept as (.*)\.$/.exec(byPath[name]!.reason)![1]!;
    assert.deepEqual(
      ['binary', beside('binary'), beside('place'), 'place/in', 'our name', 'their name'].map(read),
      ['\0ours', '\0theirs', 'our file\n', 'their file\n', lines('c'), lines('c')],
    );
    assert.match(read('deleted'), /theirs/);
  });

  it('undoes a rename, and keeps a later edit to the renamed file', async () => {
    write({ old: lines('a') });
    const trees = await turn(open(), () => move('old', 'new'));
    edit('new', 'a 7', 'later');
    assert.deepEqual(await undo(open(), trees), []);
    assert.match(read('old'), /later/);
    assert.equal(fs.existsSync(at('new')), false);
  });

  it('keeps trees through garbage collection, out of every log, until they are dropped', async () => {
    commit({ a: 'a\n' });
    git('config', 'core.logAllRefUpdates', 'always');
    const marker = path.join(root, 'ran');
    fs.mkdirSync(at('.git/hooks'), { recursive: true });
    fs.writeFileSync(at('.git/hooks/reference-transaction'), `#!/bin/sh\ntouch "${marker}"\n`, {
      mode: 0o755,
    });
    const workspace = open();
    const [before, after] = await turn(workspace, () => write({ 'folder/new': 'new\n' }));
    const others = (): string[] =>
      fingerprint().filter((line) => !/^\.git\/(objects|refs\/band)\//.test(line));
    const [log, original] = [git('log', '--all'), others()];
    await workspace.keep({ 'turn/1/before': before });
    await workspace.keep({ 'turn/1/after': after, 'turn/10': after });
    assert.deepEqual(others(), original);
    assert.equal(fs.existsSync(marker), false);

    fs.rmSync(path.join(root, 'objects'), { recursive: true });
    git('gc', '--prune=now');
    assert.equal(git('fsck', '--full', '--strict'), '');
    assert.equal(git('log', '--all'), log);
    assert.equal((await workspace.sides(before, after, { path: 'folder/new' })).after, 'new\n');
    await workspace.drop(['turn/1', 'missing']);
    assert.equal(git('for-each-ref', '--format=%(refname)', 'refs/band'), 'refs/band/turn/10');
    await assert.rejects(workspace.drop(['../heads/main']), /cannot name a kept snapshot/);
  });

  it('says so when git has collected part of a snapshot, and takes a whole one next', async () => {
    commit({ committed: 'committed\n' });
    write({ staged: 'staged\n' });
    fs.utimesSync(at('staged'), 1e9, 1e9);
    git('add', 'staged');
    write({ other: 'other\n' });
    const workspace = open();
    const [first, second] = await turn(workspace, () => write({ staged: 'edited\n' }));
    git('rm', '--cached', '--force', 'staged');
    git('gc', '--prune=now');
    for (const use of [
      () => workspace.compare(first, second),
      () => workspace.apply(second, first),
      () => workspace.keep({ first }),
    ]) {
      await assert.rejects(use, /snapshot .*is gone/);
    }
    assert.equal(read('staged'), 'edited\n');

    write({ staged: 'again\n' });
    fs.utimesSync(at('staged'), 1e9, 1e9);
    git('add', 'staged');
    await snapshot(workspace);
    git('rm', '--cached', 'staged');
    git('gc', '--prune=now');
    assert.deepEqual(await undo(workspace, await turn(workspace, () => remove('staged'))), []);
    assert.equal(read('staged'), 'again\n');
  });

  it('prunes stale objects, but none that a recent or a spared tree needs', async () => {
    commit({ tracked: 'tracked\n' });
    write({ lasting: 'lasting\n', a: 'spared\n' });
    const workspace = open();
    const [spared, stale] = await turn(workspace, () => write({ a: 'stale\n' }));
    write({ a: 'recent\n' });
    await snapshot(workspace);
    for (const name of fs.readdirSync(path.join(root, 'objects'), { recursive: true, encoding: 'utf8' })) {
      if (/^\w\w\/\w+$/.test(name)) fs.utimesSync(path.join(root, 'objects', name), 1e9, 1e9);
    }
    const [recent, original] = [await snapshot(workspace), fingerprint()];

    await workspace.pruneObjects(Date.now() - 60_000, [spared]);
    assert.deepEqual(fingerprint(), original);
    await assert.rejects(workspace.compare(stale, recent), /is gone/);
    assert.equal((await workspace.sides(spared, recent, { path: 'a' })).before, 'spared\n');
    assert.equal((await workspace.sides(spared, recent, { path: 'lasting' })).after, 'lasting\n');
    assert.equal(await snapshot(workspace), recent);
  });
});
