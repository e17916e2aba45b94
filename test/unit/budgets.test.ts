/** The machine's limits and the day's spend, with real files and no coding tool. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import type { TurnUsage } from '../../server/harness/coding-agent.ts';
import { EventQueue } from '../../server/harness/event-queue.ts';
import { SettingsFile } from '../../server/settings/settings.ts';
import { openDatabase } from '../../server/storage/database.ts';
import { describeDayReached, isBudgetPause } from '../../server/team/budget/limits.ts';
import { MachineBudget } from '../../server/team/budget/machine-budget.ts';
import { PriceFile } from '../../server/team/cost/price-file.ts';

function used(outputTokens: number, costUsd: number | null, model = 'gpt-5'): TurnUsage {
  return { model, inputTokens: 0, cachedInputTokens: 0, outputTokens, costUsd };
}

describe("the machine's budget", () => {
  let home: string;
  let budget: MachineBudget;
  let prices: PriceFile;
  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), 'band-budget-'));
    budget = new MachineBudget(new SettingsFile(join(home, 'settings.json')), join(home, 'spending.db'));
    prices = new PriceFile(join(home, 'prices.json'));
  });
  afterEach(async () => {
    await budget.ledger.close();
    rmSync(home, { recursive: true });
  });

  it('counts a turn once, and leaves what it used before midnight with that day', async () => {
    const [evening, night] = [new Date(2030, 0, 1, 23, 59), new Date(2030, 0, 2, 0, 1)];
    const record = budget.ledger.follow('turn');
    await record(used(100, 1), evening);
    await record(used(200, 2), evening);
    await record(used(300, 3), night);
    await record(used(700, 7), night);
    const table = await prices.table();
    const days = await Promise.all([evening, night].map((day) => budget.ledger.spent(table, day)));
    assert.deepEqual(
      days.map(({ tokens, knownUsd }) => [tokens, knownUsd]),
      [
        [200, 2],
        [500, 5],
      ],
    );
  });

  it('is reached by sums that round to the limit, and counts tokens again once they have a price', async () => {
    await budget.setDay({ usd: 0.8 });
    await budget.ledger.follow('reported')(used(1, 0.7));
    await budget.ledger.follow('unpriced')(used(10_000, null, 'mystery'));
    const before = await budget.today(prices);
    assert.deepEqual([before?.reached, before?.spent.usd, before?.unpricedTokens], [false, 0.7, 10_000]);

    await prices.set('mystery', { input: 1, output: 10 });
    const after = (await budget.today(prices))!;
    assert.deepEqual([after.reached, after.unpricedTokens], [true, undefined]);

    const halt = { state: 'paused', at: 0, detail: `Engineer paused. ${describeDayReached(after)}` } as const;
    assert.equal(isBudgetPause(halt), true);
    assert.equal(isBudgetPause({ ...halt, detail: 'Engineer paused. Your usage budget is spent.' }), false);
  });

  it('knows no limits while its settings were never readable, and announces them once they are', async () => {
    let announcements = 0;
    budget.follow({}, { spent: () => assert.fail(), limits: () => announcements++ });
    writeFileSync(join(home, 'settings.json'), '{ "budgets.dailyUsd": "plenty" }');
    await assert.rejects(budget.limits(), /dailyUsd must be/);
    writeFileSync(join(home, 'settings.json'), '{ "budgets.dailyUsd": 5, "budgets.roomTokens": 9 }');
    assert.deepEqual(await budget.limits(), { room: { tokens: 9 }, day: { usd: 5 } });
    await budget.setDay({ tokens: 7 });
    assert.deepEqual([(await budget.limits()).day, announcements], [{ tokens: 7 }, 2]);
  });

  it('does not take a damaged store for a day with no spend', async () => {
    writeFileSync(join(home, 'spending.db'), 'not a database, '.repeat(100));
    assert.equal(await budget.today(prices), undefined);
    await budget.setDay({ usd: 1 });
    await assert.rejects(budget.today(prices), /spending\.db.*damaged/);
    rmSync(join(home, 'spending.db'));
    assert.deepEqual((await budget.today(prices))?.spent, { usd: 0, tokens: 0 });
  });

  it('names no figure while a spend cannot be written, and counts it once it can', async () => {
    await budget.setDay({ usd: 1 });
    await budget.today(prices);
    const store = await openDatabase(join(home, 'spending.db'), [() => Promise.resolve()]);
    await sql`create trigger no_room before insert on spending begin select raise(fail, 'database or disk is full'); end`.execute(
      store,
    );
    await assert.rejects(budget.ledger.follow('turn')(used(1, 2)));
    await assert.rejects(budget.today(prices), /spending\.db: .*disk is full\. Free some space/);
    await sql`drop trigger no_room`.execute(store);
    await store.destroy();
    assert.equal((await budget.today(prices))?.spent.usd, 2);
  });
});

describe("holding a tool for its events' reader", () => {
  it('lasts until the reader has dealt with the last event, or until the wait is called off', async () => {
    const queue = new EventQueue<string>();
    const order: string[] = [];
    const stopping = new AbortController();
    queue.push('first');
    queue.push('second');
    const calledOff = queue.caughtUp(stopping.signal);
    void queue.caughtUp().then(() => {
      order.push('released');
      queue.end();
    });
    for await (const event of queue) {
      stopping.abort();
      await calledOff;
      order.push(event);
    }
    assert.deepEqual(order, ['first', 'second', 'released']);
  });
});
