/** Snapshots, changes and history against real git repositories. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import path from 'node:path';
import { gitVersion } from '../../server/workspace/git.ts';
import { pageOf } from '../../server/workspace/pages.ts';
import { Workspace } from '../../server/workspace/workspace.ts';
import {
  commit,
  environment,
  fingerprint,
  git,
  open,
  project,
  root,
  snapshot,
  startConflict,
  useProject,
  write,
} from './workspace-project.ts';

describe('workspace', () => {
  useProject();

  /** Takes a snapshot, makes a change, and returns the list that opens the answer. */
  async function listAfter(workspace: Workspace, change: () => unknown): Promise<string[]> {
    const since = await snapshot(workspace);
    change();
    const before = fingerprint();
    const text = await workspace.describe({ since });
    assert.deepEqual(fingerprint(), before);
    return text.split('\n\n')[0]!.split('\n');
  }

  describe('changes', () => {
    it('leaves out excluded folders, whether new, committed, ignored or named through a link', async () => {
      commit({ '.gitignore': 'ignored\n', 'app/home [1]/old.db': 'old\n' });
      fs.symlinkSync(project, path.join(root, 'link'), 'junction');
      const inside = ['home [1]', 'ignored', 'missing', '.'].map((name) => path.join(root, 'link/app', name));
      const workspace = new Workspace({
        folder: path.join(project, 'app'),
        objectsFolder: path.join(root, 'objects'),
        environment: () => environment,
        excluded: [...inside, root],
      });
      const list = await listAfter(workspace, () => {
        commit({ 'app/home [1]/old.db': 'changed\n' });
        write({
          'app/home [1]/new.db': 'new\n',
          'app/ignored/key': 'key\n',
          'app/home 1/kept.txt': 'kept\n',
        });
      });
      assert.deepEqual(list, ['1 file changed, +1 -0', 'new: home 1/kept.txt (+1 -0)']);
    });

    it('shows new, edited, deleted, renamed, binary and committed files, and not earlier edits', async () => {
      commit({
        '.gitignore': '*.log\n',
        'edit.txt': 'one\n',
        'gone.txt': 'gone\n',
        'old name.txt': 'same\n',
      });
      write({ 'draft.txt': 'from before the request\n' });
      const workspace = open();
      const since = await snapshot(workspace);

      write({ 'kept.txt': 'committed\n' });
      git('add', 'kept.txt');
      git('commit', '--message', 'Keep');
      write({
        'edit.txt': 'two\n',
        'crème brûlée.txt': 'é\n',
        'logo.png': Buffer.from([0, 1]),
        'a.log': 'x',
      });
      fs.rmSync(path.join(project, 'gone.txt'));
      fs.renameSync(path.join(project, 'old name.txt'), path.join(project, 'new name.txt'));

      const text = await workspace.describe({ since });
      assert.deepEqual(text.split('\n\n')[0]!.split('\n'), [
        '6 files changed, +3 -2',
        'new: crème brûlée.txt (+1 -0)',
        'modified: edit.txt (+1 -1)',
        'deleted: gone.txt (+0 -1)',
        'new: kept.txt (+1 -0)',
        'new: logo.png (binary)',
        'renamed: old name.txt -> new name.txt (+0 -0)',
      ]);
      assert.match(text, /^-one\n\+two$/m);
      assert.match(text, /^\+\+\+ b\/crème brûlée\.txt/m);
    });

    it('says when nothing changed, and takes a path as it is written', async () => {
      const workspace = open();
      const since = await snapshot(workspace);
      assert.match(await workspace.describe({ since }), /^Nothing has changed\./);

      write({ '[id].txt': 'a\n', 'i.txt': 'b\n' });
      for (const name of ['[id].txt', path.join(project, '[id].txt')]) {
        assert.match(await workspace.describe({ since, path: name }), /^1 file changed.*\nnew: \[id\]\.txt/);
      }
      assert.match(await workspace.describe({ since, path: 'other' }), /^Nothing has changed in "other"/);
    });

    it('pages a long diff and loses no line', async () => {
      const workspace = open();
      const since = await snapshot(workspace);
      const lines = Array.from({ length: 3000 }, (_, index) => `línea número ${index}`);
      write({ 'long.txt': `${lines.join('\n')}\n` });

      const whole = await workspace.describe({ since });
      const pages = [1, 2, 3, 4].map((page) => pageOf(whole, page));
      assert.match(pages[0]!, /\[Page 1 of 4\. .*page: 2\.\]$/);
      assert.match(pages[3]!, /\[Page 4 of 4\. This is the last\.\]$/);
      assert.ok(pages.every((page) => Buffer.byteLength(page) < 20_100));
      assert.deepEqual(pages.join('\n').match(/(?<=^\+)línea.*/gm), lines);
      assert.throws(() => pageOf(whole, 5), /The last is page 4/);
      assert.throws(() => pageOf(whole, 0), /page must be a whole number/);
    });

    it('cuts a huge line and a huge diff, says so, and still lists every file', async () => {
      const workspace = open();
      const since = await snapshot(workspace);
      write({ 'a.min.js': 'x'.repeat(9_000_000), 'z.txt': 'last\n' });
      const text = pageOf(await workspace.describe({ since }), 1);
      assert.match(text, /new: z\.txt/);
      assert.match(text, /more characters on this line\]\n\[Cut off at 8 MB\. Give a narrower path/);
      assert.match(await workspace.describe({ since, path: 'z.txt' }), /^\+last$/m);
    });

    it('sees an edit of the same size made in the same second as the index', async () => {
      const [file, index] = [path.join(project, 'a.txt'), path.join(project, '.git', 'index')];
      git('config', 'core.trustctime', 'false');
      write({ 'a.txt': 'one\n' });
      fs.utimesSync(file, 1e9, 1e9);
      commit({});
      fs.utimesSync(index, 1e9, 1e9);
      write({ 'a.txt': 'two\n' });
      fs.utimesSync(file, 1e9, 1e9);
      const since = git('rev-parse', 'HEAD^{tree}');
      assert.match(await open().describe({ since }), /^modified: a\.txt \(\+1 -1\)$/m);
    });

    it('sees an edit to a file marked assume-unchanged', async () => {
      commit({ 'a.txt': 'one\n' });
      git('update-index', '--assume-unchanged', 'a.txt');
      assert.equal(
        (await listAfter(open(), () => write({ 'a.txt': 'three\n' })))[1],
        'modified: a.txt (+1 -1)',
      );
    });

    it('explains a snapshot that is missing or is no id', async () => {
      await assert.rejects(open().describe({ since: 'a'.repeat(40) }), /snapshot to compare with is gone/);
      await assert.rejects(open().describe({ since: '--output=x' }), /not the id of a snapshot/);
    });
  });

  describe('kinds of repository', () => {
    const addedOne = ['1 file changed, +1 -0', 'new: new.txt (+1 -0)'];

    it('works before the first commit', async () => {
      assert.deepEqual(await listAfter(open(), () => write({ 'new.txt': 'a\n' })), addedOne);
      assert.equal(await open().history({ action: 'log' }), 'This branch has no commits yet.');
    });

    it('keeps to a subfolder, even an empty one beside a conflict', async () => {
      commit({ 'outside.txt': 'a\n' });
      startConflict('outside.txt');
      fs.mkdirSync(path.join(project, 'app'));
      const list = await listAfter(open('app'), () => write({ 'app/new.txt': 'a\n', 'other.txt': 'b\n' }));
      assert.deepEqual(list, addedOne);
    });

    it('works in a linked worktree', async () => {
      commit({ 'a.txt': 'a\n' });
      git('worktree', 'add', '../linked');
      const list = await listAfter(open('../linked'), () =>
        write({ '../linked/new.txt': 'a\n', 'a.txt': 'b\n' }),
      );
      assert.deepEqual(list, addedOne);
    });

    it('shows a conflict being resolved', async () => {
      commit({ 'a.txt': 'a\n' });
      startConflict('a.txt');
      assert.equal(
        (await listAfter(open(), () => write({ 'a.txt': 'main\n' })))[1],
        'modified: a.txt (+0 -4)',
      );
    });

    it('does not take the files outside a sparse checkout for deleted', async () => {
      commit({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' });
      const list = await listAfter(open(), () => {
        git('sparse-checkout', 'set', '--cone', '--sparse-index', 'in');
        write({ 'new.txt': 'a\n' });
      });
      assert.deepEqual(list, addedOne);
    });

    it('names the nested repositories that it cannot see into', async () => {
      git('init', 'fresh');
      git('init', 'vendor/library');
      git('-C', 'vendor/library', 'commit', '--allow-empty', '--message', 'Start');
      assert.deepEqual(await listAfter(open(), () => write({ 'new.txt': 'a\n', 'fresh/a.txt': 'a\n' })), [
        ...addedOne,
        'Not compared, being a nested repository or unreadable: vendor/library, fresh',
      ]);
    });

    it('has no snapshot in an ignored folder, outside git or without git', async () => {
      commit({ '.gitignore': 'scratch/\n', 'scratch/a.txt': 'a\n' });
      assert.equal(await open('scratch').snapshot(), null);
      assert.equal(await open('..').snapshot(), null);
      await assert.rejects(open('..').history({ action: 'log' }), /not in a git repository/);
      assert.equal(await open('.', { PATH: root }).snapshot(), null);
      await assert.rejects(open('.', { PATH: root }).history({ action: 'log' }), /git is not installed/);
    });

    it("reports git's version, or null", async () => {
      assert.equal(`git version ${await gitVersion(environment)}`, git('--version'));
      assert.equal(await gitVersion({ PATH: root }), null);
    });
  });

  describe('leaving the project alone', () => {
    it('gives one tree to many snapshots at once, with the index locked and split', async () => {
      git('config', 'core.splitIndex', 'true');
      commit({ 'a.txt': 'a\n' });
      write({ 'a.txt': 'edited\n', 'new.txt': 'new\n', '.git/index.lock': '' });
      const before = fingerprint();
      const trees = await Promise.all(Array.from({ length: 6 }, () => open().snapshot()));
      assert.deepEqual(fingerprint(), before);
      assert.ok(!fs.readdirSync(path.join(root, 'objects')).some((name) => name.startsWith('scratch')));

      fs.rmSync(path.join(project, '.git', 'index.lock'));
      git('add', '--all');
      assert.deepEqual(new Set(trees), new Set([git('write-tree')]));
    });

    it('runs none of the programs that the repository names', async () => {
      commit({ '.gitattributes': '*.txt diff=own filter=own\n', 'a.txt': 'a\n' });
      const [marker, program] = [path.join(root, 'ran'), path.join(root, 'hooks', 'post-index-change')];
      fs.mkdirSync(path.dirname(program));
      fs.writeFileSync(program, `#!/bin/sh\necho ran >> "${marker}"\n`, { mode: 0o755 });
      for (const key of ['core.fsmonitor', 'diff.external', 'diff.own.textconv', 'filter.own.clean']) {
        git('config', key, program);
      }
      git('config', 'filter.own.required', 'true');
      git('config', 'core.hooksPath', path.dirname(program));

      const workspace = open('.', { GIT_EXTERNAL_DIFF: program });
      assert.equal(
        (await listAfter(workspace, () => write({ 'a.txt': 'bb\n' })))[1],
        'modified: a.txt (+1 -1)',
      );
      const before = fingerprint();
      for (const action of ['log', 'show', 'blame'] as const)
        await workspace.history({ action, path: 'a.txt' });
      assert.deepEqual(fingerprint(), before);
      assert.equal(fs.existsSync(marker), false);

      git('add', '--all');
      assert.ok(fs.existsSync(marker), 'plain git does run them');
    });

    it("runs no filter of a submodule's, and still sees it move to another commit", async () => {
      const marker = path.join(root, 'ran');
      git('init', 'library');
      write({ 'library/.gitattributes': '* filter=own\n', 'library/a.txt': 'a\n' });
      git('-C', 'library', 'add', '--all');
      git('-C', 'library', 'commit', '--message', 'Start');
      commit({});
      const workspace = open();
      const since = await snapshot(workspace);
      const moved = await listAfter(workspace, () =>
        git('-C', 'library', 'commit', '--allow-empty', '-m', 'Next'),
      );
      assert.equal(moved[1], 'modified: library (+1 -1)');

      git('-C', 'library', 'checkout', 'HEAD~1');
      git('-C', 'library', 'config', 'filter.own.clean', `echo ran >> "${marker}"`);
      write({ 'library/a.txt': 'b\n' });
      assert.match(await workspace.describe({ since }), /^Nothing has changed.*\nNot compared.*: library$/);
      assert.equal(fs.existsSync(marker), false);
    });

    it('ignores variables that point at another repository', async () => {
      commit({ 'a.txt': 'a\n' }, 'Start here');
      git('init', '../other');
      const other = path.join(root, 'other');
      const workspace = open('.', {
        GIT_DIR: path.join(other, '.git'),
        GIT_WORK_TREE: other,
        GIT_INDEX_FILE: path.join(other, 'index'),
      });
      assert.equal(await workspace.snapshot(), git('rev-parse', 'HEAD^{tree}'));
      assert.match(await workspace.history({ action: 'log' }), /Start here/);
    });
  });

  describe('history', () => {
    let first: string;
    beforeEach(() => {
      first = commit({ 'app/menü plan.txt': 'one\ntwo\n', 'secret.txt': 'hidden\n' }, 'Start');
      commit({ 'app/menü plan.txt': 'one\ndeux\n', 'secret.txt': 'hidden too\n' }, 'Translate');
      commit({ 'secret.txt': 'hidden again\n' }, 'Work elsewhere');
    });

    it('lists commits by limit, range and folder', async () => {
      const subjects = async (workspace: Workspace, query = {}) =>
        (await workspace.history({ action: 'log', ...query })).match(/(?<=Owner: ).*/g);
      assert.deepEqual(await subjects(open()), ['Work elsewhere', 'Translate', 'Start']);
      assert.deepEqual(await subjects(open('app')), ['Translate', 'Start']);
      assert.deepEqual(await subjects(open(), { revision: `${first}..`, path: 'app' }), ['Translate']);
      assert.match(
        await open().history({ action: 'log', limit: 1 }),
        /^.*Work elsewhere\n\[Older commits exist/,
      );
    });

    it("shows only the folder's part of a commit", async () => {
      const text = await open('app').history({ action: 'show', revision: 'HEAD~1' });
      assert.match(text, /Translate[^]*\+\+\+ b\/menü plan\.txt[^]*-two\n\+deux/);
      assert.doesNotMatch(text, /secret|hidden/);
      assert.match(await open('app').history({ action: 'show', revision: first }), /\+one\n\+two$/);
      assert.match(await open('app').history({ action: 'show' }), /does not change this folder/);
    });

    it('shows a file as it was, and what a merge brought', async () => {
      assert.equal(
        await open('app').history({ action: 'show', revision: `${first}:menü plan.txt` }),
        'one\ntwo',
      );
      git('checkout', '-b', 'side');
      commit({ 'side.txt': 'from the side\n' });
      git('checkout', 'main');
      git('merge', '--no-ff', '--no-edit', 'side');
      assert.match(await open().history({ action: 'show' }), /^\+from the side$/m);
    });

    it('blames lines, now or at a revision', async () => {
      const blame = (query) => open('app').history({ action: 'blame', path: 'menü plan.txt', ...query });
      assert.match(await blame({ startLine: 2 }), /^\w+ \(Owner [\d-]+ 2\) deux$/);
      assert.match(await blame({ endLine: 1 }), /^\S+ \(Owner [\d-]+ 1\) one$/);
      assert.match(await blame({ revision: first }), /2\) two$/);
      await assert.rejects(blame({ startLine: 9 }), /has only 2 lines/);
      await assert.rejects(blame({ startLine: 2, endLine: 1 }), /endLine must not be less/);
      await assert.rejects(blame({ path: undefined }), /needs the path/);
      await assert.rejects(blame({ path: 'missing.txt' }), /no such path/);
    });

    it('lets no input become an option or leave the folder', async () => {
      const workspace = open('app');
      const output = `--output=${path.join(root, 'written')}`;
      const objects = ['HEAD:secret.txt', 'HEAD^{tree}'].map((name) => git('rev-parse', name));
      for (const action of ['log', 'show', 'blame'] as const) {
        for (const revision of [output, `HEAD..${output}`, '--all', ':/Start', 'a\0b', ...objects]) {
          await assert.rejects(
            workspace.history({ action, revision, path: 'menü plan.txt' }),
            /names no commit/,
          );
        }
        for (const name of ['../secret.txt', path.join(project, 'secret.txt')]) {
          await assert.rejects(workspace.history({ action, path: name }), /outside the room's folder/);
        }
        for (const name of [output, ':/secret.txt', ':(top)secret.txt']) {
          assert.doesNotMatch(
            await workspace.history({ action, path: name }).catch(String),
            /hidden|Owner: /,
          );
        }
      }
      await assert.rejects(workspace.history({ action: 'show', revision: 'HEAD:../secret.txt' }), /outside/);
      await assert.rejects(
        workspace.history({ action: 'show', revision: 'HEAD:secret.txt' }),
        /git cat-file/,
      );
      assert.equal(fs.existsSync(path.join(root, 'written')), false);
    });

    it('does not blame through a link that leads outside', async () => {
      commit({ 'app/notes/secret.txt': 'tracked\n' });
      fs.rmSync(path.join(project, 'app', 'notes'), { recursive: true });
      fs.symlinkSync(project, path.join(project, 'app', 'notes'), 'junction');
      await assert.rejects(open('app').history({ action: 'blame', path: 'notes/secret.txt' }), /outside/);
    });
  });
});
