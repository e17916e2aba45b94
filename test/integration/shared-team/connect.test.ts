/** One person's agent, moved between two machines. */
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { addAgent, ensureTeam, listAgents, resumeRoom } from '../../../server/protocol/index.ts';
import { hold, say } from '../../rig/model/steps.ts';
import { ENGINEER, engineer, heardBy, openWindow } from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';
import { ok, useSharedTeams } from './machines.ts';

describe('Connect', () => {
  const startTeams = useSharedTeams();

  it('moves an agent in mid-turn and back, and nothing else takes it', async () => {
    const { hub, machineOf } = await startTeams();
    const account = await hub.addUser('owner');
    const [desk, laptop] = await Promise.all([machineOf(account), machineOf(account)]);
    const window = await openWindow(desk);
    const { id } = await window.client.request(addAgent, engineer);
    const cutOff = hold(say('Never said.'));
    desk.model.script(ENGINEER, [cutOff, say('Back at the desk.')]);
    laptop.model.script(ENGINEER, [say('Done on the laptop.')]);
    const room = await window.start('Make it.');
    await cutOff.reached;

    const add = await laptop.run(['agent', 'add', 'engineer', '--harness', 'codex']);
    assert.equal(add.code, 2);
    assert.match(add.stderr, /band agent connect Engineer/);
    const { agents } = await (await laptop.connect()).request(ensureTeam, {});
    assert.deepEqual(
      agents.map(({ name }) => name),
      ['Architect', 'Engineer2'],
    );
    assert.notDeepEqual(sessionProcesses(desk), []);

    await ok(laptop, 'agent', 'connect', 'Engineer', '--harness', 'codex');
    await room.until(() => room.notices().some((text) => text.startsWith('Engineer has moved')));
    assert.deepEqual(sessionProcesses(desk), []);
    assert.match((await ok(desk, 'agent', 'list')).stdout, /moved to another machine/);
    await window.client.request(resumeRoom, { roomId: room.id });
    assert.match((await ok(laptop, 'run', '--room', room.id)).stdout, /Done on the laptop\./);
    assert.deepEqual(heardBy(laptop.model.requests[0]!), ['Make it.']);
    assert.equal(desk.model.requests.length, 1);

    // The laptop is off during the way back, and learns of it only when it is asked to remove the agent.
    await ok(laptop, 'server', 'stop');
    await room.send('Again.');
    const gone = await room.rest();
    assert.deepEqual([gone.status, /is not connected/.test(gone.detail!)], ['waiting', true]);
    await ok(desk, 'agent', 'connect', 'Engineer');
    assert.match((await ok(laptop, 'agent', 'remove', 'Engineer')).stdout, /It stays on the hub/);
    const [back] = (await window.client.request(listAgents, {})).agents;
    assert.deepEqual([back?.id, back?.harness, back?.moved], [id, 'codex', undefined]);
    await room.until(() => room.lines().at(-1) === 'Engineer → owner: Back at the desk.');
  });

  it("says so when a team file's member has moved, and brings it back", async () => {
    const { hub, machineOf } = await startTeams();
    const account = await hub.addUser('owner');
    const band = await machineOf(account);
    mkdirSync(join(band.project.path, '.band'));
    writeFileSync(
      join(band.project.path, '.band', 'team.yaml'),
      'version: 1\nmembers:\n  - name: Engineer\n    role: engineer\n    harness: codex\n',
    );
    const window = await openWindow(band);
    const [member] = (await window.client.request(ensureTeam, {})).agents;
    const elsewhere = connectPerson(hub.url, account.apiKey);
    await elsewhere.issueAgentKey(member!.id).finally(() => elsewhere.close());
    assert.match((await ok(band, 'agent', 'list')).stdout, /moved to another machine/);

    band.model.script(ENGINEER, [say('Back.')]);
    const room = await window.start('Make it.');
    assert.match(room.notices().join('\n'), /band agent connect Engineer/);
    await ok(band, 'agent', 'connect', 'Engineer');
    await room.until(() => room.lines().includes('Engineer → owner: Back.'));
  });
});
