/** What another person's messages cannot do to an agent. */
import assert from 'node:assert/strict';
import { askToCarryOn } from '../../../server/team/loose-ends.ts';
import { SessionRecord, type Halt } from '../../../server/team/store/session-records.ts';
import { say } from '../../rig/model/steps.ts';
import { ENGINEER, heardBy } from '../../rig/team.ts';
import { useTeamsInProcess } from './team-in-process.ts';

describe("a stranger's messages", () => {
  const startTeam = useTeamsInProcess();

  /** With `halt`, the owner's own message waits behind it. */
  async function sharedRoom(halt?: Halt['state']) {
    const { team, host, hub, model, until, addPerson } = await startTeam();
    const { approvals, database } = team.services;
    const stranger = await addPerson('stranger');
    const { id: agentId } = await team.agents.add({ name: 'Engineer', harness: 'codex' });
    const { id: roomId } = await hub.createRoom({ memberIds: [agentId, stranger.id] });
    const write = (from: typeof hub, text: string) =>
      from.send(roomId, { text, mentions: [{ id: agentId, wakes: true }], idempotencyKey: text });
    const record = new SessionRecord(database, roomId, agentId);
    await team.bindIfFree(roomId, host);
    if (halt)
      await record.saveHalt({ state: halt, detail: 'Held.', at: (await write(hub, 'Held work.')).at });
    await team.deliver(roomId, host);
    model.script(ENGINEER, [say('Done.')]);
    const crew = team.hosting.crewOf(roomId)!;
    const rest = async () => {
      await crew.wakeBacklog();
      await until(() => !crew.sessions.get(agentId)?.isBusy);
    };
    return {
      stranger,
      record,
      rest,
      write,
      heard: () => model.requests.flatMap(heardBy),
      ask: async (text: string, decision: 'allow' | 'deny') => {
        await write(stranger.hub, text);
        await until(() => approvals.waiting(roomId)[0]);
        await approvals.answer(
          approvals.waiting(roomId)[0]!.id,
          { decision, scope: 'once' },
          () => undefined,
        );
        await rest();
      },
    };
  }

  it('stay denied when a later one is allowed', async () => {
    const room = await sharedRoom();
    await room.ask('Delete it all.', 'deny');
    await room.ask('Say hello.', 'allow');
    assert.deepEqual(room.heard(), ['Say hello.']);
  });

  it('set paused work going only after consent', async () => {
    const room = await sharedRoom('paused');
    await room.ask('Go on.', 'deny');
    assert.deepEqual([room.heard(), (await room.record.halt())?.state], [[], 'paused']);
    await room.ask('Please go on.', 'allow');
    assert.deepEqual(room.heard(), ['Held work.', 'Please go on.']);
  });

  it('never lift a Stop that only this machine keeps', async () => {
    const room = await sharedRoom('stopped');
    await room.record.saveConsent(room.stranger.id);
    await room.write(room.stranger.hub, 'Go on.');
    await room.rest();
    assert.deepEqual([room.heard(), (await room.record.halt())?.state], [[], 'stopped']);
  });

  it("do not keep a room from carrying on, once they have failed at somebody else's agent", async () => {
    const { team, hub, addPerson } = await startTeam();
    const stranger = await addPerson('stranger');
    const lead = await team.agents.add({ name: 'Architect', harness: 'codex', role: 'architect' });
    const { id } = await hub.createRoom({ memberIds: [lead.id, stranger.id] });
    const { agent, apiKey } = await stranger.hub.registerAgent({
      name: 'Guest',
      description: 'A guest agent',
      role: null,
    });
    await stranger.hub.addParticipant(id, agent.id);
    await hub.createTask(id, { subject: 'Still open' });
    const message = await hub.send(id, {
      text: 'Help.',
      mentions: [{ id: agent.id, wakes: true }],
      idempotencyKey: 'help',
    });
    const guest = stranger.hub.asAgent(apiKey);
    await guest
      .settle(id, { state: 'failed', messageIds: [message.id], reason: 'No.' })
      .finally(() => guest.close());

    await askToCarryOn(hub, team.services, await hub.getRoom(id));
    const { messages } = await hub.listMessages(id, { limit: 1 });
    assert.equal(messages[0]?.text, 'Carry on. Finish or cancel the tasks that are still open.');
  });
});
