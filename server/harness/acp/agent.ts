/** An ACP tool as a `CodingAgent`. */
import type { CodingAgent, CodingAgentOptions } from '../coding-agent.ts';
import { WarmAgent } from '../warm-agent.ts';
import type { LaunchOptions } from './profile.ts';
import { asAcpHarness, profiles } from './profiles.ts';
import { Session } from './session.ts';
import { Turn } from './turn.ts';

export function createAcpAgent(options: CodingAgentOptions): CodingAgent {
  return new AcpAgent({ ...options, type: asAcpHarness(options.type) });
}

class AcpAgent extends WarmAgent<Awaited<Session['opened']>, Turn> {
  constructor(private readonly options: LaunchOptions) {
    super();
  }

  async close(): Promise<void> {
    const { running, session } = this;
    // A turn that has begun is stopped first, so that the tool can say what it used.
    if (running?.turn.hasBegun) await this.abort();
    await Promise.all([this.abort(), session?.end()]);
  }

  protected newSession(sessionId: string | undefined, earlier: Promise<void> | undefined): Session {
    return new Session(profiles[this.options.type], this.options, sessionId, earlier);
  }

  protected newTurn(): Turn {
    return new Turn(this.options);
  }
}
