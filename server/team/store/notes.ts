/** What Band itself has to tell a room's agents. A note stays until a turn that heard it has ended. */
import { randomUUID } from 'node:crypto';
import type { HubRoom } from '../../hub/client/model.ts';
import type { TeamDatabase } from './database.ts';
import { haltsIn, type Halt } from './session-records.ts';

export interface Note {
  id: string;
  text: string;
  wakes: boolean;
}

export interface NoteOptions {
  /** If not, it waits for the agent's next turn, or joins the one that runs. */
  wakes: boolean;
  /** A newer note on the same topic takes the place of this one. */
  topic?: string;
}

/** An agent that sleeps through many of them needs only the latest. */
const MOST_KEPT = 20;

export class Notes {
  constructor(
    private readonly database: TeamDatabase,
    private readonly roomId: string,
  ) {}

  async add(agentId: string, text: string, { wakes, topic }: NoteOptions): Promise<void> {
    const content = { id: randomUUID(), text, wakes: Number(wakes) };
    await this.database
      .insertInto('notes')
      .values({ room_id: this.roomId, agent_id: agentId, topic, ...content })
      .onConflict((conflict) => conflict.columns(['room_id', 'agent_id', 'topic']).doUpdateSet(content))
      .execute();
    const quiet = (await this.pending(agentId)).filter((note) => !note.wakes);
    await this.remove(quiet.slice(0, -MOST_KEPT).map(({ id }) => id));
  }

  /** Oldest first. */
  async pending(agentId: string): Promise<Note[]> {
    const rows = await this.database
      .selectFrom('notes')
      .select(['id', 'text', 'wakes'])
      .where((row) => row.and({ room_id: this.roomId, agent_id: agentId }))
      .orderBy('position')
      .execute();
    return rows.map((row) => ({ ...row, wakes: row.wakes === 1 }));
  }

  async remove(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.database.deleteFrom('notes').where('id', 'in', ids).execute();
  }

  /** For every agent, when what they say no longer holds. */
  async withdraw(topic: string): Promise<void> {
    await this.database
      .deleteFrom('notes')
      .where((row) => row.and({ room_id: this.roomId, topic }))
      .execute();
  }

  /** The room, with each note that wakes an agent counted as a message that waits for it. */
  async countedIn(room: HubRoom): Promise<HubRoom> {
    const backlog = new Map(room.backlog.map((entry) => [entry.agentId, entry]));
    for (const agentId of await this.wokenIds()) {
      if (!room.participants.some(({ id }) => id === agentId)) continue;
      const entry = backlog.get(agentId) ?? { agentId, waiting: 0, inTurn: 0, failed: 0 };
      backlog.set(agentId, { ...entry, waiting: entry.waiting + 1 });
    }
    return { ...room, backlog: [...backlog.values()] };
  }

  /** Less the failures from before a time. One that holds up a note still counts, or the room would never rest. */
  async haltsSince(since: number): Promise<Map<string, Halt>> {
    const [halts, woken] = await Promise.all([haltsIn(this.database, this.roomId), this.wokenIds()]);
    const counts = ([agentId, { state, at }]: [string, Halt]): boolean =>
      state !== 'failed' || at >= since || woken.includes(agentId);
    return new Map([...halts].filter(counts));
  }

  /** Once for each note that wakes. */
  private async wokenIds(): Promise<string[]> {
    const rows = await this.database
      .selectFrom('notes')
      .select('agent_id')
      .where((row) => row.and({ room_id: this.roomId, wakes: 1 }))
      .execute();
    return rows.map(({ agent_id }) => agent_id);
  }
}
