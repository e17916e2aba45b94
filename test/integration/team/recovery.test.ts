import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listApprovals, listRooms, resumeRoom } from '../../../server/protocol/index.ts';
import { fail, hold, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import {
  architect,
  ARCHITECT,
  engineer,
  ENGINEER,
  harnesses,
  heardBy,
  longCommand,
  openWindow,
  useTeams,
  watchRoom,
} from '../../rig/team.ts';
import { crashTools, sessionProcesses } from '../../rig/tool-processes.ts';

describe('when something goes wrong', () => {
  const createTeam = useTeams();

  for (const harness of harnesses) {
    it(`finishes after kill -9 of the server mid-turn, with nothing lost, doubled or left running (${harness})`, async () => {
      const band = await createTeam([architect, { ...engineer, harness, permission: 'full' }]);
      const command = longCommand(band);
      const note = roomTool('send_message', { content: 'Half done.', mentions: ['user'] });
      band.model.script(ARCHITECT, [say('@Engineer build it.'), say('It is built.')]);
      band.model.script(ENGINEER, [note, runCommand(command.text), note, runCommand('true'), say('Built.')]);
      const run = band.start(['run', 'Build it.', '--json']);
      const { id } = await run.waitForEvent('room');
      const commandPid = await command.started();
      await band.run(['send', id, '@Engineer and keep it small.']);
      assert.ok(sessionProcesses(band).includes(commandPid));
      await band.killServer();
      const lost = await run.finished;
      assert.equal(lost.code, 1);
      assert.match(lost.stderr, /band run --room/);

      const { rooms } = await (await band.connect()).request(listRooms, {});
      assert.deepEqual([rooms[0]?.state, rooms[0]?.cost.usd], ['interrupted', null]);
      assert.deepEqual(sessionProcesses(band), []);
      assert.equal((await band.run(['run', '--room', id])).code, 0);

      band.model.assertFinished();
      const repeat = band.model.requestsFrom(ENGINEER)[2]!;
      assert.deepEqual(heardBy(repeat).slice(-2), ['@Engineer build it.', '@Engineer and keep it small.']);
      assert.match(repeat.latestInput, /already sent[^]*to user: "Half done\."[^]*repeat="true"/);
      const { events } = await band.run(['log', id, '--json']);
      assert.deepEqual(
        events.map(({ text }) => text),
        [
          'Build it.',
          '@Engineer build it.',
          'Half done.',
          '@Engineer and keep it small.',
          'Built.',
          'It is built.',
        ],
      );
    });

    it(`keeps the messages of a turn that a model error failed, and retries them (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness }]);
      band.model.script(ENGINEER, [fail(400, 'The prompt is too odd')]);
      const failed = await band.run(['run', 'Go.', '--json']);
      assert.deepEqual([failed.code, failed.events.at(-1)?.status], [1, 'failed']);
      assert.match(failed.stderr, /Engineer failed.*too odd/);
      assert.equal(failed.events.filter(({ type }) => type === 'message').length, 1);

      band.model.script(ENGINEER, [say('Done.')]);
      assert.equal((await band.run(['run', '--room', failed.events[0]?.id])).code, 0);
      assert.equal(heardBy(band.model.requests.at(-1)!).at(-1), 'Go.');
    });

    it(`starts a crashed tool again, and gives up on the one message that crashes it three times (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness }]);
      const crash = () => {
        crashTools(band);
        return hold(say('Never sent.'));
      };
      const firstTry = hold(say('Never sent.'));
      band.model.script(ENGINEER, [firstTry, crash, crash, say('The other one is done.')]);
      const room = await (await openWindow(band)).start('Poison.');
      await firstTry.reached;
      await room.send('Harmless.');
      crashTools(band);

      assert.equal((await room.rest()).status, 'failed');
      band.model.assertFinished();
      assert.deepEqual(
        band.model.requests.map((request) => heardBy(request).at(-1)),
        ['Poison.', 'Harmless.', 'Poison.', 'Harmless.'],
      );
      assert.match(room.notices().join('\n'), /crashed 3 times on the same message/);
      await room.until(() => room.messages()[1]?.receipts[0]?.state === 'done');
      assert.equal(room.messages()[0]?.receipts[0]?.state, 'failed');
    });

    it(`says which tool is missing or signed out, and delivers the task once that is mended (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness }], { signedOut: [harness] });
      const signedOut = await band.run(['run', 'Go.', '--json']);
      assert.equal(signedOut.code, 1);
      assert.match(signedOut.stderr, /Engineer could not start\. (Claude Code|Codex).*sign/i);

      await band.run(['config', 'set', `codingAgents.${harness}.command`, join(band.root, 'nowhere')]);
      const missing = await band.run(['run', '--room', signedOut.events[0]?.id]);
      assert.equal(missing.code, 1);
      assert.match(missing.stderr, /nowhere/);
      assert.deepEqual([band.model.requests, sessionProcesses(band)], [[], []]);

      await band.run([
        'agent',
        'edit',
        'Engineer',
        '--harness',
        harnesses.find((other) => other !== harness)!,
      ]);
      band.model.script(ENGINEER, [say('Done.')]);
      assert.equal((await band.run(['run', 'Try again.', '--room', signedOut.events[0]?.id])).code, 0);
      assert.deepEqual(heardBy(band.model.requests[0]!), ['Go.', 'Try again.']);
    });

    it(`tells a session all again when its conversation cannot be resumed (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness }]);
      band.model.script(ENGINEER, [
        roomTool('create_task', { subject: 'Port the parser', assignee: 'Engineer' }),
        say('Begun.'),
        say('Going on.'),
      ]);
      const { events } = await band.run(['run', 'Port it to Rust.', '--json']);
      rmSync(join(band.home, '.claude', 'projects'), { recursive: true, force: true });
      rmSync(join(band.home, '.codex', 'sessions'), { recursive: true, force: true });
      await band.run(['run', 'Go on.', '--room', events[0]?.id]);

      band.model.assertFinished();
      assert.match(
        band.model.requests.at(-1)!.latestInput,
        /could not be resumed[^]*Port it to Rust[^]*your role is Engineer[^]*#1 \[pending, Engineer\]/,
      );
    });
  }

  it('pauses at a usage limit, and goes on with Continue', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [
      fail(429, 'The usage limit has been reached', { type: 'usage_limit_reached' }),
      say('Done.'),
    ]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    assert.equal((await room.rest()).status, 'paused');
    assert.equal(band.model.requests.length, 1);
    await window.client.request(resumeRoom, { roomId: room.id });
    assert.equal((await room.rest()).status, 'finished');
    assert.equal(room.lines().at(-1), 'Engineer → user: Done.');
  });

  it('withdraws an approval whose tool, or whose server, was killed', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [runCommand('touch a'), runCommand('touch b')]);
    const room = await (await openWindow(band)).start('Go.');
    await room.approval('Run touch a');
    crashTools(band);
    await room.approval('Run touch b');
    await band.killServer();

    const client = await band.connect();
    const { view } = await watchRoom(client, room.id);
    assert.deepEqual(
      view.entries.flatMap((entry) => (entry.type === 'approval' ? entry.approval.ending?.type : [])),
      ['withdrawn', 'withdrawn'],
    );
    assert.deepEqual(await client.request(listApprovals, {}), { approvals: [] });
  });

  it("says so when the room's folder is gone", async () => {
    const band = await createTeam([engineer]);
    const window = await openWindow(band);
    renameSync(band.project.path, `${band.project.path}-moved`);
    const { status, detail } = await (await window.start('Go.')).rest();
    assert.equal(status, 'failed');
    assert.match(detail!, /folder .* is gone/);
  });

  it("does not take a retried turn's answer for a copy of the answer before it", async () => {
    const band = await createTeam([engineer]);
    const first = hold(say('Done.'));
    band.model.script(ENGINEER, [first, fail(400, 'Too odd'), say('Done.')]);
    const window = await openWindow(band);
    const room = await window.start('One.');
    await first.reached;
    await room.send('Two.');
    first.release();
    assert.equal((await room.rest()).status, 'failed');
    await window.client.request(resumeRoom, { roomId: room.id });
    await room.rest();
    assert.deepEqual(room.lines().slice(2), ['Engineer → user: Done.', 'Engineer → user: Done.']);
  });

  it('stores a send once when the messages of its crashed turn come again one at a time', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    const [firstTry, secondTry] = [hold(say('Never sent.')), hold(say('Never sent.'))];
    const note = roomTool('send_message', { content: 'Two is begun.', mentions: ['user'] });
    band.model.script(ENGINEER, [
      firstTry,
      note,
      secondTry,
      say('Done.'),
      note,
      runCommand('true'),
      say('Done.'),
    ]);
    band.model.script(ENGINEER, [say('Done.')]);
    const room = await (await openWindow(band)).start('One.');
    await firstTry.reached;
    await room.send('Two.');
    await room.send('Three.');
    crashTools(band);
    await secondTry.reached;
    crashTools(band);

    assert.equal((await room.rest()).status, 'finished');
    assert.deepEqual(
      room.messages().map(({ text }) => text),
      ['One.', 'Two.', 'Three.', 'Two is begun.', 'Done.', 'Done.', 'Done.'],
    );
    assert.match(band.model.requests[4]!.latestInput, /already sent[^]*Two is begun/);
  });

  it('delivers more than one batch of messages that a killed server left in a turn', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    const command = longCommand(band);
    band.model.script(ENGINEER, [runCommand(command.text)]);
    const room = await (await openWindow(band)).start('Go.');
    await command.started();
    for (let number = 0; number < 52; number++) await room.send(`Note ${number}.`);
    await room.until(() => room.messages().at(52)?.receipts[0]?.state === 'in-turn');
    await band.killServer();

    band.model.respond(ENGINEER, () => say('Seen.'));
    assert.equal((await band.run(['run', '--room', room.id])).code, 0);
    assert.equal(heardBy(band.model.requests.at(-1)!).at(-1), 'Note 51.');
  });

  it('pauses at maxTurns, even when Continue was pressed during the turn', async () => {
    const band = await createTeam([architect]);
    await band.run(['config', 'set', 'codingAgents.claude-code.maxTurns', '2']);
    const second = hold(roomTool('list_tasks'));
    band.model.script(ARCHITECT, [roomTool('list_tasks'), second, say('Done.')]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    await second.reached;
    await window.client.request(resumeRoom, { roomId: room.id });
    second.release();
    assert.equal((await room.rest()).status, 'paused');
    await window.client.request(resumeRoom, { roomId: room.id });
    assert.equal((await room.rest()).status, 'finished');
  });

  it("does not fail a later run for a teammate's earlier failure", async () => {
    const band = await createTeam([architect, engineer]);
    band.model.script(ENGINEER, [fail(400, 'Too odd')]);
    band.model.script(ARCHITECT, [say('Four.')]);
    const { code, events } = await band.run(['run', '@Engineer go.', '--json']);
    assert.equal(code, 1);
    assert.equal((await band.run(['run', 'What is 2 + 2?', '--room', events[0]?.id])).code, 0);
  });
});
