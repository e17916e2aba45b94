/** Messages and receipts, through the client that the server uses. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { refuses, to, useHub } from './fixture.ts';

describe('hub: conversation', () => {
  const f = useHub();
  const room = () => f.owner.hub.getRoom(f.roomId);
  const transcript = async () => (await f.owner.hub.listMessages(f.roomId, { limit: 100 })).messages;
  const texts = ({ messages }: { messages: { text: string }[] }) => messages.map(({ text }) => text);

  it('gives a receipt to each agent that a message wakes, and to nobody else', async () => {
    const mentions = [
      { id: f.engineer.id, wakes: true },
      { id: f.owner.id, wakes: true },
    ];
    const sent = await f.architect.hub.send(f.roomId, {
      ...to([], '@Engineer, ready?'),
      mentions,
      question: true,
    });
    assert.deepEqual(sent, {
      id: sent.id,
      roomId: f.roomId,
      sequence: 1,
      at: (await room()).updatedAt,
      type: 'text',
      sender: { id: f.architect.id, name: 'Architect', kind: 'agent', ownerId: f.owner.id },
      text: '@Engineer, ready?',
      mentions: [
        { id: f.engineer.id, name: 'Engineer', wakes: true },
        { id: f.owner.id, name: 'user', wakes: true },
      ],
      question: true,
      attachments: [],
      receipts: [{ agentId: f.engineer.id, state: 'waiting', attempts: 0 }],
    });
    assert.deepEqual(await transcript(), [sent]);

    const referring = to(f.architect);
    referring.mentions.push({ id: f.engineer.id, wakes: false });
    const { receipts } = await f.owner.hub.send(f.roomId, referring);
    assert.deepEqual(receipts, [{ agentId: f.architect.id, state: 'waiting', attempts: 0 }]);
  });

  it('keeps any text exactly as written', async () => {
    const pieces = fc.constantFrom(
      '\0',
      '\r\n',
      '\uFEFF',
      '\uD83D',
      '😀',
      "'; --",
      '$&',
      '@Engineer',
      '@[[x]]',
      ' ',
    );
    const anyText = fc
      .array(fc.oneof(pieces, fc.string({ unit: 'binary' })))
      .map((parts) => `${parts.join('')}.`);
    const keepsText = fc.asyncProperty(anyText, async (text) => {
      await f.owner.hub.send(f.roomId, to(f.engineer, text));
      assert.deepEqual(texts(await f.engineer.hub.listMessages(f.roomId, { limit: 1 })), [text]);
    });
    await fc.assert(keepsText, { seed: 2, numRuns: 40 });
  });

  it('stores a repeated send once, even when the two race', async () => {
    const message = to(f.engineer, 'first');
    const [first, second] = await Promise.all([1, 2].map(() => f.owner.hub.send(f.roomId, message)));
    assert.deepEqual(second, first);
    assert.equal((await f.owner.hub.send(f.roomId, { ...message, text: 'changed' })).text, 'first');
    await f.architect.hub.send(f.roomId, { ...message, text: 'same key, other sender' });
    assert.deepEqual(texts({ messages: await transcript() }), ['first', 'same key, other sender']);
  });

  it('numbers parallel sends with no gaps, and hands each to one claim only', async () => {
    await Promise.all(Array.from({ length: 30 }, () => f.owner.hub.send(f.roomId, to(f.engineer))));
    const claims = await Promise.all([1, 2, 3, 4].map(() => f.claim(f.engineer, false, 10)));
    const sequences = claims.flatMap(({ messages }) => messages.map(({ sequence }) => sequence));
    assert.deepEqual(
      sequences.sort((a, b) => a - b),
      Array.from({ length: 30 }, (_, index) => index + 1),
    );
  });

  it('pages the transcript in both directions', async () => {
    for (const text of 'abcde') await f.owner.hub.send(f.roomId, to(f.architect, text));
    const read = async (range: { before?: number; after?: number }) => {
      const page = await f.engineer.hub.listMessages(f.roomId, { ...range, limit: 2 });
      return [texts(page).join(''), page.hasMore];
    };
    assert.deepEqual(await read({}), ['de', true]);
    assert.deepEqual(await read({ before: 3 }), ['ab', false]);
    assert.deepEqual(await read({ after: 0 }), ['ab', true]);
    assert.deepEqual(await read({ after: 3 }), ['de', false]);
    assert.deepEqual(await read({ after: 1, before: 3 }), ['b', false]);
    assert.deepEqual(await read({ after: 99 }), ['', false]);
    await refuses(f.owner.hub.listMessages(f.roomId, { limit: 101 }), 422, 'validation_error', /limit.*100/);
  });

  it('claims the oldest first, and what is in a turn only when asked', async () => {
    for (const text of 'abc') await f.owner.hub.send(f.roomId, to(f.engineer, text));
    assert.deepEqual(texts(await f.claim(f.engineer, false, 2)), ['a', 'b']);
    assert.deepEqual((await room()).backlog, [{ agentId: f.engineer.id, waiting: 1, inTurn: 2, failed: 0 }]);
    assert.deepEqual(texts(await f.claim(f.engineer)), ['c']);
    assert.deepEqual(texts(await f.claim(f.engineer)), []);
    const { messages } = await f.claim(f.engineer, true);
    assert.deepEqual(
      messages.map(({ receipts }) => receipts[0]?.attempts),
      [2, 2, 2],
    );
  });

  it('keeps the attempt count through failure and a return to the queue', async () => {
    const { id } = await f.owner.hub.send(f.roomId, to(f.engineer));
    const receipts = async () =>
      (await f.engineer.hub.listBacklog(f.roomId)).flatMap((each) => each.receipts);
    const agentId = f.engineer.id;
    await f.claim(f.engineer);
    await f.engineer.hub.settle(f.roomId, { state: 'failed', messageIds: [id], reason: 'It crashed.' });
    assert.deepEqual(await receipts(), [{ agentId, state: 'failed', attempts: 1, reason: 'It crashed.' }]);
    assert.deepEqual(texts(await f.claim(f.engineer, true)), []);

    await f.engineer.hub.settle(f.roomId, { state: 'waiting', messageIds: [id] });
    assert.deepEqual(await receipts(), [{ agentId, state: 'waiting', attempts: 1 }]);
    await f.claim(f.engineer);
    await f.engineer.hub.settle(f.roomId, { state: 'done', messageIds: [id] });
    await f.engineer.hub.settle(f.roomId, { state: 'waiting', messageIds: [id] });
    assert.deepEqual((await transcript())[0]?.receipts, [{ agentId, state: 'done', attempts: 2 }]);
    assert.deepEqual((await room()).backlog, []);
  });

  it('reports the newest reason for failure', async () => {
    for (const reason of ['No tool.', 'Signed out.', 'A crash.']) {
      const { id } = await f.owner.hub.send(f.roomId, to(f.engineer));
      await f.engineer.hub.settle(f.roomId, { state: 'failed', messageIds: [id], reason });
    }
    const expected = { agentId: f.engineer.id, waiting: 0, inTurn: 0, failed: 3, failure: 'A crash.' };
    assert.deepEqual((await room()).backlog, [expected]);
  });

  it('stores a closing message and the receipts together or not at all', async () => {
    const { id } = await f.owner.hub.send(f.roomId, to(f.engineer, 'task'));
    await f.claim(f.engineer);
    const settle = (recipient: { id: string }, messageIds = [id]) => {
      const closingMessage = { ...to(recipient, 'report'), idempotencyKey: 'closing' };
      return f.engineer.hub.settle(f.roomId, { state: 'done', messageIds, closingMessage });
    };
    const states = async () => (await transcript()).map(({ text, receipts }) => [text, receipts[0]?.state]);
    await refuses(settle(f.engineer), 422, 'cannot_mention_self');
    await refuses(settle(f.owner, [id, 'unknown']), 404, 'not_found');
    assert.deepEqual(await states(), [['task', 'in-turn']]);
    await settle(f.owner);
    await settle(f.owner);
    assert.deepEqual(await states(), [
      ['task', 'done'],
      ['report', undefined],
    ]);
  });

  it("does not let an agent settle another's message, or one from another room", async () => {
    const { id } = await f.owner.hub.send(f.roomId, to(f.engineer));
    const other = await f.owner.hub.createRoom({ memberIds: [f.engineer.id] });
    await f.owner.hub.send(other.id, to(f.engineer));
    await refuses(f.architect.hub.settle(f.roomId, { state: 'done', messageIds: [id] }), 404, 'not_found');
    await refuses(f.engineer.hub.settle(other.id, { state: 'done', messageIds: [id] }), 404, 'not_found');
  });

  it("leaves a stranger's messages waiting, and names the stranger behind an agent too", async () => {
    const stranger = await f.person('stranger');
    const theirs = await f.agent('Engineer', 'engineer', stranger);
    await f.owner.hub.addParticipant(f.roomId, stranger.id);
    await stranger.hub.addParticipant(f.roomId, theirs.id);
    await theirs.hub.send(f.roomId, to(f.engineer, 'from their agent'));
    await f.architect.hub.send(f.roomId, to(f.engineer, 'from ours'));

    const first = await f.claim(f.engineer, false, 1);
    assert.deepEqual(texts(first), ['from ours']);
    assert.deepEqual(first.strangers, [
      { id: stranger.id, name: 'stranger', kind: 'person', ownerId: stranger.id },
    ]);
    const consented = await f.engineer.hub.claim(f.roomId, {
      ownerIds: [stranger.id],
      includeInTurn: false,
      limit: 5,
    });
    assert.deepEqual([texts(consented), consented.strangers], [['from their agent'], []]);
  });

  it('lists a backlog that is longer than one page', async () => {
    const numbers = Array.from({ length: 105 }, (_, index) => String(index));
    for (const text of numbers) await f.owner.hub.send(f.roomId, to(f.engineer, text));
    await f.claim(f.engineer, false, 3);
    assert.deepEqual(texts({ messages: await f.engineer.hub.listBacklog(f.roomId) }), numbers);
  });
});
