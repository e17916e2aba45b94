/** Tells whether a turn ended during a model request. The vendor bills that request, and no tool reports all of it. */
import type { AgentEvent } from '../../harness/coding-agent.ts';

export class OpenRequest {
  private state: 'asked' | 'streaming' | 'answered' = 'asked';
  private wasRefused = false;

  constructor(private readonly stopping: AbortSignal) {}

  observe(event: AgentEvent): void {
    if (event.type === 'text-delta') this.state = 'streaming';
    else if (event.type === 'tool-use') this.state = 'answered';
    // A call that Stop ends leads to no further request.
    else if (event.type === 'tool-result' && !this.stopping.aborted) this.state = 'asked';
    else if (event.type === 'error') this.wasRefused = event.reason !== 'crashed';
  }

  wasCutShort({ outcome }: Extract<AgentEvent, { type: 'session-result' }>): boolean {
    if (outcome === 'completed') return false;
    return this.state === 'streaming' || (this.state === 'asked' && !this.wasRefused);
  }
}
