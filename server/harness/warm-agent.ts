/** What the Codex and ACP adapters share: at most one process and one turn, and a new process when the last has ended. */
import type { AgentEvent, CodingAgent, SessionStart } from './coding-agent.ts';

interface Opening {
  start: SessionStart;
}

interface WarmTurn<Opened> {
  events: AsyncIterable<AgentEvent>;
  /** Never rejects: a failure is an event. */
  run(opened: Promise<Opened>, prompt: string): Promise<void>;
  join(text: string): Promise<boolean> | boolean;
  abort(finished: Promise<void>): Promise<void>;
}

interface WarmSession<Opened, Turn> {
  opened: Promise<Opened>;
  alive: boolean;
  turn: Turn | undefined;
  end(): Promise<void>;
}

export abstract class WarmAgent<
  Opened extends Opening,
  Turn extends WarmTurn<Opened>,
> implements CodingAgent {
  protected session: WarmSession<Opened, Turn> | undefined;
  protected running: { turn: Turn; finished: Promise<void> } | undefined;
  private lastSessionId: string | undefined;

  /** `earlier` settles once the process before it has gone. */
  protected abstract newSession(
    sessionId: string | undefined,
    earlier: Promise<void> | undefined,
  ): WarmSession<Opened, Turn>;

  protected abstract newTurn(): Turn;

  abstract close(): Promise<void>;

  async start(sessionId?: string): Promise<SessionStart> {
    return (await this.liveSession(sessionId).opened).start;
  }

  async *runSession(prompt: string, sessionId?: string): AsyncGenerator<AgentEvent, void> {
    // A second prompt would cancel the running turn, or become part of it.
    while (this.running) await this.running.finished;
    const session = this.liveSession(sessionId);
    const turn = (session.turn = this.newTurn());
    const finished = turn.run(session.opened, prompt).then(() => {
      session.turn = undefined;
      this.running = undefined;
    });
    this.running = { turn, finished };
    try {
      yield* turn.events;
    } finally {
      await this.leave(turn, finished);
    }
  }

  async join(text: string): Promise<boolean> {
    return this.running?.turn.join(text) ?? false;
  }

  async abort(): Promise<void> {
    await this.running?.turn.abort(this.running.finished);
  }

  /** The reader may have left early, and a turn must not go on unseen. */
  protected leave(turn: Turn, finished: Promise<void>): Promise<void> {
    return turn.abort(finished);
  }

  private liveSession(sessionId: string | undefined): WarmSession<Opened, Turn> {
    if (this.session?.alive) return this.session;
    const session = this.newSession(sessionId ?? this.lastSessionId, this.session?.end());
    // Whoever asked for the session hears of a failure.
    session.opened.then(
      ({ start }) => (this.lastSessionId = start.sessionId),
      () => undefined,
    );
    return (this.session = session);
  }
}
