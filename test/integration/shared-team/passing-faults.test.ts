/** Faults that pass: a sign-in that fails, a hub that lacks a room, and a hub on the wrong database. */
import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { HubError } from '../../../server/hub/client/hub.ts';
import {
  addAgent,
  agentsChanged,
  getAccount,
  listAgents,
  watchServer,
} from '../../../server/protocol/index.ts';
import { Roster } from '../../../server/team/roster.ts';
import { hold, say } from '../../rig/model/steps.ts';
import { ENGINEER, engineer } from '../../rig/team.ts';
import { connectEditor, signInAs, useParts } from '../account/fixture.ts';
import { ok, useSharedTeams } from './machines.ts';
import { useTeamsInProcess } from './team-in-process.ts';

describe('a fault that passes', () => {
  const startTeam = useTeamsInProcess();
  const startTeams = useSharedTeams();
  const parts = useParts();

  async function boundRoom() {
    const started = await startTeam();
    const { id: agentId } = await started.team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id: roomId } = await started.hub.createRoom({ memberIds: [agentId] });
    await started.team.bindIfFree(roomId, started.host);
    await started.team.deliver(roomId, started.host);
    await started.sweep();
    const write = (text: string) =>
      started.hub.send(roomId, { text, mentions: [{ id: agentId, wakes: true }], idempotencyKey: text });
    return { ...started, agentId, roomId, write };
  }

  for (const fault of [
    new HubError(401, 'session_ended', 'The sign-in has expired.'),
    new HubError(0, 'provider_unreachable', 'The provider is away.'),
  ]) {
    it(`lets an agent work on, and be stopped from elsewhere and here, with ${fault.code}`, async () => {
      const { team, hub, model, signIn, notices, until, agentId, roomId, write } = await boundRoom();
      const endless = hold(say('Never said.'));
      model.script(ENGINEER, [say('Done.'), endless]);
      const { sessions } = team.hosting.crewOf(roomId)!;
      signIn.fault = fault;
      await write('First.');
      await until(() => model.requests.length > 0 && !sessions.get(agentId)?.isBusy);
      await write('Second.');
      await endless.reached;

      await hub.stopAgent(roomId, agentId);
      await until(() => notices.some((text) => text.startsWith('You stopped Engineer from elsewhere')));
      assert.equal(sessions.size, 0);
      assert.deepEqual(
        notices.filter((text) => text.includes('fault')),
        [],
      );
      await new Roster(team).stop(roomId, 'Engineer');
    });
  }

  it('ends the hosting of a room that the hub lacks, and forgets the room only after 30 days', async () => {
    const { team, hub, sweep, roomId } = await boundRoom();
    await hub.deleteRoom(roomId);
    await sweep();
    await sweep();
    assert.deepEqual([team.hosting.crewOf(roomId), await team.records.ids()], [undefined, [roomId]]);

    await team.records.noteFound(roomId);
    await team.records.noteMissing(roomId, Date.now() - 31 * 86_400_000);
    await sweep();
    assert.deepEqual(await team.records.ids(), []);
  });

  it('answers while the hub is away, and loses no key while it runs on the wrong database', async () => {
    const { hub, machineOf } = await startTeams();
    const [replica, data] = [hub.replicas[0]!, join(hub.home, 'data')];
    const band = await machineOf(await hub.addUser('owner'));
    await (await band.connect()).request(addAgent, engineer);

    await replica.kill();
    await ok(band, 'server', 'stop');
    assert.match((await ok(band, 'agent', 'list')).stdout, /Engineer/);
    assert.match((await band.run(['run', 'Make it.'])).stderr, /Cannot reach the hub/);

    await ok(band, 'server', 'stop');
    renameSync(data, `${data}-right`);
    await replica.restart();
    const client = await band.connect();
    assert.match((await band.run(['run', 'Make it.'])).stderr, /Sign in again/);
    assert.equal((await client.request(listAgents, {})).agents[0]?.moved, true);

    await replica.kill();
    rmSync(data, { recursive: true });
    renameSync(`${data}-right`, data);
    const isBack = new Promise((resolve) =>
      client.on(agentsChanged, ({ agents }) => agents[0]?.moved ?? resolve(undefined)),
    );
    await client.request(watchServer, {});
    await replica.restart();
    await client.request(getAccount, {});
    await isBack;
    assert.equal((await client.request(listAgents, {})).agents[0]?.moved, undefined);
  });

  it('is told as such when a hub that lost its database takes the sign-in for a new person', async () => {
    const provider = await parts.provider();
    const [hub, band] = await Promise.all([parts.hub({ provider }), parts.band()]);
    const editor = await connectEditor(band);
    await signInAs('owner', editor.client, hub.url, provider);
    await hub.replicas[0]!.kill();
    rmSync(join(hub.home, 'data'), { recursive: true });
    await hub.replicas[0]!.restart();
    await editor.client.request(getAccount, {});
    const { detail } = await editor.until(({ state }) => state === 'expired');
    assert.match(detail!, /no longer knows the account/);
  });
});
