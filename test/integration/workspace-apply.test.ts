/** Undo and apply against real git repositories: no byte may be lost. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import type { Conflict } from '../../server/protocol/changes.ts';
import {
  at,
  commit,
  fingerprint,
  git,
  open,
  project,
  read,
  remove,
  root,
  snapshot,
  startConflict,
  turn,
  undo,
  useProject,
  write,
} from './workspace-project.ts';

const pathsOf = (conflicts: Conflict[]): string[] => conflicts.map((conflict) => conflict.path);
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

describe('workspace: apply', () => {
  useProject();

  const repositories: Record<string, () => string> = {
    'with no commit yet': () => '.',
    "in a subfolder, beside the person's staged, stashed and conflicted work": () => {
      commit({ 'app/kept.txt': 'a\n', 'clash.txt': 'a\n' });
      write({ 'app/kept.txt': 'stashed\n' });
      git('stash');
      startConflict('clash.txt');
      write({ 'app/kept.txt': 'staged\n', 'app/intended.txt': 'intended\n' });
      git('add', 'app/kept.txt');
      git('add', '--intent-to-add', 'app/intended.txt');
      write({ 'app/kept.txt': 'unstaged\n' });
      return 'app';
    },
    'in a linked worktree of a SHA-256 repository': () => {
      remove('.git');
      git('init', '--object-format=sha256');
      commit({ 'a.txt': 'a\n' });
      git('worktree', 'add', '../linked');
      return '../linked';
    },
  };
  for (const [kind, prepare] of Object.entries(repositories)) {
    it(`undoes and redoes every kind of change ${kind}`, async () => {
      const folder = prepare();
      const inside = (name: string): string => path.join(folder, name);
      const put = (files: Record<string, string | Buffer>): void =>
        write(Object.fromEntries(Object.entries(files).map(([name, content]) => [inside(name), content])));
      put({
        'crème brûlée.txt': 'é\n',
        '-rf': 'dash\n',
        'line\nbreak': 'a\n',
        ':colon': 'a\n',
        'logo.png': Buffer.from([0, 1]),
      });
      put({
        'run.sh': 'run\n',
        readme: LINES,
        swap: 'file\n',
        'folder/deep/a': 'a\n',
        'gone/b': 'b\n',
        key: 'secret\n',
      });
      fs.chmodSync(at(inside('key')), 0o600);
      fs.symlinkSync('readme', at(inside('link')));
      const workspace = open(folder);
      const [original, repository] = [fingerprint(folder), fingerprint('.git')];

      const [before, after] = await turn(workspace, () => {
        remove(...['-rf', ':colon', 'swap', 'folder', 'gone', 'link', 'line\nbreak'].map(inside));
        put({
          'crème brûlée.txt': 'è\n',
          'logo.png': Buffer.from([0, 2]),
          'swap/in': 'in\n',
          folder: 'now a file\n',
        });
        put({ 'new folder/deep/new': 'new\n', link: 'no link\n', key: 'other\n' });
        fs.renameSync(at(inside('readme')), at(inside('README')));
        fs.chmodSync(at(inside('run.sh')), 0o755);
        fs.symlinkSync('/nowhere', at(inside('dangling')));
      });
      const changed = fingerprint(folder);

      assert.deepEqual(await undo(workspace, [before, after]), []);
      assert.deepEqual(fingerprint(folder), original);
      assert.equal(await snapshot(workspace), before);
      assert.deepEqual(await workspace.apply(before, after), []);
      assert.deepEqual(await workspace.apply(before, after), [], 'a second time, there is nothing to do');
      assert.deepEqual(fingerprint(folder), changed);
      assert.deepEqual(fingerprint('.git'), repository);
    });
  }

  it('takes any folder to any other and back, and undoes a turn under a later edit', async () => {
    const name = fc
      .array(fc.constantFrom('a', 'A', 'é b', '-c'), { minLength: 1, maxLength: 3 })
      .map((parts) => parts.join('/'));
    const content = fc.constantFrom('', LINES, `${LINES}eight\n`, 'dos\r\n', '\0binary', 'link', 'program');
    const folders = fc.array(fc.tuple(name, content), { maxLength: 8 });
    const fill = (files: [string, string][]): void => {
      remove(...fs.readdirSync(project).filter((each) => each !== '.git'));
      const placed: string[] = [];
      for (const [file, text] of files) {
        if (placed.some((other) => `${file}/`.startsWith(`${other}/`) || other.startsWith(`${file}/`)))
          continue;
        placed.push(file);
        fs.mkdirSync(path.dirname(at(file)), { recursive: true });
        if (text === 'link') fs.symlinkSync('..', at(file));
        else fs.writeFileSync(at(file), text, { mode: text === 'program' ? 0o777 : 0o666 });
      }
    };
    const workspace = open();
    const property = fc.asyncProperty(folders, folders, async (first, second) => {
      fill(second);
      const after = await snapshot(workspace);
      fill(first);
      const [before, original] = [await snapshot(workspace), fingerprint()];
      assert.deepEqual(await workspace.apply(before, after), []);
      assert.equal(await snapshot(workspace), after);

      write({ later: 'later work\n' });
      assert.deepEqual(await undo(workspace, [before, after]), []);
      remove('later');
      assert.deepEqual(fingerprint(), original);
    });
    await fc.assert(property, { seed: 20, numRuns: 15 });
  });

  it('restores a file whose name is not UTF-8', async () => {
    const file = Buffer.concat([Buffer.from(at('caf')), Buffer.from([0xe9])]);
    fs.writeFileSync(file, 'a\n');
    assert.deepEqual(await undo(open(), await turn(open(), () => fs.rmSync(file))), []);
    assert.equal(fs.readFileSync(file, 'utf8'), 'a\n');
  });

  it('gives back the very bytes under autocrlf, attributes and filters, and runs no program', async () => {
    git('config', 'core.autocrlf', 'true');
    git('config', 'filter.rot.clean', 'tr a-z n-za-m');
    const files = {
      'dos.txt': 'a\r\nb\r\n',
      'unix.txt': 'a\nb\n',
      'mixed.auto': 'a\r\nb\n',
      'a.rot': 'plain\n',
    };
    write(files);
    // Older than the index, so that git trusts its entries.
    for (const name of Object.keys(files)) fs.utimesSync(at(name), 1e9, 1e9);
    commit({ '.gitattributes': '*.auto text=auto\n*.rot filter=rot\n* merge=own\n' });
    const marker = path.join(root, 'ran');
    for (const key of ['filter.rot.clean', 'filter.rot.smudge', 'merge.own.driver'])
      git('config', key, `touch "${marker}"`);
    const [workspace, original] = [open(), fingerprint()];

    const trees = await turn(workspace, () => {
      write({ 'dos.txt': 'a\nb\n', 'unix.txt': 'a\r\nb\r\n' });
      remove('mixed.auto', 'a.rot');
    });
    assert.equal((await workspace.compare(...trees)).length, 4);
    assert.deepEqual(await undo(workspace, trees), []);
    assert.deepEqual(fingerprint(), original);
    assert.equal(fs.existsSync(marker), false);
  });

  it('writes the content of a Git LFS file and never its pointer', async () => {
    const id = createHash('sha256').update('real').digest('hex');
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 4\n`;
    write({ '../pointer': pointer, 'a.bin': 'real' });
    git('config', 'filter.lfs.clean', `cat >/dev/null; cat "${path.join(root, 'pointer')}"`);
    fs.utimesSync(at('a.bin'), 1e9, 1e9);
    commit({ '.gitattributes': '*.bin filter=lfs\n' });
    const workspace = open();

    const trees = await turn(workspace, () => write({ 'a.bin': 'edited' }));
    assert.match((await undo(workspace, trees))[0]!.reason, /git lfs fetch/);
    assert.equal(read('a.bin'), 'edited');
    write({ [`.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`]: 'real' });
    assert.deepEqual(await undo(workspace, trees), []);
    assert.equal(read('a.bin'), 'real');
    assert.deepEqual(await workspace.apply(...trees), []);
    assert.equal(read('a.bin'), 'edited');
  });

  it('keeps a file that a turn only stopped ignoring, began to ignore or added by force', async () => {
    commit({ '.gitignore': '*.key\n', 'app/.gitignore': '.env\n' });
    write({ 'app/.env': 'secret\n', 'app/deep/a.key': 'key\n', 'app/notes': 'mine\n' });
    const [workspace, original] = [open('app'), fingerprint('app')];
    const trees = await turn(workspace, () => {
      commit({ 'app/.gitignore': 'notes\n', 'app/new': 'new\n' });
      git('add', '--force', 'app/deep/a.key');
    });
    assert.deepEqual(await undo(workspace, trees), []);
    assert.deepEqual(fingerprint('app'), original);
  });

  it('deletes a file that was committed in spite of the rules', async () => {
    commit({ 'a.log': 'a\n' });
    commit({ '.gitignore': '*.log\n' });
    const trees = await turn(open(), () => remove('a.log'));
    assert.deepEqual(await undo(open(), trees), []);
    assert.equal(await snapshot(open()), trees[0]);
    assert.deepEqual(await open().apply(...trees), []);
    assert.equal(fs.existsSync(at('a.log')), false);
  });

  it('names all that stands in the way, and writes nothing, least of all through a link', async () => {
    write({ edited: 'a\n', fine: 'a\n', 'moved/a': 'a\n', 'swap/a': 'a\n', '../outside/a': 'a\n' });
    const workspace = open();
    const [before, after] = await turn(workspace, () => {
      remove('swap');
      write({
        edited: 'b\n',
        fine: 'b\n',
        'moved/a': 'b\n',
        swap: 'file\n',
        taken: 'b\n',
        'out/new': 'b\n',
        'nested/new': 'b\n',
      });
    });
    await workspace.apply(after, before);
    remove('moved');
    for (const name of ['moved', 'out']) fs.symlinkSync(path.join(root, 'outside'), at(name));
    write({ edited: 'mine\n', taken: 'mine\n', 'swap/mine': 'mine\n' });
    git('init', 'nested');

    const original = fingerprint('..').filter((line) => !line.startsWith('../objects'));
    const conflicts = await workspace.apply(before, after);
    assert.deepEqual(pathsOf(conflicts).sort(), [
      'edited',
      'moved/a',
      'nested/new',
      'out/new',
      'swap',
      'taken',
    ]);
    assert.deepEqual(
      fingerprint('..').filter((line) => !line.startsWith('../objects')),
      original,
    );
  });

  it('reports a nested repository and leaves it', async () => {
    const trees = await turn(open(), () => {
      git('init', 'library');
      git('-C', 'library', 'commit', '--allow-empty', '--message', 'Start');
    });
    const original = fingerprint();
    assert.match((await undo(open(), trees))[0]!.reason, /nested repository/);
    assert.deepEqual(fingerprint(), original);
    assert.match((await open().sides(...trees, { path: 'library' })).diff, /^\+Subproject commit/m);
  });

  it('puts everything back when a write fails half-way', async () => {
    commit({ a: 'a\n', 'folder/gone': 'gone\n' });
    const [workspace, before] = [open(), await snapshot(open())];
    git('update-index', '--force-remove', 'folder/gone');
    const id = git('rev-parse', 'HEAD:folder/gone');
    for (const name of ['a', 'b/new', `z/${'long'.repeat(100)}`])
      git('update-index', '--add', '--cacheinfo', `100644,${id},${name}`);
    const [after, original] = [git('write-tree'), fingerprint()];
    await assert.rejects(workspace.apply(before, after), /name too long.*No file was changed/);
    assert.deepEqual(fingerprint(), original);
  });
});
