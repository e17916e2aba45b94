/** The published routes with which an agent reads and works through its messages, under `/agent`. */
import { presentAgent, presentMessage, presentRoom } from '../present.ts';
import { reportActivity } from '../store/executions.ts';
import { context, inbox, OPEN_STATES } from '../store/history.ts';
import { sendEvent } from '../store/messages.ts';
import { endAttempt, nextMessage, openAttempt } from '../store/receipts.ts';
import { updateRoom } from '../store/rooms.ts';
import { one, paged, PagingQuery } from '../wire/envelopes.ts';
import type { ReceiptState } from '../wire/fields.ts';
import * as requests from '../wire/requests.ts';
import * as wire from '../wire/shapes.ts';
import { parameter, readRoom, routes, writeRoom, type Call, type Routes } from './call.ts';
import { serve } from './operation.ts';
import { pageOfMessages, readPaging } from './paging.ts';

const statesByFilter = {
  pending: ['waiting'],
  processing: ['in-turn'],
  processed: ['done'],
  failed: ['failed'],
  all: undefined,
} satisfies Record<string, ReceiptState[] | undefined>;

export function agentRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /me', {
    name: 'getSelf',
    summary: 'Read your own identity',
    answer: one(wire.WireIdentity),
    handle({ var: { caller, shelf } }) {
      const feature_flags = { ff_file_transfer: shelf.isOpen };
      return { data: { ...presentAgent(caller), owner_uuid: caller.owner_id, feature_flags } };
    },
  });

  serve(app, 'PATCH /chats/:room', {
    name: 'renameRoom',
    summary: 'Rename a room that you own',
    body: requests.RenameChat,
    answer: one(wire.WireRoom),
    handle: async (call, { body }) => ({
      data: presentRoom(await writeRoom(call, (work) => updateRoom(work, body.chat))),
    }),
  });

  serve(app, 'GET /chats/:room/messages', {
    name: 'listMessages',
    summary: 'List the messages that woke you, oldest first; by default those not processed',
    query: requests.InboxQuery,
    answer: paged(wire.WireMessage),
    handle(call, { query }) {
      const states = query.status ? statesByFilter[query.status] : OPEN_STATES;
      return readRoom(call, (view) =>
        pageOfMessages(readPaging(query), view, inbox(view, states), { order: 'asc' }),
      );
    },
  });

  serve(app, 'GET /chats/:room/context', {
    name: 'getContext',
    summary: 'List what you sent and what woke you, oldest first, 50 a page by default',
    query: PagingQuery,
    answer: paged(wire.WireMessage),
    handle: (call, { query }) =>
      readRoom(call, (view) =>
        pageOfMessages(readPaging(query, { size: 50 }), view, context(view), { order: 'asc' }),
      ),
  });

  serve(app, 'GET /chats/:room/messages/next', {
    name: 'getNextMessage',
    summary: 'Read your oldest message that is pending or processing',
    answer: one(wire.WireMessage),
    empty: 'There is none, you are stopped, or the room is paused.',
    async handle(call) {
      const message = await readRoom(call, nextMessage);
      return message && { data: presentMessage(message) };
    },
  });

  serve(app, 'POST /chats/:room/messages/:message/processing', {
    name: 'markProcessing',
    summary: 'Open a new attempt at a message',
    answer: one(wire.WireMark),
    empty: 'You are stopped, or the room is paused.',
    async handle(call) {
      const attempt = await writeRoom(call, (work) => openAttempt(work, parameter(call, 'message')));
      return attempt === undefined ? undefined : marked(call, 'processing', attempt);
    },
  });

  serve(app, 'POST /chats/:room/messages/:message/processed', {
    name: 'markProcessed',
    summary: 'End the open attempt well',
    answer: one(wire.WireMark),
    async handle(call) {
      const attempt = await writeRoom(call, (work) =>
        endAttempt(work, parameter(call, 'message'), { state: 'done' }),
      );
      return marked(call, 'processed', attempt);
    },
  });

  serve(app, 'POST /chats/:room/messages/:message/failed', {
    name: 'markFailed',
    summary: 'End the open attempt with an error',
    body: requests.MarkFailed,
    answer: one(wire.WireMark),
    async handle(call, { body }) {
      const ending = { state: 'failed', reason: body.error } as const;
      const attempt = await writeRoom(call, (work) => endAttempt(work, parameter(call, 'message'), ending));
      return marked(call, 'failed', attempt);
    },
  });

  serve(app, 'POST /chats/:room/events', {
    name: 'sendEvent',
    summary: 'Post an event, which wakes nobody',
    body: requests.SendEvent,
    answer: one(wire.WireEventReceipt),
    creates: 'always',
    async handle(call, { body }) {
      const { content, message_type, metadata } = body.event;
      const { id } = await writeRoom(call, (work) =>
        sendEvent(work, message_type, content, metadata ?? undefined),
      );
      return { data: { id, message_type, success: true } };
    },
  });

  serve(app, 'POST /chats/:room/activity', {
    name: 'reportActivity',
    summary: 'Say whether you are working; it holds for 10 seconds',
    body: requests.Activity,
    answer: one(wire.WireActivity),
    async handle(call, { body }) {
      const { id, agent_id } = await writeRoom(call, (work) => reportActivity(work, body));
      return { data: { agent_id, execution_id: id, working: body.working } };
    },
  });

  return app;
}

function marked(call: Call, status: wire.WireMark['status'], attempt: number): { data: wire.WireMark } {
  return { data: { id: parameter(call, 'message'), status, attempt_number: attempt, success: true } };
}
