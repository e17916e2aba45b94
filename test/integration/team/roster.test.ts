import assert from 'node:assert/strict';
import {
  addParticipant,
  interruptSession,
  removeParticipant,
  startSession,
  stopSession,
} from '../../../server/protocol/index.ts';
import { hold, runCommand, say } from '../../rig/model/steps.ts';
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
} from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';

describe("a room's roster", () => {
  const createTeam = useTeams();
  const stateOf = (room, name) => room.participants.find((one) => one.name === name)?.session.state;

  for (const harness of harnesses) {
    it(`interrupts a turn and its command, and keeps the tool warm (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness, permission: 'full' }]);
      const command = longCommand(band);
      band.model.script(ENGINEER, [runCommand(command.text), say('The other thing is done.')]);
      const window = await openWindow(band);
      const room = await window.start('Go.');
      const commandPid = await command.started();
      const [toolPid] = sessionProcesses(band);
      await window.client.request(interruptSession, { roomId: room.id, agent: 'Engineer' });
      assert.equal((await room.rest()).status, 'finished');
      await room.send('Do the other thing.');
      await room.rest();

      // Claude Code gives a command that ignores SIGTERM a moment before it kills it.
      await untilGone(commandPid);
      assert.equal(heardBy(band.model.requests[1]!).at(-1), 'Do the other thing.');
      assert.doesNotMatch(band.model.requests[1]!.latestInput, /repeat="true"/);
      assert.deepEqual(
        [toolPid, commandPid].map((pid) => sessionProcesses(band).includes(pid!)),
        [true, false],
      );
    });
  }

  it('keeps a stopped agent stopped when a teammate writes to it, until Start', async () => {
    const band = await createTeam([architect, engineer]);
    const assigning = hold(say('@Engineer build it.'));
    band.model.script(ARCHITECT, [assigning, say('Built.')]);
    band.model.script(ENGINEER, [say('Done.')]);
    const { client, start } = await openWindow(band);
    const room = await start('Go.');
    const target = { roomId: room.id, agent: 'engineer' };
    await client.request(startSession, target);
    await room.until((view) => stateOf(view.room, 'Engineer') === 'idle');
    assert.equal(stateOf(await client.request(stopSession, target), 'Engineer'), 'stopped');
    assigning.release();

    assert.match((await room.rest()).detail!, /Engineer is stopped/);
    assert.deepEqual(band.model.requestsFrom(ENGINEER), []);
    await client.request(startSession, target);
    assert.equal((await room.rest()).status, 'finished');
    band.model.assertFinished();
  });

  it('adds an agent without waking it, and removes one in mid-turn', async () => {
    const band = await createTeam([architect, engineer]);
    const thinking = hold(say('Never sent.'));
    band.model.script(ENGINEER, [thinking]);
    const { client, start } = await openWindow(band);
    const room = await start('@Engineer go.');
    await thinking.reached;
    await assert.rejects(client.request(startSession, { roomId: room.id, agent: 'Architect' }), {
      reason: 'not-found',
    });
    await client.request(addParticipant, { roomId: room.id, agent: 'Architect' });
    const after = await client.request(removeParticipant, { roomId: room.id, agent: 'Engineer' });

    assert.deepEqual(
      after.participants.map(({ name }) => name),
      ['user', 'Architect'],
    );
    assert.equal((await room.rest()).status, 'failed');
    assert.deepEqual(sessionProcesses(band), []);
    band.model.assertFinished();
  });

  it('connects an agent whose profile was kept, in the rooms that it was in', async () => {
    const band = await createTeam([architect]);
    band.model.respond(ARCHITECT, () => say('Here.'));
    const { events } = await band.run(['run', 'Go.', '--json']);
    assert.equal((await band.run(['agent', 'connect', 'Architect', '--harness', 'codex'])).code, 2);
    await band.run(['agent', 'remove', 'Architect', '--keep-profile']);
    const [connected] = (await band.run(['agent', 'connect', 'architect', '--harness', 'codex', '--json']))
      .events;

    assert.deepEqual(
      [connected?.name, connected?.role, connected?.permission],
      ['Architect', 'architect', 'read-only'],
    );
    assert.equal((await band.run(['run', 'Again.', '--room', events[0]?.id])).code, 0);
    assert.equal(band.model.requests.at(-1)?.protocol, 'openai');
  });
});
