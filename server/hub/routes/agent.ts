/** The published routes with which an agent reads and works through its messages, under `/agent`. */
import { presentAgent, presentMessage, presentRoom } from '../present.ts';
import { context, inbox, OPEN_STATES } from '../store/history.ts';
import { sendEvent } from '../store/messages.ts';
import { endAttempt, nextMessage, openAttempt } from '../store/receipts.ts';
import { updateRoom } from '../store/rooms.ts';
import type { ReceiptState } from '../wire/fields.ts';
import * as requests from '../wire/requests.ts';
import { body, query, readRoom, routes, writeRoom, type Call, type Routes } from './call.ts';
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

  app.get('/me', (call) => {
    const { caller, shelf } = call.var;
    const feature_flags = { ff_file_transfer: shelf.isOpen };
    return call.json({ data: { ...presentAgent(caller), owner_uuid: caller.owner_id, feature_flags } });
  });

  app.patch('/chats/:room', async (call) => {
    const { chat } = await body(call, requests.RenameChat);
    return call.json({ data: presentRoom(await writeRoom(call, (work) => updateRoom(work, chat))) });
  });

  app.get('/chats/:room/messages', async (call) => {
    const { status } = query(call, requests.InboxQuery);
    const states = status ? statesByFilter[status] : OPEN_STATES;
    const paging = readPaging(call);
    return call.json(
      await readRoom(call, (view) => pageOfMessages(paging, view, inbox(view, states), { order: 'asc' })),
    );
  });

  app.get('/chats/:room/context', async (call) => {
    const paging = readPaging(call, { size: 50 });
    return call.json(
      await readRoom(call, (view) => pageOfMessages(paging, view, context(view), { order: 'asc' })),
    );
  });

  app.get('/chats/:room/messages/next', async (call) => {
    const message = await readRoom(call, nextMessage);
    return message ? call.json({ data: presentMessage(message) }) : call.body(null, 204);
  });

  app.post('/chats/:room/messages/:message/processing', async (call) => {
    const attempt = await writeRoom(call, (work) => openAttempt(work, call.req.param('message')));
    return attempt === undefined ? call.body(null, 204) : marked(call, 'processing', attempt);
  });

  app.post('/chats/:room/messages/:message/processed', async (call) => {
    const attempt = await writeRoom(call, (work) =>
      endAttempt(work, call.req.param('message'), { state: 'done' }),
    );
    return marked(call, 'processed', attempt);
  });

  app.post('/chats/:room/messages/:message/failed', async (call) => {
    const ending = { state: 'failed', reason: (await body(call, requests.MarkFailed)).error } as const;
    return marked(
      call,
      'failed',
      await writeRoom(call, (work) => endAttempt(work, call.req.param('message'), ending)),
    );
  });

  app.post('/chats/:room/events', async (call) => {
    const { content, message_type, metadata } = (await body(call, requests.SendEvent)).event;
    const { id } = await writeRoom(call, (work) =>
      sendEvent(work, message_type, content, metadata ?? undefined),
    );
    return call.json({ data: { id, message_type, success: true } }, 201);
  });

  return app;
}

function marked(call: Call, status: string, attempt: number): Response {
  return call.json({
    data: { id: call.req.param('message'), status, attempt_number: attempt, success: true },
  });
}
