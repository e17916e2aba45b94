/** Codex as a `CodingAgent`. It holds at most one process and one turn, and replaces a process that has ended. */
import type { AgentEvent, CodingAgent, CodingAgentOptions, SessionStart } from '../coding-agent.ts';
import { Session } from './session.ts';
import { Turn } from './turn.ts';

export function createCodexAgent(options: CodingAgentOptions): CodingAgent {
  return new CodexAgent(options);
}

class CodexAgent implements CodingAgent {
  private session: Session | undefined;
  private lastThreadId: string | undefined;
  private running: { turn: Turn; finished: Promise<void> } | undefined;

  constructor(private readonly options: CodingAgentOptions) {}

  async start(sessionId?: string): Promise<SessionStart> {
    return (await this.liveSession(sessionId).opened).start;
  }

  async *runSession(prompt: string, sessionId?: string): AsyncGenerator<AgentEvent, void> {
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
      await (turn.signal.aborted ? finished : turn.abort(finished));
    }
  }

  async join(text: string): Promise<boolean> {
    return this.running?.turn.join(text) ?? false;
  }

  async abort(): Promise<void> {
    await this.running?.turn.abort(this.running.finished);
  }

  async close(): Promise<void> {
    await Promise.all([this.abort(), this.session?.end()]);
  }

  private liveSession(sessionId: string | undefined): Session {
    if (this.session?.alive) return this.session;
    const session = new Session(this.options, sessionId ?? this.lastThreadId, this.session?.end());
    // Whoever asked for the session hears of a failure.
    session.opened.then(
      (thread) => (this.lastThreadId = thread.id),
      () => undefined,
    );
    return (this.session = session);
  }
}
