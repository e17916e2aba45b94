/** Stop and Play through the hub's routes, followed by a machine that runs a real coding tool. */
import assert from 'node:assert/strict';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { addAgent, stopSession, type RoomView } from '../../../server/protocol/index.ts';
import { hold, runCommand, say } from '../../rig/model/steps.ts';
import { ENGINEER, engineer, heardBy, openWindow } from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';
import { ok, useSharedTeams } from './machines.ts';

const agentIn = ({ room }: RoomView) => room.participants[1]!;

describe('remote Stop and Play', () => {
  const startTeams = useSharedTeams();

  it('pauses a turn that waits for approval, goes on at Play, and interrupts', async () => {
    const { hub, machineOf, post } = await startTeams();
    const account = await hub.addUser('owner');
    const band = await machineOf(account);
    const window = await openWindow(band);
    const agent = await window.client.request(addAgent, engineer);
    const endless = hold(say('Never said.'));
    band.model.script(ENGINEER, [runCommand('touch made'), say('Done.'), endless]);
    const room = await window.start('Make it.');
    const route = `/api/team/v1/chats/${room.id}/agents/${agent.id}`;
    await room.until(({ approvals }) => approvals[0]);

    await post(account, `${route}/stop`);
    await room.until(() => room.notices().some((text) => text.startsWith('You stopped Engineer')));
    assert.deepEqual(room.view.approvals, []);
    assert.deepEqual(sessionProcesses(band), []);
    await room.send('And this.');
    assert.equal((await room.rest()).status, 'stopped');
    assert.equal(band.model.requests.length, 1);

    await post(account, `${route}/play`);
    await room.until(() => room.lines().includes('Engineer → owner: Done.'));
    assert.deepEqual(heardBy(band.model.requests[1]!).slice(-2), ['Make it.', 'And this.']);

    await room.send('Think for ever.');
    await endless.reached;
    const person = connectPerson(hub.url, account.apiKey);
    const [execution] = await person.listExecutions(agent.id).finally(() => person.close());
    await post(account, `/api/v1/me/agents/${agent.id}/executions/${execution!.id}/interrupt`);
    await room.until(() =>
      room.notices().includes('Engineer was interrupted, and waits for its next message.'),
    );
    assert.equal((await room.rest()).status, 'finished');
  });

  it('keeps a Stop that was made offline, and a message from this machine lifts it', async () => {
    const { hub, machineOf } = await startTeams();
    const band = await machineOf(await hub.addUser('owner'));
    const window = await openWindow(band);
    await window.client.request(addAgent, engineer);
    const cutOff = hold(say('Never said.'));
    band.model.script(ENGINEER, [cutOff, say('Done.')]);
    const room = await window.start('Make it.');
    await cutOff.reached;

    await hub.replicas[0]!.kill();
    const stopped = await window.client.request(stopSession, { roomId: room.id, agent: 'Engineer' });
    assert.equal(stopped.participants[1]?.session?.state, 'stopped');
    assert.deepEqual(sessionProcesses(band), []);
    const send = await band.run(['send', room.id, 'Lost?']);
    assert.equal(send.code, 1);
    assert.match(send.stderr, /The hub is offline/);

    await hub.replicas[0]!.restart();
    await room.until((view) => agentIn(view).stopped?.by === 'owner');
    assert.equal((await room.rest()).status, 'stopped');
    assert.equal(band.model.requests.length, 1);
    assert.match((await ok(band, 'people', room.id)).stdout, /Engineer +engineer +you +stopped by owner/);

    await room.send('Go on.');
    assert.equal((await room.rest()).status, 'finished');
    assert.deepEqual(room.lines(), [
      'owner → Engineer: Make it.',
      'owner → Engineer: Go on.',
      'Engineer → owner: Done.',
    ]);
    await room.until((view) => !agentIn(view).stopped);

    await hub.replicas[0]!.kill();
    await ok(band, 'logout');
    assert.deepEqual(sessionProcesses(band), []);
  });
});
