/** `band cost`: every room's cost, or one room's by agent and by turn. */
import {
  type BandClient,
  count,
  describeSpending,
  hasCost,
  listRooms,
  MOST_TURNS_A_PAGE,
  oneLine,
  type ResultOf,
  roomCost,
  shortCost,
  shortTokens,
  sumCosts,
  type TurnCost,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { agentLabel, showCostNotes } from '../show/cost.ts';
import { bold, dim } from '../show/style.ts';
import { dateAndTime, printableLine, shortId, table } from '../show/text.ts';

export function show(roomId: string | undefined, options: OutputOptions): Promise<void> {
  return roomId === undefined ? showAllRooms(options) : showRoom(roomId, options);
}

async function showAllRooms(options: OutputOptions): Promise<void> {
  const { rooms } = await withServer((client) => client.request(listRooms, {}));
  const total = sumCosts(rooms.map(({ cost }) => cost));
  const rows = rooms
    .filter(({ cost }) => hasCost(cost))
    .map(({ id, updatedAt, title, cost }) => [
      shortId(id),
      dateAndTime(updatedAt),
      count(cost.turns ?? 0),
      shortTokens(cost),
      shortCost(cost),
      printableLine(oneLine(title, 40)),
    ]);
  const text = [
    ...table([['ROOM', 'UPDATED', 'TURNS', 'TOKENS', 'COST', 'TITLE'].map(dim), ...rows]),
    '',
    `${bold('Total')} ${describeSpending(total)}`,
    ...showCostNotes(total),
  ];
  print(
    options,
    [
      ...rooms.map(({ id, title, cost }) => ({ type: 'room-cost', id, title, cost })),
      { type: 'total-cost', cost: total },
    ],
    rows.length > 0 ? text : 'No turn has ended yet.',
  );
  if (total.priceProblem) warn(total.priceProblem);
}

async function showRoom(start: string, options: OutputOptions): Promise<void> {
  const { roomId, total, agents, turns } = await withServer((client) => readEveryTurn(client, start));
  const nameOf = ({ agentId }: TurnCost): string => agents.find(({ id }) => id === agentId)?.name ?? '';
  const turnRows = turns.map((turn) => [
    dateAndTime(turn.startedAt),
    printableLine(nameOf(turn)),
    printableLine(turn.model ?? 'unknown'),
    turn.outcome,
    ...(['inputTokens', 'cachedInputTokens', 'outputTokens'] as const).map((kind) =>
      turn.usage ? count(turn.usage[kind]) : 'unknown',
    ),
    shortCost(turn.cost),
  ]);
  const agentRows = agents.map((agent) => [
    agentLabel(agent),
    count(agent.cost.turns ?? 0),
    shortTokens(agent.cost),
    shortCost(agent.cost),
  ]);
  const text = [
    ...table([
      ['STARTED', 'AGENT', 'MODEL', 'OUTCOME', 'INPUT', 'CACHED', 'OUTPUT', 'COST'].map(dim),
      ...turnRows,
    ]),
    '',
    ...table([['AGENT', 'TURNS', 'TOKENS', 'COST'].map(dim), ...agentRows]),
    '',
    `${bold('Total')} ${describeSpending(total)}`,
    ...showCostNotes(total),
  ];
  print(
    options,
    [
      ...turns.map((turn) => ({ type: 'turn-cost', ...turn, agent: nameOf(turn) })),
      ...agents.map((agent) => ({ type: 'agent-cost', ...agent })),
      { type: 'total-cost', roomId, cost: total },
    ],
    turns.length > 0 ? text : 'No turn has ended in this room yet.',
  );
  if (total.priceProblem) warn(total.priceProblem);
}

/** Oldest first. */
async function readEveryTurn(client: BandClient, roomId: string): Promise<ResultOf<typeof roomCost>> {
  const query = { roomId, limit: MOST_TURNS_A_PAGE };
  const first = await client.request(roomCost, query);
  const turns = [...first.turns];
  for (let page = first; page.hasOlderTurns; turns.push(...page.turns)) {
    page = await client.request(roomCost, { ...query, before: turns.at(-1)?.id });
  }
  return { ...first, turns: turns.reverse() };
}
