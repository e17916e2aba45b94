/** Codex as a `CodingAgent`. */
import type { CodingAgent, CodingAgentOptions } from '../coding-agent.ts';
import { WarmAgent } from '../warm-agent.ts';
import { Session } from './session.ts';
import type { Thread } from './thread.ts';
import { Turn } from './turn.ts';

export function createCodexAgent(options: CodingAgentOptions): CodingAgent {
  return new CodexAgent(options);
}

class CodexAgent extends WarmAgent<Thread, Turn> {
  constructor(private readonly options: CodingAgentOptions) {
    super();
  }

  async close(): Promise<void> {
    await Promise.all([this.abort(), this.session?.end()]);
  }

  protected newSession(threadId: string | undefined, earlier: Promise<void> | undefined): Session {
    return new Session(this.options, threadId, earlier);
  }

  protected newTurn(): Turn {
    return new Turn(this.options);
  }

  protected override leave(turn: Turn, finished: Promise<void>): Promise<void> {
    return turn.signal.aborted ? finished : super.leave(turn, finished);
  }
}
