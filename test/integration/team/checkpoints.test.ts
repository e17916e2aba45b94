/** What a turn is charged with, on real git and SQLite. The tests play the agents' tools. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { ToolKind } from '../../../server/harness/coding-agent.ts';
import type { Agent, ChangeScope } from '../../../server/protocol/index.ts';
import { Scopes } from '../../../server/team/changes/scopes.ts';
import { showChanges } from '../../../server/team/changes/showing.ts';
import { undo } from '../../../server/team/changes/undo.ts';
import { tendCheckpoints } from '../../../server/team/changes/upkeep.ts';
import type { Workplace } from '../../../server/team/work/workplace.ts';
import { useTeamsInProcess } from '../shared-team/team-in-process.ts';

const LINES = 'a\nb\nc\nd\ne\nf\ng\n';
const DAY = 24 * 60 * 60 * 1000;

describe('checkpoints', () => {
  const makeTeam = useTeamsInProcess();

  async function setUp() {
    const { team, host, hub, notices } = await makeTeam();
    const { folder } = host;
    const ada = await team.agents.add({ name: 'Ada', harness: 'codex' });
    const bob = await team.agents.add({ name: 'Bob', harness: 'codex' });
    const { id: roomId } = await hub.createRoom({ memberIds: [ada.id, bob.id] });
    await team.records.bind(roomId, folder);
    const work = await team.requireWork(roomId);
    const write = (path: string, text: string, place = work.place) => {
      fs.mkdirSync(dirname(join(place.folder, path)), { recursive: true });
      fs.writeFileSync(join(place.folder, path), text);
    };
    const read = (path: string, place = work.place) => fs.readFileSync(join(place.folder, path), 'utf8');
    const begin = async (agent: Agent, place = work.place) => {
      const id = randomUUID();
      const watcher = (await work.checkpoints.watch({ id, agent, place, pause: () => undefined }))!;
      const use = async (kind: ToolKind, summary: string) =>
        watcher.observe({ type: 'tool-use', id: randomUUID(), kind, name: 'tool', summary, input: {} });
      return { id, use, end: async () => watcher.end() };
    };
    const turn = async (agent: Agent, texts: Record<string, string>, place?: Workplace) => {
      const { id, use, end } = await begin(agent, place);
      await use('command', 'write');
      for (const [path, text] of Object.entries(texts)) write(path, text, place);
      await end();
      return id;
    };
    const scopes = new Scopes(work);
    const pathsIn = async (scope: ChangeScope) => (await scopes.list(scope)).files.map(({ path }) => path);
    return {
      team,
      hub,
      notices,
      work,
      roomId,
      folder,
      ada,
      bob,
      write,
      read,
      begin,
      turn,
      scopes,
      pathsIn,
      pathsOf: (turnId: string) => pathsIn({ of: 'turn', turnId }),
      git: (...words: string[]) =>
        execFileSync('git', words, { cwd: folder, env: host.environment, encoding: 'utf8' }),
      writers: async () => (await work.checkpoints.writingsIn(work.place, 0)).map(({ agent }) => agent.name),
    };
  }

  it("charges a turn with neither the person's edits, nor a teammate's, nor a landing", async () => {
    const { work, folder, ada, bob, write, read, begin, pathsOf, writers } = await setUp();
    write('shared.txt', LINES);
    write('real.txt', 'real\n');
    fs.symlinkSync('real.txt', join(folder, 'link.txt'));
    const [looking, commanding] = [await begin(bob), await begin(ada)];
    await commanding.use('command', 'ls');
    await looking.end();
    assert.deepEqual(await writers(), []);

    const editing = await begin(bob);
    await editing.use('edit', 'link.txt, one, two.txt');
    write('link.txt', 'through the link\n');
    write('one, two.txt', 'new\n');
    write('shared.txt', LINES.replace('a', 'A'));
    await editing.end();
    assert.deepEqual(await pathsOf(editing.id), ['one, two.txt', 'real.txt']);

    const before = (await work.files.snapshot())!;
    write('shared.txt', read('shared.txt').replace('g', 'G'));
    write('landed.txt', 'landed\n');
    await work.checkpoints.recordLanding(bob, { before, after: (await work.files.snapshot())! });
    assert.deepEqual(await writers(), ['Bob', 'Bob', 'Ada']);
    await assert.rejects(undo(work, editing.id), /Ada is in a turn/);
    await commanding.end();
    assert.deepEqual(await pathsOf(commanding.id), ['shared.txt']);

    await undo(work, commanding.id);
    assert.equal(read('shared.txt'), LINES.replace('g', 'G'));
    assert.deepEqual(await writers(), ['Bob', 'Bob']);
    assert.deepEqual(
      (await work.notes.pending(bob.id)).map(({ wakes }) => wakes),
      [false],
    );
  });

  it('charges a turn with every change if only its tool knows where a path leads', async () => {
    const { ada, write, begin, pathsOf } = await setUp();
    const { id, use, end } = await begin(ada);
    await use('edit', '~/project/new.txt');
    write('new.txt', 'new\n');
    await end();
    assert.deepEqual(await pathsOf(id), ['new.txt']);
  });

  it('leaves out the memory, and files that only a change of .gitignore shows or hides', async () => {
    const { work, ada, write, read, turn, pathsOf } = await setUp();
    write('.band/team.yaml', 'members: []\n');
    write('.gitignore', '.env\n');
    write('.env', 'KEY=1\n');
    write('build/out.js', 'built\n');
    await work.files.snapshot();
    const id = await turn(ada, { '.gitignore': 'build\n', '.band/memory/decisions.md': '- Tabs.\n' });
    assert.deepEqual(await pathsOf(id), ['.gitignore']);
    assert.deepEqual((await undo(work, id)).conflicts, []);
    assert.deepEqual(
      ['.gitignore', '.env', 'build/out.js', '.band/memory/decisions.md'].map((path) => read(path)),
      ['.env\n', 'KEY=1\n', 'built\n', '- Tabs.\n'],
    );
  });

  it("shows a task's net change, without what a teammate did in between", async () => {
    const { work, hub, roomId, ada, bob, write, turn, scopes, pathsIn } = await setUp();
    write('shared.txt', LINES);
    for (const subject of ['Now', 'Later']) await hub.createTask(roomId, { subject, assigneeId: ada.id });
    await hub.updateTask(roomId, 1, { status: 'in_progress' });
    await turn(ada, { 'shared.txt': LINES.replace('a', 'A'), 'first.txt': '1\n' });
    await turn(bob, { 'shared.txt': 'A\nb\nc\nD\ne\nf\ng\n', 'first.txt': 'Bob\n', 'bob.txt': 'Bob\n' });
    const last = await turn(ada, { 'shared.txt': 'A\nb\nc\nD\ne\nf\nG\n' });

    const scope = { of: 'task', number: 1 } as const;
    const changedLines = async (path: string) =>
      (await scopes.read(scope, path)).sides.diff.match(/^[+-].*/gm);
    assert.deepEqual(await pathsIn(scope), ['first.txt', 'shared.txt']);
    assert.deepEqual(await changedLines('shared.txt'), ['-a', '+A', '-g', '+G']);
    assert.deepEqual(await changedLines('first.txt'), ['+1']);
    assert.equal((await work.checkpoints.writingsFor(1)).length, 2);
    assert.deepEqual(await pathsIn({ of: 'task', number: 2 }), []);
    await assert.rejects(pathsIn({ of: 'task', number: 3 }), /no task 3/);
    await undo(work, last);
    assert.deepEqual(await changedLines('shared.txt'), ['-a', '+A']);
  });

  it('undoes in a worktree until its work has landed, and then in the folder', async () => {
    const { work, hub, roomId, ada, bob, write, read, turn, pathsIn } = await setUp();
    const stopping = new AbortController().signal;
    const land = async (agentId: string) => {
      const [unlanded] = await work.worktrees.unlanded(agentId);
      return (await work.worktrees.land({ agentId, tree: unlanded!.tree, stopping })).outcome;
    };
    write('shared.txt', LINES);
    await work.files.openRequest();
    await hub.createTask(roomId, { subject: 'Write', assigneeId: ada.id });
    const place = await work.worktrees.prepare(ada, stopping);
    const dropped = await turn(ada, { 'dropped.txt': 'no\n' }, place);
    const landed = await turn(ada, { 'landed.txt': 'yes\n' }, place);
    await turn(ada, { 'shared.txt': LINES.replace('a', 'Ada') }, place);
    await undo(work, dropped);
    assert.deepEqual(await pathsIn({ of: 'worktree', agent: 'ada' }), ['landed.txt', 'shared.txt']);

    write('shared.txt', LINES.replace('a', 'Person'));
    assert.match(
      await showChanges(work, bob.id, {}),
      /^# Unlanded work of Ada[^]*\+Ada[^]*# The room's folder[^]*\+Person/,
    );
    for (const shown of [
      await showChanges(work, ada.id, {}),
      await showChanges(work, bob.id, { author: 'Ada' }),
    ])
      assert.deepEqual(shown.match(/^\+(Ada|Person)/gm), ['+Ada']);
    await assert.rejects(showChanges(work, bob.id, { author: 'Eve' }), /Use one of: Ada, Bob/);

    assert.equal(await land(ada.id), 'conflict');
    const settling = await turn(ada, { 'shared.txt': LINES.replace('a', 'Both') }, place);
    assert.equal(await land(ada.id), 'landed');
    assert.deepEqual(await pathsIn({ of: 'task', number: 1 }), ['landed.txt', 'shared.txt']);
    assert.match((await undo(work, settling)).conflicts[0]!.reason, /markers would come back/);
    await undo(work, landed);
    assert.deepEqual(await pathsIn({ of: 'request' }), ['shared.txt']);
    await undo(work, (await work.checkpoints.records.kept()).at(-1)!.turnId);
    assert.equal(read('shared.txt'), LINES.replace('a', 'Person'));
    await assert.rejects(undo(work, settling), /undone already/);
  });

  it("leaves the person's folder alone when an unlanded turn's worktree is gone", async () => {
    const { work, ada, write, read, turn } = await setUp();
    write('notes.txt', 'mine\n');
    const place = await work.worktrees.prepare(ada, new AbortController().signal);
    await turn(ada, { 'notes.txt': 'draft\n' }, place);
    const takenBack = await turn(ada, { 'notes.txt': 'mine\n' }, place);
    await work.worktrees.release();
    await assert.rejects(undo(work, takenBack), /never landed in your folder, and its worktree is gone/);
    assert.equal(read('notes.txt'), 'mine\n');
  });

  it('counts a turn as written when git fails or is absent, and says why', async () => {
    const { work, folder, notices, ada, bob, write, turn, pathsIn, writers } = await setUp();
    write('.git/refs/band', 'In the way of the refs.');
    const lost = await turn(ada, { 'a.txt': 'a\n' });
    assert.match(notices.join('\n'), /^What Ada just changed has no checkpoint, and cannot be undone\. ./);
    await assert.rejects(undo(work, lost), /git could not record/);

    fs.rmSync(join(folder, '.git'), { recursive: true });
    await turn(bob, { 'b.txt': 'b\n' });
    await turn(bob, { 'b.txt': 'B\n' });
    assert.deepEqual(await writers(), ['Ada', 'Bob', 'Bob']);
    assert.equal(notices.filter((text) => text.startsWith('Changes and undo are off. ')).length, 1);
    await assert.rejects(pathsIn({ of: 'request' }), /Changes and undo are off/);
  });

  it('prunes by age and by number, with the private objects that nothing needs', async () => {
    const { team, work, roomId, ada, write, turn, git, pathsOf, writers } = await setUp();
    const { database, paths } = team.services;
    const { checkpoints, files } = work;
    write('draft.txt', 'Only ever in a snapshot.\n');
    const stale = (await files.snapshot())!;
    write('draft.txt', 'In the baseline.\n');
    await files.openRequest();
    const [old, recent] = [await turn(ada, { 'draft.txt': '1\n' }), await turn(ada, { 'draft.txt': '2\n' })];
    await checkpoints.prune();

    const longAgo = new Date(Date.now() - 15 * DAY);
    await database
      .updateTable('checkpoints')
      .set({ at: longAgo.getTime() })
      .where('turn_id', '=', old)
      .execute();
    const objects = join(paths.snapshots, roomId);
    fs.writeFileSync(join(objects, 'swept'), '');
    for (const name of fs.readdirSync(objects, { recursive: true, encoding: 'utf8' }))
      fs.utimesSync(join(objects, name), longAgo, longAgo);
    fs.mkdirSync(join(paths.snapshots, 'deleted-room'));
    await tendCheckpoints(team);

    await assert.rejects(undo(work, old), /was pruned/);
    assert.deepEqual(git('for-each-ref', '--format=%(refname:lstrip=4)', 'refs/band').split('\n'), [
      `${recent}/after`,
      `${recent}/before`,
      '',
    ]);
    assert.deepEqual(await writers(), ['Ada', 'Ada']);
    assert.deepEqual(fs.readdirSync(paths.snapshots), [roomId]);
    await assert.rejects(files.workspace.compare(stale, stale), /gone/);
    assert.match(await showChanges(work, ada.id, {}), /-In the baseline/);
    assert.deepEqual(await pathsOf(recent), ['draft.txt']);

    const [kept] = await checkpoints.records.kept();
    for (let made = 0; made < 200; made++) await checkpoints.records.save({ ...kept!, turnId: randomUUID() });
    await checkpoints.prune();
    await assert.rejects(pathsOf(recent), /was pruned/);
    assert.equal((await checkpoints.records.kept()).length, 200);
  });
});
