/** The published routes that the Human API and the Agent API have in common. */
import { presentMember, presentParticipant, presentRoom, presentRoomHeading } from '../present.ts';
import { Refusal } from '../refusal.ts';
import { listPeers } from '../store/members.ts';
import { sendMessage } from '../store/messages.ts';
import { addParticipants, removeParticipant } from '../store/participants.ts';
import { createRoom, describeRoom, describeRooms, listRoomRows } from '../store/rooms.ts';
import { listParticipants } from '../store/roster.ts';
import { enterRoom } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import * as requests from '../wire/requests.ts';
import { body, query, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { pageOfList, readPaging } from './paging.ts';

export function chatRoutes(kind: MemberRow['kind']): Routes {
  const app = routes();

  app.get('/peers', async (call) => {
    const { caller, store } = call.var;
    const { not_in_chat, type } = query(call, requests.PeersQuery);
    const peers = await store.read(async (database) => {
      const present = not_in_chat
        ? await listParticipants(await enterRoom(database, caller, not_in_chat))
        : [];
      return (await listPeers(database, caller)).filter((peer) => !present.some(({ id }) => id === peer.id));
    });
    const listed = peers
      .map((peer) => ({
        ...presentMember(peer),
        description: peer.description,
        source: 'registry',
        is_contact: false,
      }))
      .filter((peer) => !type || peer.type === type);
    return call.json(
      pageOfList(readPaging(call, { byNumber: true }), listed, (peer) => [peer.handle, peer.id]),
    );
  });

  app.get('/chats', async (call) => {
    const { status, type, sort_by, order } = query(call, requests.ChatsQuery);
    const paging = readPaging(call, { byNumber: kind === 'agent' });
    return call.var.store.read(async (database) => {
      const rooms = (await listRoomRows(database, call.var.caller))
        .map((row) => ({ row, heading: presentRoomHeading(row) }))
        .filter(({ heading }) => (!status || heading.status === status) && (!type || heading.type === type));
      const page = pageOfList(paging, rooms, ({ heading }) => [heading[sort_by] ?? '', heading.id], order);
      const rows = page.data.map(({ row }) => row);
      return call.json({
        ...page,
        data: (await describeRooms(database, call.var.caller, rows)).map(presentRoom),
      });
    });
  });

  app.post('/chats', async (call) => {
    const { title = null, task_id = null, team } = (await body(call, requests.CreateChat)).chat;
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
    return call.json({ data: presentRoom(room) }, isRepeat ? 200 : 201);
  });

  app.get('/chats/:room', async (call) =>
    call.json({ data: presentRoom(await readRoom(call, describeRoom)) }),
  );

  app.get('/chats/:room/participants', async (call) => {
    const { participant_type: type } = query(call, requests.ParticipantsQuery);
    const everyone = await readRoom(call, listParticipants);
    const wanted = everyone.filter((each) => !type || presentMember(each).type === type);
    if (kind === 'agent') return call.json({ data: wanted.map(presentParticipant) });
    const page = pageOfList(readPaging(call), wanted, (each) => [each.position, each.id]);
    return call.json({ ...page, data: page.data.map(presentParticipant) });
  });

  app.post('/chats/:room/participants', async (call) => {
    const { participant_id, role } = (await body(call, requests.AddParticipant)).participant;
    const everyone = await writeRoom(call, (work) =>
      addParticipants(work, [participant_id], role ?? 'member'),
    );
    return call.json({ data: everyone.map(presentParticipant).find(({ id }) => id === participant_id) }, 201);
  });

  app.delete('/chats/:room/participants/:member', async (call) => {
    const removed = await writeRoom(call, (work) => removeParticipant(work, call.req.param('member')));
    return call.json({ data: presentParticipant(removed) });
  });

  app.post('/chats/:room/messages', async (call) => {
    const sent = (await body(call, requests.SendMessage)).message;
    const mentions = (sent.mentions ?? []).map((mention) => ({ ...mention, wakes: wakes(mention.kind) }));
    const draft = { text: sent.content, mentions, attachment_ids: sent.attachment_ids ?? undefined };
    const { message } = await writeRoom(call, (work) => sendMessage(work, draft));
    const recipients = message.body.mentions
      .filter((mention) => mention.wakes)
      .map(({ id, handle, name }) => ({ id, handle, name }));
    return call.json({ data: { id: message.id, success: true, recipients } }, 201);
  });

  return app;
}

function wakes(kind: string | null | undefined): boolean {
  if (!kind || kind === 'mention') return true;
  if (kind === 'reference') return false;
  throw new Refusal(
    422,
    'invalid_mention_kind',
    `A mention's kind is "mention" or "reference", not "${kind}".`,
  );
}
