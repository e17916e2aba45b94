/** Reads who is in a room, in the order of joining, and who leads it. */
import type { Participant } from './records.ts';
import type { RoomView } from './store.ts';
import { memberSummary, type Database } from './tables.ts';

export function listParticipants({ database, room }: RoomView): Promise<Participant[]> {
  return participantsOf(database, [room.id]);
}

export function participantsOf(
  database: Database,
  roomIds: string[],
): Promise<(Participant & { room_id: string })[]> {
  return database
    .selectFrom('participants')
    .innerJoin('members', 'members.id', 'participants.member_id')
    .select([
      ...memberSummary,
      'members.description',
      'participants.room_id',
      'participants.rank',
      'participants.position',
    ])
    .where('participants.room_id', 'in', roomIds)
    .orderBy('participants.position')
    .execute();
}

export function leadOf(participants: Participant[]): Participant | undefined {
  const agents = participants.filter(({ kind }) => kind === 'agent');
  return agents.find(({ role }) => role === 'architect') ?? agents[0];
}
