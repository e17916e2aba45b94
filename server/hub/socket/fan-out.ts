/** Says which topic hears of each change, under which event, and who on that topic gets it. */
import {
  presentAgent,
  presentBoard,
  presentMessage,
  presentParticipant,
  presentRoomHeading,
  presentTask,
  timestamp,
} from '../present.ts';
import type { Change } from '../store/changes.ts';
import type { Message, Participant } from '../store/records.ts';
import type { RoomRow } from '../store/tables.ts';
import { AGENT_CONTROL, ROOM_UPDATED } from '../wire/frame.ts';
import type { WireControl } from '../wire/shapes.ts';
import type { Connection } from './connection.ts';
import type { Topics } from './topics.ts';

export function fanOut(topics: Topics, change: Exclude<Change, { type: 'key-revoked' }>): void {
  switch (change.type) {
    case 'message-stored': {
      const event = change.message.type === 'text' ? 'message_created' : 'event_created';
      return pushMessage(topics, event, change.message);
    }
    case 'receipts-changed':
      return pushMessage(topics, 'message_updated', change.message);
    case 'message-offered':
      // An agent answers whatever it is pushed, so it gets only what waits for it.
      return topics.offer(change);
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
      topics.activity.end(room.id, participant.id);
      pushRoomRemoved(topics, room, participant, at);
      return topics.push(`room_participants:${room.id}`, 'participant_removed', () =>
        presentParticipant(participant),
      );
    }
    case 'room-deleted': {
      const { room, participants, at } = change;
      topics.push(`room_participants:${room.id}`, 'room_deleted', () => ({ id: room.id }));
      topics.evict(room.id);
      topics.activity.end(room.id);
      for (const participant of participants) pushRoomRemoved(topics, room, participant, at);
      return;
    }
    case 'room-renamed': {
      const { roomId: id, title } = change;
      return topics.push(`room_participants:${id}`, 'room_title_changed', () => ({ id, title }));
    }
    case 'room-updated':
      return pushRoomUpdated(topics, change.roomId, change.onlyFor);
    case 'task-created':
    case 'task-updated': {
      const event = change.type === 'task-created' ? 'task_created' : 'task_updated';
      return topics.push(`room_tasks:${change.task.room_id}`, event, () => presentTask(change.task));
    }
    case 'board-updated': {
      const { board } = change;
      return topics.push(`room_tasks:${board.room_id}`, 'board_updated', () =>
        presentBoard(board.room_id, board),
      );
    }
    case 'agent-changed': {
      const { agent, event } = change;
      return topics.push(`user_agents:${agent.owner_id}`, `agent_${event}`, () => presentAgent(agent));
    }
    case 'agent-controlled':
      return pushControl(topics, change);
    case 'activity-reported':
      return topics.activity.report(change.execution, change.report);
    case 'presence-changed':
      return pushPresence(topics, change);
    default:
      change satisfies never;
  }
}

function pushRoomUpdated(topics: Topics, id: string, onlyFor?: string): void {
  const to = (each: Connection): boolean => isPerson(each) && each.member.id === (onlyFor ?? each.member.id);
  topics.push(`room_participants:${id}`, ROOM_UPDATED, () => ({ id }), to);
}

function pushControl(topics: Topics, change: Change & { type: 'agent-controlled' }): void {
  const { mode, correlationId: correlation_id } = change;
  const { id: execution_id, agent_id, room_id } = change.execution;
  const control: WireControl = { mode, scope: 'room', agent_id, room_id, execution_id, correlation_id };
  topics.push(`agent_control:${agent_id}`, AGENT_CONTROL, () => control);
  if (mode === 'stop') topics.activity.end(room_id, agent_id);
}

function pushPresence(topics: Topics, change: Change & { type: 'presence-changed' }): void {
  const { agentId: id, connected } = change;
  const event = connected ? 'agent_connected' : 'agent_disconnected';
  for (const chat_room_id of change.roomIds) {
    topics.push(`room_participants:${chat_room_id}`, event, () => ({ id, chat_room_id, connected }));
    pushRoomUpdated(topics, chat_room_id);
  }
}

function pushMessage(topics: Topics, event: string, message: Message): void {
  topics.push(`chat_room:${message.roomId}`, event, () => presentMessage(message), isPerson);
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
