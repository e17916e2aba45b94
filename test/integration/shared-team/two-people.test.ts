/** Two people, each with a machine and a real coding tool, in one room. */
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addAgent,
  addParticipant,
  answerApproval,
  listRooms,
  searchMessages,
} from '../../../server/protocol/index.ts';
import { hold, roomTool, say, writeFile } from '../../rig/model/steps.ts';
import { requirePostgres } from '../../rig/postgres.ts';
import { ARCHITECT, ENGINEER, engineer, heardBy, openWindow, watchRoom } from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';
import { ok, useSharedTeams } from './machines.ts';

describe('two people on a shared hub', () => {
  const startTeams = useSharedTeams();

  describe('on PostgreSQL', () => {
    before(function () {
      requirePostgres(this);
    });

    it('finish a task in one room, through two replicas of which one is killed', async () => {
      const { hub, machineOf } = await startTeams({ replicas: 2 });
      const accounts = await Promise.all([hub.addUser('owner'), hub.addUser('teammate')]);
      const [owner, teammate] = await Promise.all([machineOf(accounts[0]), machineOf(accounts[1])]);
      await Promise.all([
        ok(owner, 'agent', 'add', 'Architect', '--harness', 'claude-code', '--role', 'architect'),
        ok(teammate, 'agent', 'add', 'Engineer', '--harness', 'codex', '--permission', 'edit'),
      ]);
      const planning = hold(roomTool('create_task', { subject: 'Write the greeting', assignee: 'Engineer' }));
      const reporting = hold(say('greeting.txt is written.'));
      owner.model.script(ARCHITECT, [
        planning,
        say('@Engineer task #1: write greeting.txt.'),
        roomTool('update_task', { number: 1, status: 'completed' }),
        say('The greeting is there.'),
      ]);
      teammate.model.script(ENGINEER, [writeFile('greeting.txt', 'Hello.\n'), reporting]);

      const run = owner.start(['run', 'Add a greeting.', '--json', '--approve', 'ask']);
      const { id } = await run.waitForEvent('room');
      await ok(owner, 'invite', id, 'teammate');
      await ok(teammate, 'join', id, 'Engineer');
      const theirs = await watchRoom(await teammate.connect(), id);
      planning.release();

      const consent = await theirs.approval('Take turns from owner in this room');
      assert.deepEqual(teammate.model.requests, []);
      await ok(teammate, 'approve', consent.id);
      await reporting.reached;
      await hub.replicas[0]!.kill();
      reporting.release();
      const back = await run.waitForEvent('approval');
      await ok(owner, 'approve', back.id);

      const { code, events, stderr } = await run.finished;
      assert.equal(code, 0, stderr);
      assert.equal(events.at(-1)?.status, 'finished');
      const lines = [
        'owner → Architect: Add a greeting.',
        'Architect → Engineer: @Engineer task #1: write greeting.txt.',
        'Engineer → Architect: greeting.txt is written.',
        'Architect → owner: The greeting is there.',
      ];
      const printed = events.filter(({ type }) => type === 'message');
      assert.deepEqual(
        printed.map(({ from, mentions, text }) => `${from} → ${mentions}: ${text}`),
        lines,
      );
      await theirs.until(() => theirs.lines().length >= lines.length);
      assert.deepEqual(theirs.lines(), lines);
      assert.equal(teammate.model.requests.length, 2);
      assert.equal(readFileSync(join(teammate.project.path, 'greeting.txt'), 'utf8'), 'Hello.\n');
      assert.ok(!existsSync(join(owner.project.path, 'greeting.txt')));
    });
  });

  it('tell namesakes apart, report withheld consent, and end the sessions of one who is removed', async () => {
    const { hub, machineOf } = await startTeams();
    const accounts = await Promise.all([hub.addUser('owner'), hub.addUser('teammate')]);
    const [owner, teammate] = await Promise.all([machineOf(accounts[0]), machineOf(accounts[1])]);
    const [here, there] = await Promise.all([openWindow(owner), openWindow(teammate)]);
    await here.client.request(addAgent, engineer);
    await there.client.request(addAgent, engineer);
    owner.model.script(ENGINEER, [say('Ready.')]);
    const room = await here.start('Get ready.');
    await room.rest();
    await ok(owner, 'invite', room.id, 'teammate');

    const folder = teammate.project.path;
    const { rooms } = await there.client.request(listRooms, { folder });
    assert.deepEqual(
      rooms.map((one) => [one.id, one.folder]),
      [[room.id, null]],
    );
    assert.equal((await there.client.request(searchMessages, { query: 'get ready', folder })).hits.length, 1);
    const joined = await there.client.request(addParticipant, { roomId: room.id, agent: 'Engineer' });
    assert.equal(joined.folder, folder);
    assert.deepEqual(
      joined.participants.map(({ name }) => name),
      ['owner', 'owner/Engineer', 'teammate', 'teammate/Engineer'],
    );
    const theirs = await watchRoom(there.client, room.id);

    await room.send('@teammate/Engineer look at this.');
    const ending = room.rest();
    const consent = await theirs.approval('Take turns from owner in this room');
    await room.until(({ room }) => room.participants[3]?.remote?.state === 'needs-approval');
    assert.equal(room.view.room.state, 'working');
    await there.client.request(answerApproval, { approvalId: consent.id, answer: { decision: 'deny' } });
    const { status, detail } = await ending;
    assert.equal(status, 'failed');
    assert.match(detail!, /^A message to teammate\/Engineer failed\. .*\n.*owner did not agree/);

    teammate.model.script(ENGINEER, [say('Here.')]);
    await theirs.send('@Engineer are you there?');
    await theirs.rest();
    assert.deepEqual(theirs.lines().slice(-2), [
      'teammate → teammate/Engineer: @Engineer are you there?',
      'teammate/Engineer → teammate: Here.',
    ]);
    const [request] = teammate.model.requests;
    assert.deepEqual(heardBy(request!), ['@Engineer are you there?']);
    assert.match(
      request!.latestInput,
      /Your name is teammate\/Engineer[^]*- owner\/Engineer \(.*belongs to owner/,
    );

    await ok(owner, 'agent', 'stop', room.id, 'teammate/Engineer');
    await theirs.until(() => theirs.notices().some((text) => text.startsWith('owner stopped Engineer')));
    assert.deepEqual(sessionProcesses(teammate), []);
    assert.match((await ok(teammate, 'join', room.id, 'Engineer')).stderr, /teammate\/Engineer is stopped/);
    await ok(owner, 'agent', 'play', room.id, 'teammate/Engineer');
    await theirs.until(({ room }) => room.participants[3]?.session?.state === 'idle');
    const refused = await teammate.run(['agent', 'stop', room.id, 'owner/Engineer']);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, /Only its owner/);

    const processes = sessionProcesses(teammate);
    assert.notDeepEqual(processes, []);
    await ok(owner, 'remove', room.id, 'teammate');
    await Promise.all(processes.map(untilGone));
    assert.deepEqual((await there.client.request(listRooms, {})).rooms, []);
  });
});
