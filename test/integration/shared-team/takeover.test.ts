/** A takeover, in which the test decides what happens between the two samples. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { useTeamsInProcess } from './team-in-process.ts';

describe('taking over an agent that was played', () => {
  const startTeam = useTeamsInProcess();

  /** A hosted room in which the Architect listens, and the Engineer has been stopped from the start. */
  async function stoppedEngineer({ remote = false, hosted = true } = {}) {
    const between = { count: 0, act: (): Promise<unknown> => Promise.resolve() };
    const betweenSamples = async () => {
      between.count++;
      await between.act();
    };
    const { team, host, hub, notices, sweep, connectElsewhere } = await startTeam({ remote, betweenSamples });
    const architect = await team.agents.add({ name: 'Architect', harness: 'codex' });
    const { id: agentId } = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id: roomId } = await hub.createRoom({ memberIds: [architect.id, agentId] });
    await hub.stopAgent(roomId, agentId);
    await team.bindIfFree(roomId, host);
    if (hosted) await team.deliver(roomId, host);
    await sweep();
    return {
      team,
      between,
      notices,
      sweep,
      stop: () => hub.stopAgent(roomId, agentId),
      play: () => hub.playAgent(roomId, agentId).then(sweep),
      isSeated: () => team.hosting.crewOf(roomId)?.sessions.has(agentId) ?? false,
      connectElsewhere: () => connectElsewhere(agentId),
    };
  }

  it('starts it after two disconnected samples, and gives way to a copy of the home for good', async () => {
    const room = await stoppedEngineer();
    assert.ok(!room.isSeated());
    await room.play();
    assert.deepEqual([room.between.count, room.isSeated()], [1, true]);
    assert.ok(room.notices.includes('Engineer was played from elsewhere.'));

    await Promise.all([once(room.team.events, 'moved'), room.connectElsewhere()]);
    await room.sweep();
    assert.ok(!room.isSeated());
    assert.deepEqual(
      room.team.agents.list().map(({ name }) => name),
      ['Architect'],
    );
  });

  it('refuses when another machine connects between the samples, and does not try again', async () => {
    const room = await stoppedEngineer();
    room.between.act = () => room.connectElsewhere();
    await room.play();
    assert.match(room.notices.at(-1)!, /not started here: it connected from another machine meanwhile/);
    await room.sweep();
    assert.deepEqual([room.between.count, room.isSeated()], [1, false]);
    assert.ok(!room.team.agents.connections.isWatching(room.team.agents.require('Engineer').id));
  });

  it('gives way to a Stop between the samples', async () => {
    const room = await stoppedEngineer();
    room.between.act = () => room.stop();
    await room.play();
    assert.deepEqual([room.between.count, room.isSeated()], [1, false]);
  });

  for (const [setUp, reason] of [
    [{ remote: true }, /the window is a remote one/],
    [{ hosted: false }, /no window here is running agents in this room/],
  ] as const) {
    it(`refuses with ${JSON.stringify(setUp)}`, async () => {
      const room = await stoppedEngineer(setUp);
      await room.play();
      assert.match(room.notices.at(-1)!, reason);
      assert.deepEqual([room.between.count, room.isSeated()], [0, false]);
    });
  }
});
