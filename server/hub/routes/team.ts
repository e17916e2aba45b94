/** Our additions to the published API. A route takes either kind of key unless it says otherwise. */
import { limits } from '../../protocol/limits.ts';
import {
  presentAgent,
  presentMember,
  presentMessage,
  presentRoom,
  presentSearchHit,
  presentTask,
} from '../present.ts';
import { getOwnAgent, updateAgent } from '../store/agents.ts';
import { markRead } from '../store/attention.ts';
import { readRange } from '../store/history.ts';
import { continueRoom } from '../store/hops.ts';
import { issueKey } from '../store/members.ts';
import { sendMessage } from '../store/messages.ts';
import { claimMessages, settle } from '../store/receipts.ts';
import { updateRoom } from '../store/rooms.ts';
import { searchMessages } from '../store/search.ts';
import { createTask, updateTask, type TaskEdit } from '../store/task-changes.ts';
import { listTasks } from '../store/tasks.ts';
import * as requests from '../wire/team-requests.ts';
import { body, only, query, readRoom, routes, writeRoom, type Routes } from './call.ts';

const capabilities = {
  features: [
    'agent_updates',
    'agent_keys',
    'team_keys',
    'room_updates',
    'pauses',
    'transcript',
    'idempotent_send',
    'claims',
    'tasks',
    'read_marks',
    'search',
    'executions',
    'presence',
    'idempotent_create',
  ],
  limits: {
    message_characters: limits.messageCharacters,
    body_bytes: limits.frameBytes,
    room_participants: limits.roomParticipants,
    attachments: limits.attachments,
    file_bytes: limits.attachmentBytes,
  },
};

export function teamRoutes(): Routes {
  const app = routes();

  app.get('/capabilities', (call) => {
    const features = [...capabilities.features, ...(call.var.shelf.isOpen ? ['files'] : [])];
    return call.json({ data: { ...capabilities, features } });
  });

  app.post('/search', only('person'), async (call) => {
    const { caller, store } = call.var;
    const search = await body(call, requests.Search);
    const { hits, hasMore } = await store.read((database) => searchMessages(database, caller, search));
    return call.json({ data: hits.map(presentSearchHit), metadata: { has_more: hasMore } });
  });

  app.patch('/agents/:agent', only('person'), async (call) => {
    const { caller, store } = call.var;
    const change = await body(call, requests.ChangeAgent);
    const agent = await store.write((work) => updateAgent(work, caller, call.req.param('agent'), change));
    return call.json({ data: presentAgent(agent) });
  });

  app.post('/agents/:agent/key', only('person'), async (call) => {
    const api_key = await call.var.store.write(async (work) =>
      issueKey(work, await getOwnAgent(work.database, call.var.caller, call.req.param('agent'))),
    );
    return call.json({ data: { api_key } }, 201);
  });

  app.patch('/chats/:room', only('person'), async (call) => {
    const change = await body(call, requests.ChangeChat);
    return call.json({ data: presentRoom(await writeRoom(call, (work) => updateRoom(work, change))) });
  });

  app.post('/chats/:room/continue', only('person'), async (call) => {
    await writeRoom(call, continueRoom);
    return call.body(null, 204);
  });

  app.post('/chats/:room/read', only('person'), async (call) => {
    const { sequence } = await body(call, requests.MarkRead);
    await writeRoom(call, (work) => markRead(work, sequence));
    return call.body(null, 204);
  });

  app.get('/chats/:room/messages', async (call) => {
    const range = query(call, requests.RangeQuery);
    const { messages, hasMore } = await readRoom(call, (view) => readRange(view, range));
    return call.json({ data: messages.map(presentMessage), metadata: { has_more: hasMore } });
  });

  app.post('/chats/:room/messages', async (call) => {
    const { message: draft, progress } = await body(call, requests.Send);
    const { message, isRepeat } = await writeRoom(call, (work) => sendMessage(work, draft, progress));
    return call.json({ data: presentMessage(message) }, isRepeat ? 200 : 201);
  });

  app.post('/chats/:room/claim', only('agent'), async (call) => {
    const claim = await body(call, requests.Claim);
    const { messages, strangers } = await writeRoom(call, (work) => claimMessages(work, claim));
    return call.json({
      data: { messages: messages.map(presentMessage), strangers: strangers.map(presentMember) },
    });
  });

  app.post('/chats/:room/settle', only('agent'), async (call) => {
    const settlement = await body(call, requests.Settlement);
    await writeRoom(call, (work) => settle(work, settlement));
    return call.body(null, 204);
  });

  app.get('/chats/:room/tasks', async (call) =>
    call.json({ data: (await readRoom(call, listTasks)).map(presentTask) }),
  );

  app.post('/chats/:room/tasks', async (call) => {
    const { subject, detail = '', assignee_id: assigneeId } = await body(call, requests.AddTask);
    const task = await writeRoom(call, (work) => createTask(work, { subject, detail, assigneeId }));
    return call.json({ data: presentTask(task) }, 201);
  });

  app.patch('/chats/:room/tasks/:task', async (call) => {
    const { status, assignee_id: assigneeId, ...rest } = await body(call, requests.ChangeTask);
    // Any other status reopens a task that was cancelled.
    const edit: TaskEdit =
      status === 'cancelled'
        ? { ...rest, state: 'cancelled' }
        : { ...rest, state: status && 'active', whole: { status, assigneeId } };
    const task = await writeRoom(call, (work) => updateTask(work, call.req.param('task'), edit));
    return call.json({ data: presentTask(task) });
  });

  return app;
}
