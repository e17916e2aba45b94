/** The part of a room's timeline that stays on this machine: every entry that is not a message. */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { sql } from 'kysely';
import {
  senderIdOf,
  type ActivityEntry,
  type Approval,
  type CheckResult,
  type Cost,
  type CostEntry,
  type NoticeEntry,
  type RoomEvent,
  type TextEntry,
  type TimelineFilter,
} from '../../protocol/index.ts';
import type { TeamDatabase } from './database.ts';

/** An entry's place in its room: by time, then by the order of storing. */
export type ActivityPlace = [at: number, position: number];

export interface PlacedActivity {
  entry: ActivityEntry;
  place: ActivityPlace;
}

export interface ActivityRange {
  direction: 'earlier' | 'later';
  /** The end of the room by default. An entry at this very place counts as later. */
  from?: ActivityPlace;
  filter: TimelineFilter;
  limit: number;
}

type LinePricer = (roomId: string, turnsStarted: CostEntry['turnsStarted']) => Promise<Cost>;

export class ActivityLog {
  readonly events = new EventEmitter<{ event: [roomId: string, event: RoomEvent] }>();
  /** Text is stored when it starts and when it ends; in between, this has the rest. */
  private readonly streaming = new Map<string, TextEntry>();
  private priceLine: LinePricer | undefined;

  constructor(private readonly database: TeamDatabase) {}

  /** A cost line is stored at the prices of its day. From now on, it is read at the present ones. */
  priceLinesWith(priceLine: LinePricer): void {
    this.priceLine = priceLine;
  }

  /** Gives an ending to all that a killed server left open, and returns the approvals among it. */
  async recover(): Promise<Approval[]> {
    const rows = await this.database.selectFrom('activity').selectAll().where('open', '=', 1).execute();
    const approvals: Approval[] = [];
    for (const row of rows) {
      const entry = cutOff(JSON.parse(row.entry) as ActivityEntry);
      await this.put(row.room_id, entry);
      if (entry.type === 'approval') approvals.push(entry.approval);
    }
    return approvals;
  }

