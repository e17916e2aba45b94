/** Requests about budgets. When a limit or a spend changes, what clients already show is corrected too. */
import { errorMessage, getBudgets, Refusal, setBudgets, type Budgets } from '../../protocol/index.ts';
import { liftBudgetPauses } from '../../team/budget/going-on.ts';
import { hasLimit } from '../../team/budget/limits.ts';
import type { RoomBudget } from '../../team/budget/room-budget.ts';
import { Serial } from '../../team/serial.ts';
import type { Feature } from '../feature.ts';

export const serveBudgets: Feature = ({ team, rooms, feed }) => {
  const { budget: machine, costs, log } = team.services;
  const reactions = new Serial();
  const logFailure = (error: unknown): void =>
    log(`A change of budget was not passed on: ${errorMessage(error)}`);
  const react = (reaction: () => Promise<void>): void => void reactions.run(reaction).catch(logFailure);

  async function afterLimitsChanged(roomId: string | undefined): Promise<void> {
    for (const id of roomId === undefined ? await team.records.ids() : [roomId]) {
      // One room's trouble must not keep the others paused.
      await liftBudgetPauses(team, id).catch(logFailure);
      feed.refresh(id);
    }
  }

  /** The day's spend is part of every room, but only an open one is worth telling at each model request. */
  async function afterSpending(roomId: string | undefined): Promise<void> {
    if (hasLimit((await machine.limits()).day)) {
      for (const id of await team.records.ids())
        if ((roomId ?? id) === id || feed.isFollowed(id)) feed.refresh(id);
    } else if (roomId !== undefined && (await (await team.findWork(roomId))?.budget.use()))
      feed.refresh(roomId);
  }

  async function budgetOf(roomId: string | undefined): Promise<RoomBudget | undefined> {
    return roomId === undefined ? undefined : (await team.requireWork(await rooms.resolve(roomId))).budget;
  }

  async function describe(budget: RoomBudget | undefined): Promise<Budgets> {
    const [room, day] = await Promise.all([budget?.use(), machine.today(costs.prices)]);
    return { ...(room && { room }), ...(day && { day }) };
  }

  machine.follow(team, {
    limits: (roomId) => react(() => afterLimitsChanged(roomId)),
    spent: (roomId) => react(() => afterSpending(roomId)),
  });

  return (client) => {
    client.handle(getBudgets, async ({ roomId }) => {
      await machine.read();
      return describe(await budgetOf(roomId));
    });
    client.handle(setBudgets, async ({ roomId, room, day }) => {
      if (room && roomId === undefined)
        throw new Refusal('invalid-input', "A room's budget needs its room. Give `roomId` too.");
      const budget = await budgetOf(roomId);
      // A broken settings file is refused before anything has changed.
      await machine.read();
      if (day) await machine.setDay(day);
      if (room) await budget?.set(room);
      // Whoever waits for a room next must find it at work again.
      await reactions.run(() => Promise.resolve());
      return describe(budget);
    });
  };
};
