/** Keeps the dollars that a tool has named during a turn, when it can name no total at the end, as after a crash. */
import type { AgentEvent } from '../../harness/coding-agent.ts';

export class ReportedDollars {
  /** Set once a result was given a figure that may fall short. */
  isPartial = false;
  private latest: number | null = null;

  /** The price table may lack the model, and a budget would then forget all that the turn spent. */
  carryInto(event: AgentEvent): AgentEvent {
    if (event.type === 'usage') this.latest = event.usage.costUsd;
    if (event.type !== 'session-result' || event.usage.costUsd !== null || this.latest === null) return event;
    this.isPartial = true;
    return { ...event, usage: { ...event.usage, costUsd: this.latest } };
  }
}
