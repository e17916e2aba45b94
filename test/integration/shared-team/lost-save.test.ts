/** The hub saves an agent, and its answer never arrives. */
import assert from 'node:assert/strict';
import { addAgent, listUnconnectedAgents } from '../../../server/protocol/index.ts';
import { startFaultyNetwork } from '../../rig/faulty-network.ts';
import { engineer } from '../../rig/team.ts';
import { ok, useSharedTeams } from './machines.ts';

describe('a save whose answer is lost', () => {
  const startTeams = useSharedTeams();

  it('is called unconfirmed, is not repeated, and leaves an agent that can be connected', async () => {
    const { hub, machineOf } = await startTeams();
    const network = await startFaultyNetwork(hub.url);
    try {
      const band = await machineOf(await hub.addUser('owner'), network.url);
      const client = await band.connect();
      network.failNext(/^POST \S+\/agents\/register/, 'cut-after', 'cut-after');

      await assert.rejects(client.request(addAgent, engineer), { reason: 'unconfirmed' });
      const add = await band.run(['agent', 'add', 'Second', '--harness', 'codex']);
      assert.equal(add.code, 1);
      assert.match(add.stderr, /may have saved the agent.*band agent list/);

      const { agents } = await client.request(listUnconnectedAgents, {});
      assert.deepEqual(agents.map(({ name }) => name).toSorted(), ['Engineer', 'Second']);
      assert.match((await ok(band, 'agent', 'list')).stdout, /Second is not connected/);
      await ok(band, 'agent', 'connect', 'Second', '--harness', 'codex');
    } finally {
      network.close();
    }
  });
});
