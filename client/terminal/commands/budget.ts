/** `band budget`. */
import { type Budget, type BudgetUse, describeBudget, getBudgets, setBudgets } from '../../sdk/index.ts';
import { amendBudget } from '../../sdk/room-limits.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type OutputOptions, print } from '../output.ts';
import { yellow } from '../show/style.ts';
import { table } from '../show/text.ts';

export async function budget(
  roomId: string | undefined,
  options: OutputOptions & Budget & { day?: boolean; none?: boolean },
): Promise<void> {
  const { usd, tokens, day, none } = options;
  const isChange = none || (usd ?? tokens) !== undefined;
  if (isChange && Boolean(day) === (roomId !== undefined))
    throw wrongUsage(
      'Give either a room or --day, as in: band budget ROOM --usd 5, or: band budget --day --usd 20',
    );
  const budgets = await withServer((client) => {
    if (none) return client.request(setBudgets, { roomId, [day ? 'day' : 'room']: {} });
    return isChange ? amendBudget(client, roomId, { usd, tokens }) : client.request(getBudgets, { roomId });
  });
  print(
    options,
    { type: 'budget', room: budgets.room ?? null, day: budgets.day ?? null },
    table([
      ...(roomId === undefined ? [] : [['Room', showUse(budgets.room)]]),
      ['Today', showUse(budgets.day)],
    ]),
  );
}

function showUse(use: BudgetUse | undefined): string {
  if (!use) return 'no limit';
  return describeBudget(use) + (use.reached ? yellow(' (reached)') : '');
}
