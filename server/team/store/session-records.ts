/** What a session must still know after its process, or the server, has ended. */
import type { Harness } from '../../protocol/index.ts';
import { noObligations, type Obligations } from '../conversation/obligations.ts';
import type { TeamDatabase } from './database.ts';

/** Why a session does not go on by itself. */
export interface Halt {
  /** `stopped` is the person's Stop of this one agent; `interrupted` is the end of the room's hosting. */
  state: 'failed' | 'paused' | 'interrupted' | 'stopped';
  detail: string;
  at: number;
  /** Where a Stop that the hub also keeps was made. No message lifts such a halt. */
  marker?: 'local' | 'remote';
}

/** A message is given up on after crashing its tool this often. */
export const CRASH_LIMIT = 3;

export async function haltsIn(database: TeamDatabase, roomId: string): Promise<Map<string, Halt>> {
  const rows = await database
    .selectFrom('sessions')
    .select(['agent_id', 'halt'])
    .where('room_id', '=', roomId)
    .execute();
  return new Map(rows.flatMap(({ agent_id, halt }) => (halt ? [[agent_id, JSON.parse(halt) as Halt]] : [])));
}

/** Every tool's conversation that an agent has in a room. */
export function heldConversations(
  database: TeamDatabase,
): Promise<{ roomId: string; agentId: string; harness: string | null; id: string }[]> {
  return database
    .selectFrom('sessions')
    .select(['room_id as roomId', 'agent_id as agentId', 'harness', 'conversation_id as id'])
    .where('conversation_id', 'is not', null)
    .$narrowType<{ id: string }>()
    .execute();
}

export class SessionRecord {
  private readonly key: { room_id: string; agent_id: string };

  constructor(
    private readonly database: TeamDatabase,
    roomId: string,
    agentId: string,
  ) {
    this.key = { room_id: roomId, agent_id: agentId };
  }

  /** One tool cannot resume another's conversation. */
  async conversation(harness: Harness): Promise<{ id?: string; existed: boolean }> {
    const row = await this.row();
    const id = row?.harness === harness ? row.conversation_id : null;
    return { id: id ?? undefined, existed: Boolean(row?.conversation_id) };
  }

  saveConversation(harness: Harness, id: string): Promise<void> {
    return this.save({ harness, conversation_id: id });
  }

  /** Takes the conversation from any agent that had it on this tool before, so that it never runs twice. */
  async adoptConversation(harness: Harness, id: string): Promise<void> {
    await this.database
      .updateTable('sessions')
      .set({ harness: null })
      .where((row) => row.and({ harness, conversation_id: id }))
      .execute();
    await this.saveConversation(harness, id);
  }

  async obligations(): Promise<Obligations> {
    const stored = (await this.row())?.obligations;
    return stored ? (JSON.parse(stored) as Obligations) : noObligations;
  }

  saveObligations(obligations: Obligations): Promise<void> {
    return this.save({ obligations: JSON.stringify(obligations) });
  }

  async halt(): Promise<Halt | undefined> {
    const stored = (await this.row())?.halt;
    return stored ? (JSON.parse(stored) as Halt) : undefined;
  }

  saveHalt(halt: Halt | undefined): Promise<void> {
    return this.save({ halt: halt ? JSON.stringify(halt) : null });
  }

  /** A digest of each linked skill, by name, as the conversation last had them. */
  async skills(): Promise<Record<string, string> | undefined> {
    const stored = (await this.row())?.skills;
    return stored ? (JSON.parse(stored) as Record<string, string>) : undefined;
  }

  saveSkills(digests: Record<string, string>): Promise<void> {
    return this.save({ skills: JSON.stringify(digests) });
  }

  /** How often each message has crashed the tool. */
  async crashes(): Promise<Map<string, number>> {
    const rows = await this.database
      .selectFrom('crashes')
      .select(['message_id', 'count'])
      .where((row) => row.and(this.key))
      .execute();
    return new Map(rows.map(({ message_id, count }) => [message_id, count]));
  }

  async countCrash(messageIds: string[]): Promise<void> {
    await this.database
      .insertInto('crashes')
      .values(messageIds.map((message_id) => ({ ...this.key, message_id, count: 1 })))
      .onConflict((conflict) => conflict.doUpdateSet(({ eb }) => ({ count: eb('count', '+', 1) })))
      .execute();
  }

  async forgetCrashes(messageIds: string[]): Promise<void> {
    await this.database
      .deleteFrom('crashes')
      .where((row) => row.and(this.key))
      .where('message_id', 'in', messageIds)
      .execute();
  }

  async consentedPeople(): Promise<string[]> {
    const rows = await this.database
      .selectFrom('consents')
      .select('person_id')
      .where((row) => row.and(this.key))
      .execute();
    return rows.map(({ person_id }) => person_id);
  }

  async saveConsent(personId: string): Promise<void> {
    await this.database
      .insertInto('consents')
      .values({ ...this.key, person_id: personId })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  private row(): Promise<Record<SessionColumn, string | null> | undefined> {
    return this.database
      .selectFrom('sessions')
      .selectAll()
      .where((row) => row.and(this.key))
      .executeTakeFirst();
  }

  private async save(change: Partial<Record<SessionColumn, string | null>>): Promise<void> {
    await this.database
      .insertInto('sessions')
      .values({ ...this.key, ...change })
      .onConflict((conflict) => conflict.doUpdateSet(change))
      .execute();
  }
}

type SessionColumn = 'harness' | 'conversation_id' | 'obligations' | 'halt' | 'skills';
