/** Sums up a folder's rooms for the status bar and the badge. It quotes no room, so no model's text gets there. */
import { statesThatNeedThePerson, type Room } from '../../server/protocol/index.ts';

export interface RoomSummary {
  status: 'needs-you' | 'working' | 'quiet';
  /** The room behind the status. */
  roomId: string | undefined;
  /** How many rooms need the person or have unread messages. */
  badge: number;
  tooltip: string;
}

export function summarizeRooms(all: Pick<Room, 'id' | 'state' | 'unread' | 'archived'>[]): RoomSummary {
  const rooms = all.filter(({ archived }) => !archived);
  const needing = statesThatNeedThePerson.flatMap((wanted) => rooms.filter(({ state }) => state === wanted));
  const working = rooms.filter(({ state }) => state === 'working');
  const unread = rooms.filter((room) => room.unread > 0);
  const phrases = [
    ...phrase(needing.length, 'needs you', 'need you'),
    ...phrase(working.length, 'is working', 'are working'),
    ...phrase(unread.length, 'has unread messages', 'have unread messages'),
  ];
  return {
    status: needing.length > 0 ? 'needs-you' : working.length > 0 ? 'working' : 'quiet',
    roomId: (needing[0] ?? working[0])?.id,
    badge: new Set([...needing, ...unread]).size,
    tooltip: phrases.join(', ') || 'No agent is working in this folder',
  };
}

function phrase(count: number, one: string, several: string): string[] {
  if (count === 0) return [];
  return [count === 1 ? `1 chat ${one}` : `${count} chats ${several}`];
}
