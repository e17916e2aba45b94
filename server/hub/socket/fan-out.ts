/** Says which topic hears of each change, under which event, and who on that topic gets it. */
import {
  presentMessage,
  presentParticipant,
  presentRoomHeading,
  presentTask,
  timestamp,
} from '../present.ts';
import type { Change } from '../store/changes.ts';
import type { Message, Participant } from '../store/records.ts';
import type { RoomRow } from '../store/tables.ts';
import { ROOM_UPDATED } from '../wire/frame.ts';
import type { Connection } from './connection.ts';
import type { Topics } from './topics.ts';

export function fanOut(topics: Topics, change: Exclude<Change, { type: 'key-revoked' }>): void {
  switch (change.type) {
    case 'message-stored': {
      const event = change.message.type === 'text' ? 'message_created' : 'event_created';
      return pushMessage(topics, event, change.message, isPerson);
    }
    case 'receipts-changed':
      return pushMessage(topics, 'message_updated', change.message, isPerson);
    case 'message-offered':
      // An agent answers whatever it is pushed, so it gets only what waits for it.
      return pushMessage(topics, 'message_created', change.message, ({ member }) =>
        change.message.receipts.some(({ agent_id, state }) => agent_id === member.id && state === 'waiting'),
      );
    case 'participant-added': {
      const { room, participant } = change;
      topics.push(roomsTopic(participant), 'room_added', () => presentRoomHeading(room));
      return topics.push(`room_participants:${room.id}`, 'participant_added', () =>
        presentParticipant(participant),
      );
    }
    case 'participant-removed': {
      const { room, participant, at } = change;
      topics.evict(room.id, participant.id);
      pushRoomRemoved(topics, room, participant, at);
      return topics.push(`room_participants:${room.id}`, 'participant_removed', () =>
        presentParticipant(participant),
      );
    }
    case 'room-deleted': {
      const { room, participants, at } = change;
      topics.push(`room_participants:${room.id}`, 'room_deleted', () => ({ id: room.id }));
      topics.evict(room.id);
      for (const participant of participants) pushRoomRemoved(topics, room, participant, at);
      return;
    }
    case 'room-renamed': {
      const { roomId: id, title } = change;
      return topics.push(`room_participants:${id}`, 'room_title_changed', () => ({ id, title }));
    }
    case 'room-updated':
      return topics.push(
        `room_participants:${change.roomId}`,
        ROOM_UPDATED,
        () => ({ id: change.roomId }),
        (each) => isPerson(each) && each.member.id === (change.onlyFor ?? each.member.id),
      );
    case 'task-created':
    case 'task-updated': {
      const event = change.type === 'task-created' ? 'task_created' : 'task_updated';
      return topics.push(`room_tasks:${change.task.room_id}`, event, () => presentTask(change.task));
    }
    default:
      change satisfies never;
  }
}

function pushMessage(
  topics: Topics,
  event: string,
  message: Message,
  to: (each: Connection) => boolean,
): void {
  topics.push(`chat_room:${message.roomId}`, event, () => presentMessage(message), to);
}

/** Band's SDK ignores the event unless all five fields are strings. */
function pushRoomRemoved(topics: Topics, room: RoomRow, participant: Participant, at: number): void {
  const { id, status, type, title } = presentRoomHeading(room);
  const removal = { id, status, type, title: title ?? '', removed_at: timestamp(at) };
  topics.push(roomsTopic(participant), 'room_removed', () => removal);
}

function roomsTopic({ kind, id }: Participant): string {
  return `${kind === 'agent' ? 'agent_rooms' : 'user_rooms'}:${id}`;
}

function isPerson({ member }: Connection): boolean {
  return member.kind === 'person';
}
