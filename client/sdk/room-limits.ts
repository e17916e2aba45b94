/** What a caller can hold a room to: its checks and its budget. */
import { type Budget, type Budgets, getBudgets, setBudgets, setChecks } from '../../server/protocol/index.ts';
import type { BandClient } from './client.ts';

export interface RoomLimits {
  /** Shell commands that must pass before changed files count as done, in place of the team file's. */
  checks?: string[];
  /** For the room's whole life. In an old room, a limit of the kind that is left out stays. */
  budget?: Budget;
}

export async function limitRoom(
  client: BandClient,
  roomId: string,
  { checks, budget }: RoomLimits,
): Promise<void> {
  if (checks) await client.request(setChecks, { roomId, commands: checks });
  if (budget) await amendBudget(client, roomId, budget);
}

/** With no room, the day's. A limit of the kind that `change` leaves out stays. */
export async function amendBudget(
  client: BandClient,
  roomId: string | undefined,
  change: Budget,
): Promise<Budgets> {
  const which = roomId === undefined ? 'day' : 'room';
  const limit = (await client.request(getBudgets, { roomId }))[which]?.limit;
  const budget = { usd: change.usd ?? limit?.usd, tokens: change.tokens ?? limit?.tokens };
  return client.request(setBudgets, { roomId, [which]: budget });
}
