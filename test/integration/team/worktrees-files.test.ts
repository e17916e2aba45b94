/** What a worktree starts with, what lands and what is kept, on real git. The tests play the agents' tools. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../../server/protocol/index.ts';
import { grantsFor } from '../../../server/team/approvals/rules.ts';
import { Roster } from '../../../server/team/roster.ts';
import type { LandingRequest } from '../../../server/team/worktrees/worktrees.ts';
import { useTeamsInProcess } from '../shared-team/team-in-process.ts';

const stopping = new AbortController().signal;

describe('the files of worktrees', () => {
  const makeTeam = useTeamsInProcess();

  async function setUp(subfolder = '') {
    const { team, hub, notices, sandbox } = await makeTeam();
    const { project } = sandbox;
    const folder = join(project.path, subfolder);
    fs.mkdirSync(folder, { recursive: true });
    const ada = await team.agents.add({ name: 'Ada', harness: 'codex' });
    const bob = await team.agents.add({ name: 'Bob', harness: 'codex' });
    const open = async () => {
      const { id } = await hub.createRoom({ memberIds: [ada.id, bob.id] });
      await team.records.bind(id, folder);
      return Object.defineProperty(await team.requireWork(id), 'environment', { value: sandbox.environment });
    };
    const work = await open();
    const { approvals } = team.services;
    approvals.events.on('changed', ({ id, ending }) => {
      if (!ending) void approvals.answer(id, { decision: 'allow', scope: 'once' }, () => undefined);
    });
    /** As before a turn. */
    const enter = async (agent: Agent) => {
      const path = (await work.worktrees.prepare(agent, stopping)).folder;
      return {
        path,
        read: (file: string) => project.read(join(path, file)),
        write: (file: string, text: string) => project.write(join(path, file), text),
        exists: (file: string) => project.exists(join(path, file)),
        status: () => project.git('-C', path, 'status', '--short'),
      };
    };
    const land = async ({ id }: Agent, check?: LandingRequest['check']) => {
      const [unlanded] = await work.worktrees.unlanded(id);
      return (await work.worktrees.land({ agentId: id, tree: unlanded!.tree, check, stopping })).outcome;
    };
    return { team, hub, work, roomId: work.roomId, notices, project, ada, bob, open, enter, land };
  }

  it('starts with uncommitted, untracked and included files, once the set-up has passed', async () => {
    const { work, notices, project, ada, enter, land } = await setUp();
    project.git('config', 'core.autocrlf', 'true');
    const files = {
      'README.md': '# Uncommitted\n',
      'né w.txt': 'untracked\r\n',
      '.gitignore': '.env\n*.key\nbuild\n',
      '.worktreeinclude': '\uFEFF.env\r\n# Keys\r\nkeys/*.key\r\n',
      '.env': 'KEY=1\n',
      'keys/a.key': 'key\n',
      '.band/team.yaml': 'setup: cat ready.txt > made.txt\n',
    };
    for (const [name, text] of Object.entries({ ...files, 'build/out': '' })) project.write(name, text);
    await assert.rejects(enter(ada), /set-up of its worktree exited with 1/);
    assert.match(notices.at(-1)!, /ready\.txt: No such file/);
    assert.equal(await work.worktrees.standing(), undefined);

    project.write('ready.txt', 'ready\n');
    const copy = await enter(ada);
    assert.deepEqual(Object.keys(files).map(copy.read), Object.values(files));
    assert.deepEqual([copy.read('made.txt'), copy.exists('build'), copy.status()], ['ready\n', false, '']);
    assert.deepEqual(await work.worktrees.unlanded(), []);

    project.write('later.txt', 'later\n');
    assert.equal((await enter(ada)).read('later.txt'), 'later\n');
    copy.write('work.txt', 'work\n');
    assert.equal(await land(ada), 'landed');
    assert.deepEqual([project.read('work.txt'), project.exists('made.txt')], ['work\n', false]);
    assert.deepEqual(await work.worktrees.unlanded(), []);
  });

  it('includes odd names and links that leave the repository, and says when the list selects nothing', async () => {
    const { notices, project, ada, bob, enter } = await setUp();
    project.write('.gitignore', '*.env\n');
    project.write(':(odd).env', 'odd\n');
    project.write('../shared.txt', 'shared\n');
    fs.symlinkSync('../shared.txt', join(project.path, 'linked.env'));
    project.write('.worktreeinclude', '*.env\n');
    assert.deepEqual([':(odd).env', 'linked.env'].map((await enter(ada)).read), ['odd\n', 'shared\n']);
    assert.equal(notices.length, 0);

    // As `>` writes it in Windows PowerShell.
    fs.writeFileSync(join(project.path, '.worktreeinclude'), '\uFEFF*.env\r\n', 'utf16le');
    await enter(bob);
    assert.match(notices.join('\n'), /\.worktreeinclude matches no file .* UTF-8/);
  });

  it("has the folder's very bytes whatever .gitattributes would convert, so that an edit lands alone", async () => {
    const { project, ada, enter, land } = await setUp();
    const files = {
      '.gitattributes': '*.bat text eol=crlf\n*.c ident\n*.rc working-tree-encoding=UTF-16LE\n',
      'run.bat': 'one\ntwo\n',
      'main.c': '// $Id$\n',
      'app.rc': 'a\0\n\0',
    };
    for (const [name, text] of Object.entries(files)) project.write(name, text);
    const copy = await enter(ada);
    assert.deepEqual(Object.keys(files).map(copy.read), Object.values(files));
    copy.write('run.bat', copy.read('run.bat').replace('two', '2'));
    assert.equal(await land(ada), 'landed');
    assert.equal(project.read('run.bat'), 'one\n2\n');
  });

  it('lands the rest, and names what is left out, when the folder has come to ignore a new file', async () => {
    const { work, notices, project, ada, enter, land } = await setUp('app');
    const copy = await enter(ada);
    copy.write('data/seed.json', '{}\n');
    copy.write('work.txt', 'work\n');
    project.write('app/.gitignore', 'data/\n');
    assert.equal(await land(ada), 'landed');
    assert.deepEqual([project.read('app/work.txt'), project.exists('app/data')], ['work\n', false]);
    assert.match(notices.join('\n'), /Ada added, so they do not land: "data\/seed\.json"\./);
    assert.match((await work.notes.pending(ada.id)).at(-1)!.text, /data\/seed\.json/);
    assert.equal(copy.read('data/seed.json'), '{}\n');
  });

  it('lands no marker even unchecked, and merges again if the person saves during the checks', async () => {
    const { project, ada, enter, land } = await setUp();
    fs.rmSync(join(project.path, '.git'), { recursive: true });
    project.git('init');
    const copy = await enter(ada);
    copy.write('README.md', '# Ada\n');
    project.write('README.md', '# Mine\n');
    assert.equal(await land(ada), 'conflict');
    copy.write('more.txt', 'more\n');
    assert.equal(await land(ada), 'conflict');
    assert.deepEqual([project.read('README.md'), project.exists('more.txt')], ['# Mine\n', false]);

    copy.write('README.md', '# Both\n');
    const checked: boolean[] = [];
    const check = async () => {
      checked.push(copy.exists('saved.txt'));
      project.write('saved.txt', 'saved\n');
      return true;
    };
    assert.equal(await land(ada, check), 'landed');
    assert.deepEqual(checked, [false, true]);
    assert.equal(project.read('README.md'), '# Both\n');
    assert.equal(project.git('status', '--short'), '?? README.md\n?? more.txt\n?? saved.txt');
    assert.throws(() => project.git('rev-parse', '--verify', 'HEAD'));
  });

  it('lands only the subfolder that a room is in, and keeps what was changed outside it', async () => {
    const { work, notices, project, ada, enter, land } = await setUp('packages/app');
    project.write('.band/team.yaml', 'setup: test -f README.md\n');
    project.write('packages/app/main.js', 'one\n');
    const copy = await enter(ada);
    assert.match(copy.path, /packages[\\/]app$/);
    copy.write('main.js', 'two\n');
    copy.write('../../README.md', '# Outside\n');
    project.write('packages/app/mine.js', 'mine\n');
    assert.equal(await land(ada), 'landed');
    assert.deepEqual([project.read('packages/app/main.js'), copy.read('mine.js')], ['two\n', 'mine\n']);
    assert.equal(project.read('README.md'), '# Project\n');

    await work.worktrees.release();
    assert.equal(copy.read('../../README.md'), '# Outside\n');
    assert.match(notices.at(-1)!, /Work of Ada has not landed/);
  });

  it('keeps unlanded work when its agent leaves or the room ends, and puts a lone writer in the folder', async () => {
    const { team, work, roomId, notices, project, ada, bob, enter, land } = await setUp();
    const [clean, used] = [await enter(ada), await enter(bob)];
    used.write('work.txt', 'work\n');
    await new Roster(team).remove(roomId, 'Bob');
    assert.ok(notices.at(-1)!.includes(`Work of Bob has not landed, and is kept in ${used.path}`));
    assert.equal((await enter(ada)).path, project.path);
    assert.match((await work.notes.pending(ada.id)).at(-1)!.text, /no longer have a worktree/);

    await team.stopRoom(roomId, 'Stopped.');
    assert.deepEqual([fs.existsSync(clean.path), used.status()], [false, '?? work.txt']);
    assert.equal(await land(bob), 'landed');
    await team.stopRoom(roomId, 'Stopped.');
    assert.deepEqual([fs.existsSync(used.path), project.read('work.txt')], [false, 'work\n']);
  });

  it('removes only what holds nothing as another room begins, be it a repository with no commit', async () => {
    const { team, hub, work, roomId, project, ada, bob, enter, open } = await setUp();
    const cy = await team.agents.add({ name: 'Cy', harness: 'codex' });
    await hub.addParticipant(roomId, cy.id);
    const [clean, used, nested] = [await enter(ada), await enter(bob), await enter(cy)];
    used.write('work.txt', 'work\n');
    nested.write('library/index.js', 'work\n');
    project.git('-C', join(nested.path, 'library'), 'init');

    await (await open()).worktrees.prepare(ada, stopping);
    assert.deepEqual(
      [clean, used, nested].map(({ path }) => fs.existsSync(path)),
      [false, true, true],
    );
    for (const name of ['Ada', 'Bob']) await new Roster(team).remove(roomId, name);
    assert.equal((await enter(cy)).path, nested.path);
    await work.forget();
    assert.deepEqual([used.read('work.txt'), nested.read('library/index.js')], ['work\n', 'work\n']);
  });

  it('follows the folder and lands after the person has moved a submodule and cloned a repository', async () => {
    const { work, project, ada, enter, land } = await setUp();
    const commitIn = (name: string) => {
      project.git('init', name);
      const identity = ['-c', 'user.name=Me', '-c', 'user.email=me@example.com'];
      project.git('-C', name, ...identity, 'commit', '--allow-empty', '-m', 'More');
    };
    commitIn('library');
    project.git('add', 'library');
    const copy = await enter(ada);
    commitIn('library');
    project.write('mine.txt', 'mine\n');
    assert.equal((await enter(ada)).read('mine.txt'), 'mine\n');
    assert.deepEqual(await work.worktrees.unlanded(), []);

    copy.write('work.txt', 'work\n');
    commitIn('library');
    commitIn('clone');
    assert.equal(await land(ada), 'landed');
    assert.equal(project.read('work.txt'), 'work\n');
    await work.worktrees.release();
    assert.equal(fs.existsSync(copy.path), false);
  });

  it('accounts for a landing that was cut off with one file written and one moved aside', async () => {
    const { work, project, ada, enter, land } = await setUp();
    const copy = await enter(ada);
    for (const name of ['README.md', 'a.txt', 'b.txt']) copy.write(name, 'work\n');
    work.files.workspace.apply = () => {
      project.write('a.txt', 'work\n');
      fs.rmSync(join(project.path, 'README.md'));
      return Promise.reject(new Error('Cut off.'));
    };
    await assert.rejects(land(ada), /Cut off/);
    Reflect.deleteProperty(work.files.workspace, 'apply');

    project.write('mine.txt', 'mine\n');
    assert.equal(await land(ada), 'landed');
    const landed = (await work.checkpoints.writingsIn(work.place, 0)).map(async ({ trees }) =>
      (await work.files.workspace.compare(trees!.before, trees!.after)).map(({ path }) => path),
    );
    assert.deepEqual(await Promise.all(landed), [['README.md', 'a.txt'], ['b.txt']]);
    assert.equal(project.read('README.md'), 'work\n');
  });

  it('replaces a worktree that the person deleted, and says once that there are none outside git', async () => {
    const { notices, project, ada, bob, enter } = await setUp();
    const first = await enter(ada);
    fs.rmSync(first.path, { recursive: true });
    const second = await enter(ada);
    assert.notEqual(second.path, first.path);
    assert.match(notices.join('\n'), /worktree of Ada was deleted/);
    assert.equal(project.git('worktree', 'list').split('\n').length, 2);

    second.write('work.txt', 'work\n');
    fs.rmSync(join(project.path, '.git'), { recursive: true });
    assert.deepEqual([(await enter(ada)).path, (await enter(bob)).path], [project.path, project.path]);
    assert.ok(notices.some((text) => text.includes(`The old files are still in ${second.path}`)));
    assert.equal(second.read('work.txt'), 'work\n');
    assert.equal(notices.filter((text) => /Worktrees are off.*not in a git repository/.test(text)).length, 1);
  });

  it("lets an approval rule hold in every worktree, but not for the person's folder from one", () => {
    const keys = (path: string, place?: string) =>
      grantsFor({ kind: 'edit', changes: [{ path, change: 'add', diff: '' }] }, '/project', place).map(
        ({ key }) => key,
      );
    assert.deepEqual(keys('/copy/a.txt', '/copy'), keys('/project/a.txt'));
    assert.notDeepEqual(keys('/project/a.txt', '/copy'), keys('/project/a.txt'));
  });
});
