/** How much of the room's and the day's budget is spent. */
import type { VNode } from 'preact';
import { describeBudget, type Budgets, type BudgetUse } from '../../../server/protocol/index.ts';

/** One limit, in dollars or in tokens. */
interface Gauge {
  of: keyof Budgets;
  figures: string;
  share: number;
}

const titles: Record<keyof Budgets, string> = { room: 'This room', day: 'Today' };

export function hasReachedBudget(budgets: Budgets | undefined): boolean {
  return Boolean(budgets?.room?.reached || budgets?.day?.reached);
}

/** Only the limit that is nearest, since a header has one line. Undefined with no limit at all. */
export function summarizeBudgets({ room, day }: Budgets = {}): string | undefined {
  const [nearest] = [...gaugesOf('room', room), ...gaugesOf('day', day)].sort((a, b) => b.share - a.share);
  return nearest?.of === 'day' ? `${nearest.figures} today` : nearest?.figures;
}

export function BudgetMeters({ budgets: { room, day } = {} }: { budgets: Budgets | undefined }): VNode {
  return (
    <>
      {room && <Meters of="room" use={room} />}
      {day && <Meters of="day" use={day} />}
    </>
  );
}

function Meters({ of, use }: { of: keyof Budgets; use: BudgetUse }): VNode {
  return (
    <div class="budget-use">
      <span>{use.reached ? `${titles[of]}: limit reached` : titles[of]}</span>
      {gaugesOf(of, use).map(({ figures, share }, index) => {
        const percent = Math.min(100, Math.round(share * 100));
        return (
          <div key={index} class={share >= 1 ? 'reached' : undefined}>
            <p class="description">{figures}</p>
            <div
              class="meter"
              role="meter"
              aria-label={titles[of]}
              aria-valuenow={percent}
              aria-valuetext={figures}
            >
              <div style={{ width: `${percent}%` }} />
            </div>
          </div>
        );
      })}
    </div>
  );
}

function gaugesOf(of: keyof Budgets, use: BudgetUse | undefined): Gauge[] {
  return (['usd', 'tokens'] as const).flatMap((unit) => {
    const limit = use?.limit[unit];
    if (!use || limit === undefined) return [];
    return {
      of,
      figures: describeBudget({ ...use, limit: { [unit]: limit } }),
      share: use.spent[unit] / limit,
    };
  });
}
