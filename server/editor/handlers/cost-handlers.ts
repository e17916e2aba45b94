/** Requests about cost and prices. When a price changes, what clients already show is corrected too. */
import {
  ensurePriceFile,
  errorMessage,
  listPrices,
  roomCost,
  setPrice,
  sumCosts,
  unsetPrice,
} from '../../protocol/index.ts';
import { nameAgent } from '../../team/cost/agent-names.ts';
import type { Feature } from '../feature.ts';

/** More than a client holds of a timeline. */
const LINES_TO_CORRECT = 500;

export const serveCosts: Feature = ({ team, rooms, feed }) => {
  const { activity, costs, log } = team.services;
  const { prices } = costs;

  async function correctClients(): Promise<void> {
    for (const { id } of await rooms.hub.listRooms()) {
      feed.refresh(id);
      if (!feed.isFollowed(id)) continue;
      for (const entry of await activity.costLines(id, LINES_TO_CORRECT))
        feed.publish(id, { type: 'entry', entry });
    }
  }

  activity.priceLinesWith((roomId, turnsStarted) => costs.ofTurnsStarted(roomId, turnsStarted));
  prices.watch();
  prices.events.on('changed', () => {
    correctClients().catch((error: unknown) => log(`New prices were not shown: ${errorMessage(error)}`));
  });

  return (client) => {
    client.handle(roomCost, async ({ since, limit, before, ...params }) => {
      const roomId = await rooms.resolve(params.roomId);
      const [agents, turns] = await Promise.all([
        costs.byAgent(roomId, since),
        costs.turns(roomId, { since, before, limit: limit + 1 }),
      ]);
      return {
        roomId,
        total: sumCosts(agents.map(({ cost }) => cost)),
        agents: await Promise.all(
          agents.map(async (agent) => ({ ...agent, ...(await nameAgent(team, roomId, agent.id)) })),
        ),
        turns: turns.slice(0, limit),
        hasOlderTurns: turns.length > limit,
      };
    });
    client.handle(listPrices, async () => {
      const table = await prices.table();
      return { file: prices.path, prices: table.list(), problem: table.problem };
    });
    client.handle(setPrice, async ({ model, ...rates }) => {
      const price = await prices.set(model, rates);
      return { price, problem: (await prices.table()).problem };
    });
    client.handle(unsetPrice, async ({ model }) => {
      await prices.unset(model);
      const table = await prices.table();
      return { price: table.find(model) ?? null, problem: table.problem };
    });
    client.handle(ensurePriceFile, async () => {
      await prices.ensure();
      return { file: prices.path };
    });
  };
};
