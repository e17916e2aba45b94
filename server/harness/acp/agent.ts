/** An ACP tool as a `CodingAgent`. It holds at most one process and one turn, and replaces a process that has ended. */
import type { AgentEvent, CodingAgent, CodingAgentOptions, SessionStart } from '../coding-agent.ts';
import type { LaunchOptions } from './profile.ts';
import { asAcpHarness, profiles } from './profiles.ts';
import { Session } from './session.ts';
import { Turn } from './turn.ts';

export function createAcpAgent(options: CodingAgentOptions): CodingAgent {
  return new AcpAgent({ ...options, type: asAcpHarness(options.type) });
}

class AcpAgent implements CodingAgent {
  private session: Session | undefined;
  private lastSessionId: string | undefined;
  private running: { turn: Turn; finished: Promise<void> } | undefined;

  constructor(private readonly options: LaunchOptions) {}

  async start(sessionId?: string): Promise<SessionStart> {
    return (await this.liveSession(sessionId).opened).start;
  }

  async *runSession(prompt: string, sessionId?: string): AsyncGenerator<AgentEvent, void> {
    // These tools cancel a running turn when they get a second prompt.
    while (this.running) await this.running.finished;
    const session = this.liveSession(sessionId);
    const turn = (session.turn = new Turn(this.options));
    const finished = turn.run(session.opened, prompt).then(() => {
      session.turn = undefined;
      this.running = undefined;
    });
    this.running = { turn, finished };
    try {
      yield* turn.events;
    } finally {
      // The reader may have left early, and a turn must not go on unseen.
      await turn.abort(finished);
    }
  }

  async join(text: string): Promise<boolean> {
    return this.running?.turn.join(text) ?? false;
  }

  async abort(): Promise<void> {
    await this.running?.turn.abort(this.running.finished);
  }

  async close(): Promise<void> {
    const { running, session } = this;
    // A turn that has begun is stopped first, so that the tool can say what it used.
    if (running?.turn.hasBegun) await this.abort();
    await Promise.all([this.abort(), session?.end()]);
  }

  private liveSession(sessionId: string | undefined): Session {
    if (this.session?.alive) return this.session;
    const { options } = this;
    const wanted = sessionId ?? this.lastSessionId;
    const session = new Session(profiles[options.type], options, wanted, this.session?.end());
    // Whoever asked for the session hears of a failure.
    session.opened.then(
      ({ start }) => (this.lastSessionId = start.sessionId),
      () => undefined,
    );
    return (this.session = session);
  }
}
