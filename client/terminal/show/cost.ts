/** Costs as a person reads them. */
import {
  type AgentCost,
  type Cost,
  describeSpending,
  explainUnknownCost,
} from '../../../server/protocol/index.ts';
import { dim } from './style.ts';
import { printableLine, table } from './text.ts';

export function agentLabel({ name, removed }: AgentCost): string {
  return printableLine(removed ? `${name} (removed)` : name);
}

export function showAgentCosts(agents: AgentCost[]): string[] {
  return table(agents.map((agent) => [`  ${agentLabel(agent)}`, describeSpending(agent.cost)]));
}

/** What goes under a table of short costs. */
export function showCostNotes(total: Cost): string[] {
  const marks = [
    ...(total.estimated ? ['~ includes an estimate from list prices ("band prices").'] : []),
    ...(total.usd === null && total.knownUsd > 0 ? ['+ lacks a part that is unknown.'] : []),
  ];
  return [...marks.map(dim), ...showWhyUnknown(total)];
}

export function showWhyUnknown(cost: Cost): string[] {
  return explainUnknownCost(cost).map((line) => dim(printableLine(line.replaceAll('`', '"'))));
}
