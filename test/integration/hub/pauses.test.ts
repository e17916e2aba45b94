/** The two hop counts, what resets each, and what a pause holds back. */
import assert from 'node:assert/strict';
import type { Progress } from '../../../server/hub/client/model.ts';
import { to, useHub } from './fixture.ts';

const usedTools: Progress = { usedTools: true, changedFiles: false };
const changedFiles: Progress = { usedTools: false, changedFiles: true };

describe('hub: pauses', () => {
  const f = useHub();
  let taskNumber = 0;
  const pause = async () => (await f.owner.hub.getRoom(f.roomId)).pause;
  const hop = (progress?: Progress) => f.architect.hub.send(f.roomId, to(f.engineer, 'Thanks.'), progress);
  const editTask = (change: object) => f.engineer.hub.updateTask(f.roomId, taskNumber, change);
  const report = (progress: Progress) =>
    f.engineer.hub.settle(f.roomId, { state: 'done', messageIds: [], progress });

  async function hopsUntilPause(progress?: Progress): Promise<number> {
    let hops = 0;
    for (; !(await pause()) && hops < 50; hops++) await hop(progress);
    return hops;
  }

  it('pauses after 8 idle hops, or after 32 with tools but no change', async () => {
    await hopsUntilPause();
    assert.deepEqual(await pause(), { reason: 'idle-hops', hops: 8 });
    await f.owner.hub.continueRoom(f.roomId);
    assert.equal(await hopsUntilPause(usedTools), 32);
    assert.deepEqual(await pause(), { reason: 'no-progress', hops: 32 });
  });

  const steps: [
    name: string,
    resets: 'nothing' | 'the idle count' | 'both counts',
    () => Promise<unknown>,
  ][] = [
    ["a person's message", 'both counts', () => f.owner.hub.send(f.roomId, to(f.architect))],
    ['continueRoom', 'both counts', () => f.owner.hub.continueRoom(f.roomId)],
    ['a hop with changed files', 'both counts', () => hop(changedFiles)],
    ['a settlement with changed files', 'both counts', () => report(changedFiles)],
    ['a new task', 'both counts', () => f.engineer.hub.createTask(f.roomId, { subject: 'More' })],
    ['a new task status', 'both counts', () => editTask({ status: 'in_progress' })],
    ['a new assignee', 'both counts', () => editTask({ assigneeId: f.engineer.id })],
    ['a settlement with tool use', 'the idle count', () => report(usedTools)],
    [
      'a report to the person with tool use',
      'the idle count',
      () => f.engineer.hub.send(f.roomId, to(f.owner), usedTools),
    ],
    ['a task comment', 'the idle count', () => editTask({ comment: 'Still looking.' })],
    [
      'a task update that changes nothing',
      'the idle count',
      () => editTask({ status: 'pending', subject: 'Fix it' }),
    ],
    ['a report to the person', 'nothing', () => f.engineer.hub.send(f.roomId, to(f.owner))],
    ['a settlement with no progress', 'nothing', () => report({ usedTools: false, changedFiles: false })],
  ];
  for (const [name, resets, step] of steps) {
    it(`${name} resets ${resets}`, async () => {
      await f.owner.hub.updateRoom(f.roomId, { maxIdleHops: 2 });
      const left: number[] = [];
      for (const progress of [undefined, usedTools]) {
        taskNumber = (await f.owner.hub.createTask(f.roomId, { subject: 'Fix it' })).number;
        await f.owner.hub.continueRoom(f.roomId);
        await hop();
        await step();
        left.push(await hopsUntilPause(progress));
      }
      assert.deepEqual(left, [resets === 'nothing' ? 1 : 2, resets === 'both counts' ? 8 : 7]);
    });
  }

  it('counts a closing message as one hop, however many it wakes, and a repeat as none', async () => {
    const consultant = await f.agent('Consultant');
    await f.owner.hub.addParticipant(f.roomId, consultant.id);
    const request = to(f.engineer);
    const { id } = await f.owner.hub.send(f.roomId, request);
    const closingMessage = to([f.architect, consultant]);
    await f.engineer.hub.settle(f.roomId, { state: 'done', messageIds: [id], closingMessage });
    await f.engineer.hub.settle(f.roomId, {
      state: 'done',
      messageIds: [id],
      closingMessage,
      progress: changedFiles,
    });
    await f.engineer.hub.send(f.roomId, closingMessage, changedFiles);
    await f.owner.hub.send(f.roomId, request);
    assert.equal(await hopsUntilPause(), 7);
  });

  const lifts = {
    continueRoom: () => f.owner.hub.continueRoom(f.roomId),
    "a person's message to someone else": () => f.owner.hub.send(f.roomId, to(f.architect)),
  };
  for (const [name, lift] of Object.entries(lifts)) {
    it(`stores messages but hands none out until ${name}`, async () => {
      await f.owner.hub.updateRoom(f.roomId, { maxIdleHops: 1 });
      const socket = await f.socket(f.engineer.key);
      await socket.join(`chat_room:${f.roomId}`);
      const ids = [(await hop()).id, (await hop(changedFiles)).id];
      const messages = `/api/v1/agent/chats/${f.roomId}/messages`;

      assert.deepEqual(await pause(), { reason: 'idle-hops', hops: 1 });
      assert.deepEqual((await f.claim(f.engineer, true)).messages, []);
      assert.equal((await f.call(f.engineer.key, `GET ${messages}/next`)).status, 204);
      assert.equal((await f.call(f.engineer.key, `POST ${messages}/${ids[0]}/processing`)).status, 204);
      assert.deepEqual(await socket.pushed('message_created'), []);

      await lift();
      assert.equal(await pause(), null);
      assert.deepEqual(
        (await socket.pushed('message_created')).map(({ id }) => id),
        ids,
      );
      assert.deepEqual(
        (await f.claim(f.engineer)).messages.map(({ id }) => id),
        ids,
      );
    });
  }
});
