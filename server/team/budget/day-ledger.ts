/** What this machine has used each day. It has a store of its own, which outlives rooms and belongs to no account. */
import { sql, type Kysely } from 'kysely';
import type { TurnUsage } from '../../harness/coding-agent.ts';
import { sumCosts, type Cost } from '../../protocol/index.ts';
import { openDatabase, type Migration } from '../../storage/database.ts';
import type { PriceTable } from '../cost/price-table.ts';
import { columnsOf, USAGE_SUMS, type UsageColumns } from '../store/usage-columns.ts';

interface Tables {
  /** The part of a turn that fell on `day`, a local date. As for a room, only what a tool reported is stored. */
  spending: UsageColumns & { day: string; turn_id: string };
}

export const migrations: Migration[] = [
  async (database) => {
    await sql`create table spending (day text not null, turn_id text not null, model text,
      input_tokens integer not null, cached_input_tokens integer not null, output_tokens integer not null,
      cost_usd real, primary key (day, turn_id))`.execute(database);
  },
];

const KEPT_MILLISECONDS = 30 * 24 * 3_600_000;

export class DayLedger {
  private opening: Promise<Kysely<Tables>> | undefined;
  /** By day and turn. A row stays here until it is written, so that a full disk hides no spend. */
  private readonly unwritten = new Map<string, Tables['spending']>();

  /** The file is opened on first use, so that a damaged one does not keep the server from starting. */
  constructor(private readonly path: string) {}

  /** Returns a function that stores what the turn has used so far. What it used before midnight stays with that day. */
  follow(turnId: string): (usage: TurnUsage, at?: Date) => Promise<void> {
    let latest: { day: string; usage: TurnUsage } | undefined;
    let beforeToday: TurnUsage | undefined;
    return async (usage, at = new Date()) => {
      const day = localDate(at);
      if (latest && latest.day !== day) beforeToday = latest.usage;
      latest = { day, usage };
      const columns = columnsOf(beforeToday ? usedSince(beforeToday, usage) : usage);
      this.unwritten.set(`${day} ${turnId}`, { day, turn_id: turnId, ...columns });
      await this.write();
    };
  }

  /** Rejects while some spend cannot be stored. */
  async spent(prices: PriceTable, at = new Date()): Promise<Cost> {
    await this.write();
    const database = await this.open();
    const groups = await database
      .selectFrom('spending')
      .where('day', '=', localDate(at))
      .select(['model', ...USAGE_SUMS])
      .groupBy(['model', sql`cost_usd is null`])
      .execute();
    return sumCosts(groups.map((group) => prices.costOf({ ...group, isCounted: true })));
  }

  async close(): Promise<void> {
    await (await this.opening?.catch(() => undefined))?.destroy();
  }

  private async write(): Promise<void> {
    const database = await this.open();
    for (const [key, row] of this.unwritten) {
      await database.replaceInto('spending').values(row).execute();
      if (this.unwritten.get(key) === row) this.unwritten.delete(key);
    }
  }

  private open(): Promise<Kysely<Tables>> {
    this.opening ??= openAndPrune(this.path).catch((error: unknown) => {
      // The person may mend the file while the server runs.
      this.opening = undefined;
      throw error;
    });
    return this.opening;
  }
}

async function openAndPrune(path: string): Promise<Kysely<Tables>> {
  const database = await openDatabase<Tables>(path, migrations);
  const oldest = localDate(new Date(Date.now() - KEPT_MILLISECONDS));
  await database.deleteFrom('spending').where('day', '<', oldest).execute();
  return database;
}

function usedSince(before: TurnUsage, now: TurnUsage): TurnUsage {
  const more = (later: number, earlier: number): number => Math.max(0, later - earlier);
  return {
    model: now.model,
    inputTokens: more(now.inputTokens, before.inputTokens),
    cachedInputTokens: more(now.cachedInputTokens, before.cachedInputTokens),
    outputTokens: more(now.outputTokens, before.outputTokens),
    costUsd: now.costUsd === null || before.costUsd === null ? null : more(now.costUsd, before.costUsd),
  };
}

/** Such as `2026-01-31`. */
function localDate(at: Date): string {
  return new Date(at.getTime() - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
