/** The client on a hub with only the published API, compared with what the same hub says in our dialect. */
import assert from 'node:assert/strict';
import { connectPerson, probeHub, readSignIn } from '../../../server/hub/client/connect.ts';
import type { AgentHub, PersonHub, RoomChange } from '../../../server/hub/client/hub.ts';
import type { HubRoom, MessageRange } from '../../../server/hub/client/model.ts';
import { Role } from '../../../server/protocol/vocabulary.ts';
import { describeAgent } from '../../../server/roles/description.ts';
import { startPublishedOnly, type PublishedOnly } from '../../rig/published-only.ts';
import { Inbox, refuses, to, useHub } from './fixture.ts';

describe('hub: published dialect (SQLite)', () => {
  const f = useHub();
  let proxy: PublishedOnly;
  let person: PersonHub;
  let lead: { id: string; key: string; hub: AgentHub };
  let builder: typeof lead;
  let roomId: string;

  const connect = () => f.own(connectPerson(proxy.url, f.owner.key, { dialect: 'published' }));
  const claim = (agent: typeof lead, includeInTurn = false) =>
    agent.hub.claim(roomId, { ownerIds: [f.owner.id], includeInTurn, limit: 50 });

  async function register(name: string, role: Role) {
    const description = describeAgent({ role, harness: 'codex' });
    const { agent, apiKey } = await person.registerAgent({ name, role, description });
    return { id: agent.id, key: apiKey, hub: f.own(person.asAgent(apiKey)) };
  }

  beforeEach(async () => {
    proxy = f.own(await startPublishedOnly(f.server.url));
    person = connect();
    builder = await register('Builder', 'engineer');
    lead = await register('Lead', 'architect');
    roomId = (await person.createRoom({ memberIds: [builder.id, lead.id], maxIdleHops: 3 })).id;
  });

  it('is recognised, and refuses what it cannot do without asking the hub', async () => {
    const missing = [
      () => person.issueAgentKey(lead.id),
      () => person.updateAgent(lead.id, { name: 'Chief' }),
      () => person.updateRoom(roomId, { title: 'Plans' }),
      () => person.search({ query: 'plans', limit: 1 }),
      () => person.stopAgent(roomId, lead.id),
      () => person.playAgent(roomId, lead.id),
      () => person.createTask(roomId, { subject: 'Fix it' }),
      () => person.uploadFile(roomId, { path: f.databasePath, name: 'hub.db' }),
      () => person.send(roomId, { ...to(lead), attachmentIds: ['file'] }),
    ];
    for (const call of missing)
      await refuses(call(), 403, 'unsupported', /^This hub has only Band's published API, which cannot/);
    await lead.hub.reportState(roomId, 'idle');
    assert.equal(
      (await person.updateAgent(lead.id, { name: 'Lead', description: 'Another model.' })).role,
      'architect',
    );
    assert.deepEqual(
      [await person.features(), await person.listExecutions(lead.id), proxy.refused],
      [[], [], []],
    );

    assert.deepEqual(await probeHub(proxy.url, f.owner.key), {
      dialect: 'published',
      features: [],
      person: await f.owner.hub.profile(),
    });
    assert.equal(await readSignIn(proxy.url), undefined);
  });

  it('keeps every role, and a team key, in the description', async () => {
    for (const role of Role.options) {
      const profile = { name: `The ${role}`, role, description: describeAgent({ role, harness: 'codex' }) };
      const { agent } = await person.registerAgent(profile, 'project-1');
      const listed = (await connect().listAgents()).find(({ id }) => id === agent.id);
      assert.deepEqual(listed, {
        ...profile,
        id: agent.id,
        kind: 'agent',
        ownerId: f.owner.id,
        teamKey: 'project-1',
      });
    }
  });

  it('derives the room, the messages and the receipts that our own routes give', async () => {
    const { id } = await f.owner.hub.send(
      roomId,
      to([lead, builder], '@Lead plan it, and @Builder build it.'),
    );
    await claim(builder);
    await builder.hub.settle(roomId, { state: 'failed', messageIds: [id], reason: 'It crashed.' });
    for (let count = 0; count < 110; count++)
      await builder.hub.postEvent(roomId, {
        type: count % 2 ? 'thought' : 'tool_call',
        content: `Step ${count}`,
      });
    const mentions = [
      { id: f.owner.id, wakes: true },
      { id: builder.id, wakes: false },
    ];
    await lead.hub.send(roomId, { ...to(f.owner, '@user, @Builder has failed.'), mentions });
    await claim(lead);
    await lead.hub.createTask(roomId, { subject: 'Fix it' });

    const ranges: MessageRange[] = [
      { limit: 100 },
      { after: 0, limit: 3 },
      { after: 110, limit: 2 },
      { before: 4, limit: 100 },
      { before: 112, limit: 5, omitToolsOf: [builder.id] },
      { limit: 1, types: ['text'] },
      { after: 1, limit: 100, senderIds: [lead.id, f.owner.id] },
    ];
    for (const range of ranges) {
      const expected = await f.owner.hub.listMessages(roomId, range);
      assert.deepEqual(await lead.hub.listMessages(roomId, range), expected, JSON.stringify(range));
    }
    const ours = await f.owner.hub.getRoom(roomId);
    const sorted = (room: HubRoom) => ({
      ...room,
      backlog: room.backlog.toSorted((a, b) => a.failed - b.failed),
    });
    const roles = [null, 'engineer', 'architect'];
    const participants = ours.participants.map(({ id, name, kind, ownerId }, at) => ({
      id,
      name,
      kind,
      ownerId,
      role: roles[at],
    }));
    assert.deepEqual(sorted(await person.getRoom(roomId)), {
      ...sorted(ours),
      participants,
      leadId: lead.id,
    });
    assert.deepEqual(
      (await lead.hub.listRooms()).map((room) => room.id),
      [roomId],
    );
    await person.markRead(roomId, 112);
    assert.deepEqual([ours.unread, (await person.getRoom(roomId)).unread], [1, 0]);
  });

  it('reads text back as it was written, with its question mark', async () => {
    for (const text of [
      'No name.',
      '@Lead first.',
      'Ask @Lead, not @Leader.',
      '  Indented',
      '```\ncode\n```',
      '$& 🎉',
    ]) {
      assert.equal((await person.send(roomId, to([lead, builder], text))).text, text);
    }
    const { id } = await lead.hub.send(roomId, { ...to(builder, 'Ready'), question: true });
    const { messages } = await claim(builder);
    assert.deepEqual(
      messages.filter(({ question }) => question).map((message) => message.id),
      [id],
    );
  });

  it('moves receipts through waiting, in a turn, failed and done', async () => {
    const messageIds = [(await person.send(roomId, to(builder))).id];
    const receipt = async () => (await person.listMessages(roomId, { limit: 1 })).messages[0]?.receipts[0];
    const agentId = builder.id;
    await builder.hub.settle(roomId, { state: 'failed', messageIds, reason: 'Not allowed.' });
    assert.deepEqual(await receipt(), { agentId, state: 'failed', attempts: 1, reason: 'Not allowed.' });
    assert.deepEqual((await claim(builder, true)).messages, []);
    for (const attempts of [2, 3]) {
      await builder.hub.settle(roomId, { state: 'waiting', messageIds });
      assert.equal((await receipt())?.state, 'waiting');
      assert.deepEqual((await claim(builder)).messages[0]?.receipts, [
        { agentId, state: 'in-turn', attempts },
      ]);
      assert.deepEqual((await claim(builder)).messages, []);
    }
    await f.owner.hub.stopAgent(roomId, agentId);
    assert.deepEqual((await claim(builder, true)).messages, []);
    await f.owner.hub.playAgent(roomId, agentId);
    await builder.hub.settle(roomId, { state: 'done', messageIds });
    await builder.hub.settle(roomId, { state: 'waiting', messageIds });
    assert.deepEqual([(await receipt())?.state, await builder.hub.listBacklog(roomId)], ['done', []]);
  });

  it("leaves another person's messages, and their agent's, until there is consent", async () => {
    const stranger = await f.person('stranger');
    const theirs = await f.agent('Builder', 'engineer', stranger);
    await person.addParticipant(roomId, stranger.id);
    await stranger.hub.addParticipant(roomId, theirs.id);
    await stranger.hub.send(roomId, to(lead));
    await theirs.hub.send(roomId, to(lead));
    assert.deepEqual(await claim(lead), { messages: [], strangers: [await stranger.hub.profile()] });
    const { messages } = await lead.hub.claim(roomId, {
      ownerIds: [stranger.id],
      includeInTurn: false,
      limit: 50,
    });
    assert.deepEqual(
      messages.map(({ sender }) => sender.id),
      [stranger.id, theirs.id],
    );
    assert.ok((await lead.hub.listPeers()).some(({ id }) => id === builder.id));
  });

  it('pauses agents who only talk, until the person speaks or continues', async () => {
    const [changes, wakes] = [new Inbox<RoomChange>(), new Inbox<string>()];
    const pause = async () => (await person.getRoom(roomId)).pause;
    const hop = async (count: number, usedTools = false) => {
      for (let made = 0; made < count; made++)
        await lead.hub.send(roomId, to(builder), { usedTools, changedFiles: false });
    };
    await hop(2);
    await hop(1, true);
    await hop(2);
    assert.equal(await pause(), null);
    await person.watch(changes.add);
    await hop(1);
    await changes.take(({ type }) => type === 'room');
    assert.deepEqual(
      [await pause(), (await claim(builder)).messages],
      [{ reason: 'idle-hops', hops: 3 }, []],
    );

    await person.continueRoom(roomId);
    assert.equal((await claim(builder)).messages.length, 6);
    await hop(12, true);
    assert.deepEqual(await pause(), { reason: 'no-progress', hops: 12 });
    await builder.hub.watch(wakes.add);
    await person.send(roomId, to(lead));
    assert.equal((await claim(builder)).messages.length, 12);
  });

  it('keeps tasks with an assignee and one status, and shows them to the person', async () => {
    const made = await lead.hub.createTask(roomId, {
      subject: 'Fix it',
      detail: 'The test.',
      assigneeId: builder.id,
    });
    const assignees = [{ id: builder.id, name: 'Builder' }];
    assert.deepEqual([made.detail, made.status, made.assignees], ['The test.', 'pending', assignees]);
    const steps = [
      [builder, 'in_progress'],
      [lead, 'blocked'],
      [builder, 'in_progress'],
      [lead, 'cancelled'],
      [lead, 'completed'],
    ] as const;
    for (const [agent, status] of steps) {
      const task = await agent.hub.updateTask(roomId, made.number, { status, comment: 'Noted.' });
      assert.deepEqual([task.status, task.assignees], [status, assignees]);
    }
    const moved = await lead.hub.updateTask(roomId, made.number, { assigneeId: lead.id });
    assert.deepEqual([moved.detail, moved.assignees], ['The test.', [{ id: lead.id, name: 'Lead' }]]);
    assert.deepEqual(await person.listTasks(roomId), [moved]);
    assert.deepEqual(await connect().listTasks(roomId), []);
  });

  it('pushes messages with their sequence numbers, and receipts', async () => {
    const changes = new Inbox<RoomChange>();
    await person.watch(changes.add);
    const message = await f.owner.hub.send(roomId, to(lead, '@Lead go.'));
    assert.deepEqual(await changes.take(({ type }) => type === 'message'), {
      type: 'message',
      roomId,
      message,
    });
    const [claimed] = (await claim(lead)).messages;
    assert.deepEqual(await changes.take(({ type }) => type === 'receipts'), {
      type: 'receipts',
      roomId,
      message: claimed,
    });
  });
});
