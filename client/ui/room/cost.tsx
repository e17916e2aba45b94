/** What a room has cost: a line in the timeline for each request, and a pane by agent and by turn. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Button, Icon, Problem, Sentence } from '../controls.tsx';
import { Fetched } from '../state/fetched.ts';
import type { Store } from '../state/store.ts';
import { Time } from '../time.tsx';

const FIRST_TURNS = 20;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

const endings: Partial<Record<protocol.TurnCost['outcome'], string>> = {
  aborted: 'Interrupted',
  failed: 'Failed',
  lost: 'Cut off',
};

export function CostLine({ cost }: { cost: protocol.Cost }): VNode {
  const restsOnPrices = cost.estimated || cost.unpricedTokens > 0;
  return (
    <div class="notice description">
      <Icon name="credit-card" />
      <p class="plain">Request cost: {protocol.describeSpending(cost)}</p>
      {restsOnPrices && cost.priceProblem && <Icon name="warning" label={cost.priceProblem} />}
    </div>
  );
}

export function CostBreakdown({ store, room }: { store: Store; room: protocol.Room }): VNode {
  const limit = useSignal(FIRST_TURNS);
  const fetched = useMemo(
    () =>
      new Fetched(() => store.transport.request(protocol.roomCost, { roomId: room.id, limit: limit.peek() })),
    [store, room.id],
  );
  // The room changes at every step of a turn, and these only when the answer would.
  const facts = JSON.stringify([room.cost, room.participants.map(({ name }) => name)]);
  useLayoutEffect(() => void fetched.load(), [fetched, facts, limit.value]);

  const { agents = [], turns = [], hasOlderTurns = false } = fetched.value.value ?? {};
  const canShowMore = limit.value < protocol.MOST_TURNS_A_PAGE;
  const showMore = (): void => void (limit.value = Math.min(limit.value * 5, protocol.MOST_TURNS_A_PAGE));
  const notes = [
    ...(room.cost.estimated ? ['~ is estimated from list prices.'] : []),
    ...protocol.explainUnknownCost(room.cost),
  ];
  return (
    <>
      <Problem text={room.cost.priceProblem ?? fetched.problem.value} />
      <ul aria-label="Cost by agent">
        {agents.map((agent) => (
          <li key={agent.id}>
            <AgentFold agent={agent} turns={turns.filter(({ agentId }) => agentId === agent.id)} />
          </li>
        ))}
      </ul>
      <div class="pane-note cost-notes description">
        {hasOlderTurns && canShowMore && <Button onClick={showMore}>List older turns</Button>}
        {hasOlderTurns && !canShowMore && (
          <Sentence text={`\`band cost ${room.id.slice(0, 8)}\` lists every turn.`} />
        )}
        {room.cost.tokens > 0 && <p>{protocol.shortTokens(room.cost)} tokens in all.</p>}
        {notes.map((note) => (
          <Sentence key={note} text={note} />
        ))}
      </div>
    </>
  );
}

function AgentFold({ agent, turns }: { agent: protocol.AgentCost; turns: protocol.TurnCost[] }): VNode {
  const { name, removed, cost } = agent;
  const all = cost.turns ?? 0;
  return (
    <details class="agent-cost">
      <summary>
        <Icon name="chevron-right" />
        <span class="clip grow">
          {name}{' '}
          <span class="description">
            {removed && 'removed · '}
            {all === 1 ? '1 turn' : `${protocol.count(all)} turns`}
          </span>
        </span>
        <Amount cost={cost} />
      </summary>
      <ul aria-label={`Turns of ${name}`}>
        {turns.map((turn) => (
          <Turn key={turn.id} turn={turn} />
        ))}
        {all > turns.length && (
          <li class="turn-cost description">{protocol.count(all - turns.length)} older</li>
        )}
      </ul>
    </details>
  );
}

function Turn({ turn: { startedAt, outcome, model, usage, cost } }: { turn: protocol.TurnCost }): VNode {
  return (
    <li class="turn-cost">
      <span class="clip" title={model ?? undefined}>
        <Time at={startedAt} /> {[endings[outcome], model].filter(Boolean).join(' · ')}
      </span>
      <Amount cost={cost} />
      <span class="description" title={usage ? describeUsage(usage, protocol.count) : undefined}>
        {usage ? describeUsage(usage, (tokens) => compact.format(tokens)) : 'No tokens reported'}
      </span>
    </li>
  );
}

function describeUsage(usage: protocol.TokenCounts, format: (tokens: number) => string): string {
  const { inputTokens, cachedInputTokens, outputTokens } = usage;
  return `${format(inputTokens)} in (${format(cachedInputTokens)} cached), ${format(outputTokens)} out`;
}

function Amount({ cost }: { cost: protocol.Cost }): VNode {
  const whole = protocol.describeSpending(cost);
  return (
    <span class="amount" role="img" aria-label={whole} title={whole}>
      {protocol.shortCost(cost)}
    </span>
  );
}
