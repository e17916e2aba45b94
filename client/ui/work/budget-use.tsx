/** How much of the room's and the day's budget is spent. */
import type { VNode } from 'preact';
import { describeBudget, type Budgets, type BudgetUse } from '../../../server/protocol/index.ts';

export function hasReachedBudget(budgets: Budgets | undefined): boolean {
  return Boolean(budgets?.room?.reached || budgets?.day?.reached);
}

/** Only the limit that is nearest, since a header has one line. Undefined with no limit at all. */
export function summarizeBudgets({ room, day }: Budgets = {}): string | undefined {
  if (day && (!room || shareSpent(day) > shareSpent(room))) return `${describeNearest(day)} today`;
  return room && describeNearest(room);
}

function describeNearest(use: BudgetUse): string {
  const { usd, tokens } = use.limit;
  const inDollars = { ...use, limit: { usd } };
  const isNearer = usd !== undefined && shareSpent(inDollars) >= shareSpent(use);
  return describeBudget(isNearer ? inDollars : { ...use, limit: { tokens } });
}

export function BudgetMeters({ budgets: { room, day } = {} }: { budgets: Budgets | undefined }): VNode {
  return (
    <>
      {room && <Meter title="This room" use={room} />}
      {day && <Meter title="Today" use={day} />}
    </>
  );
}

function Meter({ title, use }: { title: string; use: BudgetUse }): VNode {
  const percent = Math.min(100, Math.round(shareSpent(use) * 100));
  return (
    <div class={use.reached ? 'budget-use reached' : 'budget-use'}>
      <span>{use.reached ? `${title}: reached` : title}</span>
      <span class="description">{describeBudget(use)}</span>
      <div class="meter" role="meter" aria-label={title} aria-valuenow={percent}>
        <div style={{ width: `${percent}%` }} />
      </div>
    </div>
  );
}

function shareSpent({ limit, spent }: BudgetUse): number {
  return Math.max(spent.usd / (limit.usd ?? Infinity), spent.tokens / (limit.tokens ?? Infinity));
}
