/** What is known about a room's latest request: when it began, its verdicts, and what went back to whom. */
import type { Verdict } from '../../protocol/index.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { TeamDatabase } from './database.ts';

export interface RequestRecord {
  startedAt: number;
  /** When the person last wrote, or pressed Continue. */
  renewedAt: number;
  shortfall: string | null;
  card: string | null;
}

export interface StoredVerdict {
  /** From `keyOf`. */
  place: string;
  version: string;
  reviewer: AgentReference;
  verdict: Verdict;
  text: string;
}

export type MarkKind =
  /** By version: the person took these files as they are. */
  | 'accepted'
  /** By version: the request was closed with these changes, which nobody had to accept. */
  | 'done'
  /** By agent, with its name: a turn in the folder left a command running. */
  | 'background'
  /** By agent, with its name: it has a worktree, and may have written in the folder. */
  | 'stray'
  /** By agent, with its name: it edited a file in a nested repository. */
  | 'nested'
  /** By path: such a repository. */
  | 'repository'
  /** By agent: the reviewer's role that the team file gave it as the request began. */
  | 'role'
  /** By version: the conflicts that kept it from landing, as JSON. */
  | 'conflict'
  /** By version: why Band could not check or land it. */
  | 'hindrance'
  /** By reviewer and place: the version that `get_changes` showed. */
  | 'shown'
  /** By agent: its last turn ended on a `question` to the person, or `unfinished`. */
  | 'waiting'
  /** By task number: whose work must land before Band completes it, as JSON. */
  | 'completion';

export class RequestLedger {
  constructor(
    private readonly database: TeamDatabase,
    private readonly roomId: string,
  ) {}

  /** Undefined when none is open, or when one was opened by a Band that kept no such record. */
  async open(): Promise<RequestRecord | undefined> {
    return this.database
      .selectFrom('requests')
      .innerJoin('rooms', 'rooms.id', 'requests.room_id')
      .select(['started_at as startedAt', 'renewed_at as renewedAt', 'shortfall', 'card'])
      .where('room_id', '=', this.roomId)
      .where('request_open', '=', 1)
      .executeTakeFirst();
  }

  /** Forgets the request before. */
  begin(): Promise<void> {
    const now = Date.now();
    return this.database.transaction().execute(async (transaction) => {
      for (const table of ['requests', 'verdicts', 'work_marks', 'returns'] as const)
        await transaction.deleteFrom(table).where('room_id', '=', this.roomId).execute();
      await transaction
        .insertInto('requests')
        .values({ room_id: this.roomId, started_at: now, renewed_at: now })
        .execute();
    });
  }

  /** The person has stepped in: nothing waits for them any more, and work may go back again. */
  async renew(): Promise<void> {
    await this.update({ renewed_at: Date.now(), shortfall: null });
    await this.database.deleteFrom('returns').where('room_id', '=', this.roomId).execute();
    await this.unmark('waiting');
    await this.unmark('hindrance');
  }

  async update(change: { renewed_at?: number; shortfall?: string | null; card?: string }): Promise<void> {
    await this.database.updateTable('requests').set(change).where('room_id', '=', this.roomId).execute();
  }

  async addVerdict({ reviewer, ...verdict }: StoredVerdict): Promise<void> {
    await this.database
      .insertInto('verdicts')
      .values({ room_id: this.roomId, reviewer_id: reviewer.id, reviewer_name: reviewer.name, ...verdict })
      .execute();
  }

  /** Oldest first. */
  async verdicts(): Promise<StoredVerdict[]> {
    const rows = await this.database
      .selectFrom('verdicts')
      .select(['place', 'version', 'verdict', 'text', 'reviewer_id as id', 'reviewer_name as name'])
      .where('room_id', '=', this.roomId)
      .orderBy('position')
      .execute();
    return rows.map(({ id, name, ...verdict }) => ({ ...verdict, reviewer: { id, name } }));
  }

  async forgetVerdicts(place: string): Promise<void> {
    await this.database
      .deleteFrom('verdicts')
      .where((row) => row.and({ room_id: this.roomId, place }))
      .execute();
  }

  async mark(kind: MarkKind, subject: string, value = ''): Promise<void> {
    await this.database
      .insertInto('work_marks')
      .values({ room_id: this.roomId, kind, subject, value })
      .onConflict((conflict) => conflict.columns(['room_id', 'kind', 'subject']).doUpdateSet({ value }))
      .execute();
  }

  /** With no subject, all of the kind. */
  async unmark(kind: MarkKind, subject?: string): Promise<void> {
    await this.database
      .deleteFrom('work_marks')
      .where((row) => row.and({ room_id: this.roomId, kind, ...(subject !== undefined && { subject }) }))
      .execute();
  }

  /** By subject. */
  async marks(kind: MarkKind): Promise<Map<string, string>> {
    const rows = await this.database
      .selectFrom('work_marks')
      .select(['subject', 'value'])
      .where((row) => row.and({ room_id: this.roomId, kind }))
      .execute();
    return new Map(rows.map(({ subject, value }) => [subject, value]));
  }

  /** True if the topic has had neither this occasion nor `most` others since the request was renewed. */
  claimReturn(topic: string, occasion: string, most: number): Promise<boolean> {
    return this.database.transaction().execute(async (transaction) => {
      const earlier = await transaction
        .selectFrom('returns')
        .select('occasion')
        .where((row) => row.and({ room_id: this.roomId, topic }))
        .execute();
      if (earlier.length >= most || earlier.some((one) => one.occasion === occasion)) return false;
      await transaction.insertInto('returns').values({ room_id: this.roomId, topic, occasion }).execute();
      return true;
    });
  }
}
