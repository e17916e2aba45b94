/** Finds the turn that the person names, or says why its changes cannot be had. */
import { sql } from 'kysely';
import { Refusal } from '../../protocol/index.ts';
import type { TeamDatabase } from '../store/database.ts';
import { checkpointOf } from './checkpoint-records.ts';
import type { Checkpoint, KeptCheckpoint } from './checkpoint.ts';

/** The one whose id starts like this, in any room unless one is given. */
export async function findTurn(database: TeamDatabase, start: string, roomId?: string): Promise<Checkpoint> {
  const wanted = start.trim().toLowerCase();
  const everywhere = database
    .selectFrom('checkpoints')
    .selectAll()
    .where(sql`substr(turn_id, 1, ${wanted.length})`, '=', wanted)
    .limit(2);
  const [row, other] = await (
    roomId === undefined ? everywhere : everywhere.where('room_id', '=', roomId)
  ).execute();
  if (!row || wanted === '') {
    const problem = `No turn that changed files has the id ${JSON.stringify(start.slice(0, 80))}.`;
    throw new Refusal('not-found', `${problem} "band changes ROOM" lists them.`);
  }
  if (other) throw new Refusal('invalid-input', `Several turns start with ${wanted}. Give more of the id.`);
  return checkpointOf(row);
}

export function requireKept(checkpoint: Checkpoint): KeptCheckpoint {
  switch (checkpoint.state) {
    case 'kept':
      return checkpoint;
    case 'open':
      throw new Refusal(
        'busy',
        `${checkpoint.agent.name} is still in that turn. Wait for its end, or interrupt it.`,
      );
    case 'pruned':
      throw new Refusal(
        'not-found',
        'The checkpoint of that turn was pruned. The setting checkpoints.keepDays says how long new ones last.',
      );
    case 'untracked':
      throw new Refusal('not-found', 'That turn has no checkpoint, because git could not record its files.');
  }
}
