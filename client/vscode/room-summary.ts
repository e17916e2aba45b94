/** Sums up a folder's rooms and outside runs for the status bar and the badge. It quotes no room, so no model's text gets there. */
import { statesThatNeedThePerson, type OutsideRun, type Room } from '../../server/protocol/index.ts';

export interface RoomSummary {
  status: 'needs-you' | 'needs-attention' | 'working' | 'quiet';
  /** The room behind the status, unless a run outside Band is. */
  roomId: string | undefined;
  /** How many rooms need the person or have unread messages. */
  badge: number;
  tooltip: string;
}

export function summarizeRooms(
  all: Pick<Room, 'id' | 'state' | 'unread' | 'archived' | 'unverified'>[],
  runs: Pick<OutsideRun, 'status'>[] = [],
): RoomSummary {
  const rooms = all.filter(({ archived }) => !archived);
  const needing = [
    ...statesThatNeedThePerson.flatMap((wanted) => rooms.filter(({ state }) => state === wanted)),
    ...rooms.filter(({ state, unverified }) => state === 'quiet' && unverified !== undefined),
  ];
  const working = rooms.filter(({ state }) => state === 'working');
  const unread = rooms.filter((room) => room.unread > 0);
  const runsInNeed = runs.filter(({ status }) => status === 'needs-attention').length;
  const phrases = [
    ...phrase(needing.length, 'chat', 'needs you', 'need you'),
    ...phrase(runsInNeed, 'Claude Code run', 'needs attention', 'need attention'),
    ...phrase(working.length, 'chat', 'is working', 'are working'),
    ...phrase(runs.length - runsInNeed, 'Claude Code run', 'is working', 'are working'),
    ...phrase(unread.length, 'chat', 'has unread messages', 'have unread messages'),
  ];
  const rest = {
    badge: new Set([...needing, ...unread]).size,
    tooltip: phrases.join(', ') || 'No agent is working in this folder',
  };
  if (needing[0]) return { status: 'needs-you', roomId: needing[0].id, ...rest };
  if (runsInNeed > 0) return { status: 'needs-attention', roomId: undefined, ...rest };
  return { status: working.length + runs.length > 0 ? 'working' : 'quiet', roomId: working[0]?.id, ...rest };
}

function phrase(count: number, noun: string, one: string, several: string): string[] {
  if (count === 0) return [];
  return [count === 1 ? `1 ${noun} ${one}` : `${count} ${noun}s ${several}`];
}
