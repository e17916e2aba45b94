/** The published routes that the Human API and the Agent API have in common. */
import {
  presentMember,
  presentParticipant,
  presentPeer,
  presentRoom,
  presentRoomHeading,
} from '../present.ts';
import { Refusal } from '../refusal.ts';
import { listPeers } from '../store/members.ts';
import { sendMessage } from '../store/messages.ts';
import { addParticipant, removeParticipant } from '../store/participants.ts';
import { createRoom, describeRoom, describeRooms, listRoomRows } from '../store/rooms.ts';
import { listParticipants } from '../store/roster.ts';
import { enterRoom } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import { all, one, paged } from '../wire/envelopes.ts';
import * as requests from '../wire/requests.ts';
import { WireParticipant, WirePeer, WireRoom, WireSendReceipt } from '../wire/shapes.ts';
import { parameter, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';
import { pageOfList, readPaging } from './paging.ts';

export function chatRoutes(kind: MemberRow['kind']): Routes {
  const app = routes();

  serve(app, 'GET /peers', {
    name: 'listPeers',
    summary: 'List whom you can add to a room',
    query: requests.PeersQuery,
    answer: paged(WirePeer),
    handle: ({ var: { caller, store } }, { query }) =>
      store.read(async (database) => {
        const { not_in_chat, type } = query;
        const present = not_in_chat
          ? await listParticipants(await enterRoom(database, caller, not_in_chat))
          : [];
        const peers = (await listPeers(database, caller))
          .map(presentPeer)
          .filter((peer) => (!type || peer.type === type) && !present.some(({ id }) => id === peer.id));
        return pageOfList(readPaging(query, { byNumber: true }), peers, (peer) => [peer.handle, peer.id]);
      }),
  });

  serve(app, 'GET /chats', {
    name: 'listRooms',
    summary: 'List the rooms that you are in',
    query: requests.ChatsQuery,
    answer: paged(WireRoom),
    handle: ({ var: { caller, store } }, { query }) =>
      store.read(async (database) => {
        const { status, type, sort_by, order } = query;
        const paging = readPaging(query, { byNumber: kind === 'agent' });
        const rooms = (await listRoomRows(database, caller))
          .map((row) => ({ row, heading: presentRoomHeading(row) }))
          .filter(
            ({ heading }) => (!status || heading.status === status) && (!type || heading.type === type),
          );
        const page = pageOfList(paging, rooms, ({ heading }) => [heading[sort_by] ?? '', heading.id], order);
        const rows = page.data.map(({ row }) => row);
        return { ...page, data: (await describeRooms(database, caller, rows)).map(presentRoom) };
      }),
  });

  serve(app, 'POST /chats', {
    name: 'createRoom',
    summary: 'Create a room, with you as its owner',
    body: requests.CreateChat,
    answer: one(WireRoom),
    creates: 'once',
    async handle(call, { body }) {
      const { title = null, task_id = null, team } = body.chat;
      const wanted = {
        title,
        taskId: task_id,
        memberIds: team?.member_ids ?? [],
        maxIdleHops: team?.max_idle_hops,
        idempotencyKey: team?.idempotency_key,
      };
      const { room, isRepeat } = await call.var.store.write((work) =>
        createRoom(work, call.var.caller, wanted),
      );
      if (isRepeat) call.status(200);
      return { data: presentRoom(room) };
    },
  });

  serve(app, 'GET /chats/:room', {
    name: 'getRoom',
    summary: 'Read a room',
    answer: one(WireRoom),
    handle: async (call) => ({ data: presentRoom(await readRoom(call, describeRoom)) }),
  });

  const participants = { name: 'listParticipants', summary: 'List participants in the order of joining' };
  if (kind === 'agent') {
    serve(app, 'GET /chats/:room/participants', {
      ...participants,
      answer: all(WireParticipant),
      handle: async (call) => ({ data: (await readRoom(call, listParticipants)).map(presentParticipant) }),
    });
  } else {
    serve(app, 'GET /chats/:room/participants', {
      ...participants,
      query: requests.ParticipantsQuery,
      answer: paged(WireParticipant),
      async handle(call, { query }) {
        const { participant_type: type } = query;
        const everyone = await readRoom(call, listParticipants);
        const wanted = everyone.filter((each) => !type || presentMember(each).type === type);
        const page = pageOfList(readPaging(query), wanted, (each) => [each.position, each.id]);
        return { ...page, data: page.data.map(presentParticipant) };
      },
    });
  }

  serve(app, 'POST /chats/:room/participants', {
    name: 'addParticipant',
    summary: 'Add a peer; someone who is there already stays as they are',
    body: requests.AddParticipant,
    answer: one(WireParticipant),
    creates: 'always',
    async handle(call, { body }) {
      const { participant_id, role } = body.participant;
      const added = await writeRoom(call, (work) => addParticipant(work, participant_id, role ?? 'member'));
      return { data: presentParticipant(added) };
    },
  });

  serve(app, 'DELETE /chats/:room/participants/:member', {
    name: 'removeParticipant',
    summary: "Remove a participant; a person's agents leave too",
    answer: one(WireParticipant),
    async handle(call) {
      const removed = await writeRoom(call, (work) => removeParticipant(work, parameter(call, 'member')));
      return { data: presentParticipant(removed) };
    },
  });

  serve(app, 'POST /chats/:room/messages', {
    name: 'sendMessage',
    summary: 'Send a text message, which must mention someone',
    body: requests.SendMessage,
    answer: one(WireSendReceipt),
    creates: 'always',
    async handle(call, { body: { message: sent } }) {
      const mentions = (sent.mentions ?? []).map((mention) => ({ ...mention, wakes: wakes(mention.kind) }));
      const draft = { text: sent.content, mentions, attachment_ids: sent.attachment_ids ?? undefined };
      const { message } = await writeRoom(call, (work) => sendMessage(work, draft));
      const recipients = message.body.mentions
        .filter((mention) => mention.wakes)
        .map(({ id, handle, name }) => ({ id, handle, name }));
      return { data: { id: message.id, success: true, recipients } };
    },
  });

  return app;
}

function wakes(kind: string | null | undefined): boolean {
  if (!kind || kind === 'mention') return true;
  if (kind === 'reference') return false;
  const message = `A mention's kind is "mention" or "reference", not "${kind}".`;
  throw new Refusal(422, 'invalid_mention_kind', message);
}
