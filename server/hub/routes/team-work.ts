/** Our additions for the work in a room: its whole transcript, turns of several messages, and whole tasks. */
import { presentMember, presentMessage, presentTask } from '../present.ts';
import { readRange } from '../store/history.ts';
import { sendMessage } from '../store/messages.ts';
import { claimMessages, settle } from '../store/receipts.ts';
import { createTaskOnce, updateTask, type TaskEdit } from '../store/task-changes.ts';
import { listTasks } from '../store/tasks.ts';
import { all, one, some } from '../wire/envelopes.ts';
import { WireClaimed, WireMessage, WireTask } from '../wire/shapes.ts';
import * as requests from '../wire/team-requests.ts';
import { parameter, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';

export function teamWorkRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /chats/:room/messages', {
    name: 'listMessages',
    summary: 'Read the whole room by sequence number, oldest first',
    query: requests.RangeQuery,
    answer: some(WireMessage),
    async handle(call, { query }) {
      const { messages, hasMore } = await readRoom(call, (view) => readRange(view, query));
      return { data: messages.map(presentMessage), metadata: { has_more: hasMore } };
    },
  });

  serve(app, 'POST /chats/:room/messages', {
    name: 'sendMessage',
    summary: 'Send a text message, and get it back as it is stored',
    body: requests.Send,
    answer: one(WireMessage),
    creates: 'once',
    async handle(call, { body }) {
      const { message, isRepeat } = await writeRoom(call, (work) =>
        sendMessage(work, { ...body.message, mayBeNote: true }, body.progress),
      );
      if (isRepeat) call.status(200);
      return { data: presentMessage(message) };
    },
  });

  serve(app, 'POST /chats/:room/claim', {
    name: 'claim',
    summary: 'Take up to 100 waiting messages from `owner_ids` and their agents into a turn',
    key: 'agent',
    body: requests.Claim,
    answer: one(WireClaimed),
    async handle(call, { body }) {
      const { messages, strangers } = await writeRoom(call, (work) => claimMessages(work, body));
      return { data: { messages: messages.map(presentMessage), strangers: strangers.map(presentMember) } };
    },
  });

  serve(app, 'POST /chats/:room/settle', {
    name: 'settle',
    summary: 'End a turn, with a closing message in the same commit; a repeat changes nothing',
    key: 'agent',
    body: requests.Settlement,
    handle: (call, { body }) => writeRoom(call, (work) => settle(work, body)),
  });

  serve(app, 'GET /chats/:room/tasks', {
    name: 'listTasks',
    summary: 'List every task',
    answer: all(WireTask),
    handle: async (call) => ({ data: (await readRoom(call, listTasks)).map(presentTask) }),
  });

  serve(app, 'POST /chats/:room/tasks', {
    name: 'createTask',
    summary: 'Create a task, and assign it',
    body: requests.AddTask,
    answer: one(WireTask),
    creates: 'once',
    async handle(call, { body: { subject, detail = '', assignee_id: assigneeId, idempotency_key } }) {
      const wanted = { subject, detail, assigneeId };
      const { task, isRepeat } = await writeRoom(call, (work) =>
        createTaskOnce(work, wanted, idempotency_key),
      );
      if (isRepeat) call.status(200);
      return { data: presentTask(task) };
    },
  });

  serve(app, 'PATCH /chats/:room/tasks/:task', {
    name: 'updateTask',
    summary: 'Change a task as a whole; any other status reopens a cancelled one',
    body: requests.ChangeTask,
    answer: one(WireTask),
    async handle(call, { body: { status, assignee_id: assigneeId, ...rest } }) {
      const edit: TaskEdit =
        status === 'cancelled'
          ? { ...rest, state: 'cancelled' }
          : { ...rest, state: status && 'active', whole: { status, assigneeId } };
      const task = await writeRoom(call, (work) => updateTask(work, parameter(call, 'task'), edit));
      return { data: presentTask(task) };
    },
  });

  return app;
}