  async put(roomId: string, entry: ActivityEntry): Promise<void> {
    if (entry.type === 'text' && entry.streaming) this.streaming.set(entry.id, entry);
    else this.streaming.delete(entry.id);
    const content = { changed_at: Date.now(), open: Number(isOpen(entry)), entry: JSON.stringify(entry) };
    await this.database
      .insertInto('activity')
      .values({
        id: entry.id,
        room_id: roomId,
        at: entry.at,
        type: entry.type,
        sender_id: senderIdOf(entry) ?? null,
        ...content,
      })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(content))
      .execute();
    this.events.emit('event', roomId, { type: 'entry', entry });
  }

  /** Returns the longer entry. */
  append(roomId: string, entry: TextEntry, text: string): TextEntry {
    const longer = { ...entry, text: entry.text + text };
    this.streaming.set(entry.id, longer);
    this.events.emit('event', roomId, {
      type: 'text-delta',
      entryId: entry.id,
      offset: entry.text.length,
      text,
    });
    return longer;
  }

  async remove(roomId: string, entryId: string): Promise<void> {
    this.streaming.delete(entryId);
    await this.database.deleteFrom('activity').where('id', '=', entryId).execute();
    this.events.emit('event', roomId, { type: 'entry-removed', entryId });
  }

  notice(roomId: string, level: NoticeEntry['level'], text: string): Promise<void> {
    return this.put(roomId, { type: 'notice', id: randomUUID(), at: Date.now(), level, text });
  }

  async find(id: string): Promise<ActivityEntry | undefined> {
    const row = await this.database
      .selectFrom('activity')
      .select('entry')
      .where('id', '=', id)
      .executeTakeFirst();
    return row && (JSON.parse(row.entry) as ActivityEntry);
  }

  /** The nearest to `from` first. */
  async page(roomId: string, { direction, from, filter, limit }: ActivityRange): Promise<PlacedActivity[]> {
    const [at, position] = from ?? [Number.MAX_SAFE_INTEGER, 0];
    const [side, order] = direction === 'later' ? (['>=', 'asc'] as const) : (['<', 'desc'] as const);
    const all = this.database
      .selectFrom('activity')
      .select(['at', 'position'])
      .where('room_id', '=', roomId)
      .where(sql`(at, position)`, side, sql`(${at}, ${position})`)
      .orderBy('at', order)
      .orderBy('position', order)
      .limit(limit);
    // One index range for each sender, or else for each type, so that a rare one is found without a walk.
    const { senderIds, types } = filter;
    const ranges = senderIds
      ? [...new Set(senderIds)].map((id) =>
          (types ? all.where('type', 'in', types) : all).where('sender_id', '=', id),
        )
      : ((types && [...new Set(types)].map((type) => all.where('type', '=', type))) ?? [all]);
    const places = (await Promise.all(ranges.map((range) => range.execute()))).flat();
    places.sort((a, b) => (a.at - b.at || a.position - b.position) * (order === 'asc' ? 1 : -1));
    const rows = await this.database
      .selectFrom('activity')
      .selectAll()
      .where(
        'position',
        'in',
        places.slice(0, limit).map((place) => place.position),
      )
      .orderBy('at', order)
      .orderBy('position', order)
      .execute();
    // An entry that was removed between the two queries may have left its position to another room's.
    const placed = rows
      .filter((row) => row.room_id === roomId)
      .map((row): PlacedActivity => ({
        entry: this.streaming.get(row.id) ?? (JSON.parse(row.entry) as ActivityEntry),
        place: [row.at, row.position],
      }));
    await Promise.all(
      placed.map(async ({ entry }) => {
        if (entry.type === 'cost' && this.priceLine)
          entry.cost = await this.priceLine(roomId, entry.turnsStarted);
      }),
    );
    return placed;
  }

  /** Newest first. */
  async costLines(roomId: string, limit: number): Promise<CostEntry[]> {
    const placed = await this.page(roomId, { direction: 'earlier', filter: { types: ['cost'] }, limit });
    return placed.flatMap(({ entry }) => (entry.type === 'cost' ? entry : []));
  }

  /** The agents that have any activity in the room, in one index step each. */
  async senderIds(roomId: string): Promise<string[]> {
    const ids: string[] = [];
    for (;;) {
      const next = await this.database
        .selectFrom('activity')
        .select('sender_id')
        .where('room_id', '=', roomId)
        .where('sender_id', '>', ids.at(-1) ?? '')
        .orderBy('sender_id')
        .limit(1)
        .executeTakeFirst();
      if (!next?.sender_id) return ids;
      ids.push(next.sender_id);
    }
  }

  /** The summaries of what an `approve` policy denied. */
  async deniedByPolicy(roomId: string, since: number): Promise<string[]> {
    const rows = await this.database
      .selectFrom('activity')
      .select(sql<string>`entry ->> '$.approval.summary'`.as('summary'))
      .where('room_id', '=', roomId)
      .where('changed_at', '>=', since)
      .where('type', '=', sql.lit('approval'))
      .where(sql`entry ->> '$.approval.ending.by'`, '=', 'policy')
      .where(sql`entry ->> '$.approval.ending.answer.decision'`, '=', 'deny')
      .execute();
    return rows.map(({ summary }) => summary);
  }
}

function isOpen(entry: ActivityEntry): boolean {
  if (entry.type === 'approval') return entry.approval.ending === null;
  if (entry.type === 'tool' || entry.type === 'checks') return entry.state === 'running';
  return entry.type === 'text' && entry.streaming;
}

function cutOff(entry: ActivityEntry): ActivityEntry {
  const reason = 'The Band server stopped.';
  if (entry.type === 'approval') {
    return { ...entry, approval: { ...entry.approval, ending: { type: 'withdrawn', reason } } };
  }
  if (entry.type === 'tool') return { ...entry, state: 'failed', output: reason };
  if (entry.type === 'checks') {
    const results = entry.results.map((result): CheckResult => {
      if (result.state === 'running') return { ...result, state: 'stopped', output: reason };
      return result.state === 'waiting' ? { ...result, state: 'skipped' } : result;
    });
    return { ...entry, state: 'stopped', results };
  }
  return entry.type === 'text' ? { ...entry, streaming: false } : entry;
}
