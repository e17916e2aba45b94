/** `band run` while its shared hub goes away and comes back. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { hold, say } from '../../rig/model/steps.ts';
import { ENGINEER } from '../../rig/team.ts';
import { ok, useSharedTeams } from './machines.ts';

describe('a run whose hub restarts', () => {
  const startTeams = useSharedTeams();

  it('says that the hub is offline, and finishes with its one reply', async () => {
    const { hub, machineOf } = await startTeams();
    const band = await machineOf(await hub.addUser('owner'));
    await ok(band, 'agent', 'add', 'Engineer', '--harness', 'codex');
    const reply = hold(say('Done.'));
    band.model.script(ENGINEER, [reply]);
    const run = band.start(['run', 'Make it.', '--json']);
    await Promise.all([reply.reached, run.waitForEvent('message')]);

    await hub.replicas[0]!.kill();
    reply.release();
    while (!run.stderr.includes('The hub is offline')) await once(run.child.stderr, 'data');
    await hub.replicas[0]!.restart();

    const { code, events, stderr } = await run.finished;
    assert.equal(code, 0, stderr);
    assert.deepEqual(
      events.flatMap(({ type, text }) => (type === 'message' ? text : [])),
      ['Make it.', 'Done.'],
    );
    assert.equal(band.model.requests.length, 1);
  });
});
