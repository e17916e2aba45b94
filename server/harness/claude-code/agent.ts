/** The Claude Code adapter: keeps one session warm, and starts it again when its process has gone. */
import {
  HarnessError,
  type AgentEvent,
  type CodingAgent,
  type CodingAgentOptions,
  type SessionStart,
} from '../coding-agent.ts';
import { findTool } from '../finding/find-tool.ts';
import { limitsOnProject } from './project-limits.ts';
import { loadSdk } from './sdk.ts';
import { Session } from './session.ts';
import { Turn } from './turn.ts';

const RESUME_TRIES = 2;

export function createClaudeCodeAgent(options: CodingAgentOptions): CodingAgent {
  return new ClaudeCodeAgent(options);
}

class ClaudeCodeAgent implements CodingAgent {
  /** The latest one, which may be starting or dead. */
  private session: Session | undefined;
  private starting: { session: Promise<Session>; cancel: AbortController } | undefined;
  private lastSessionId: string | undefined;
  private turn: Turn | undefined;

  constructor(private readonly options: CodingAgentOptions) {}

  async start(sessionId?: string): Promise<SessionStart> {
    return { ...(await this.warmSession(sessionId)).start };
  }

  async *runSession(prompt: string, sessionId?: string): AsyncGenerator<AgentEvent, void> {
    while (this.turn && !this.turn.endSignal.aborted) await this.turn.ended;
    const turn = (this.turn = new Turn(this.options.folder));
    this.warmSession(sessionId)
      .then(async (session) => {
        turn.events.push({ type: 'session-start', ...session.start, model: session.model });
        await turn.events.caughtUp();
        return session.run(turn, prompt);
      })
      .catch((error: unknown) => {
        const { reason, message } = asHarnessError(error);
        turn.fail({ reason, message });
      });
    try {
      yield* turn.events;
    } finally {
      // A reader that leaves early must not leave the agent working unseen.
      if (!turn.endSignal.aborted) await this.abort();
    }
  }

  async join(text: string): Promise<boolean> {
    return this.turn?.join(text) ?? false;
  }

  async holdsWrites(): Promise<boolean> {
    return this.session?.hasCalledHook ?? false;
  }

  async abort(): Promise<void> {
    const turn = this.turn;
    if (!turn) return;
    turn.abort();
    await this.session?.stop(turn.ended);
  }

  async close(): Promise<void> {
    const starting = this.starting;
    starting?.cancel.abort();
    await this.abort();
    await this.session?.close();
    await starting?.session.catch(() => undefined);
  }

  private async warmSession(sessionId: string | undefined): Promise<Session> {
    if (this.starting) return this.starting.session;
    if (this.session?.alive) return this.session;
    const cancel = new AbortController();
    const session = this.launch(sessionId ?? this.lastSessionId, cancel.signal)
      .catch((error: unknown) => Promise.reject(asHarnessError(error)))
      .finally(() => (this.starting = undefined));
    this.starting = { session, cancel };
    return session;
  }

  private async launch(sessionId: string | undefined, cancelled: AbortSignal): Promise<Session> {
    const { command, environment } = this.options;
    const [tool, sdk, projectLimits] = await Promise.all([
      findTool({ harness: 'claude-code', command, environment }),
      loadSdk(),
      limitsOnProject(this.options),
      this.session?.close(),
    ]);
    const open = async (resume?: string): Promise<Session> => {
      if (cancelled.aborted)
        throw new HarnessError('crashed', 'Claude Code was stopped before it had started.');
      const session = (this.session = new Session(this.options, { sdk, tool, projectLimits, resume }));
      await session.ready();
      this.lastSessionId = session.start.sessionId;
      return session;
    };
    if (!sessionId) return open();
    // Claude Code exits when a conversation is missing or damaged. One exit may as well be a kill.
    for (let tries = 0; tries < RESUME_TRIES; tries++) {
      try {
        return await open(sessionId);
      } catch (error) {
        const { reason, message } = asHarnessError(error);
        if (reason !== 'crashed') throw error;
        this.options.log?.(`The conversation ${sessionId} could not be resumed: ${message}`);
      }
    }
    return open();
  }
}

function asHarnessError(error: unknown): HarnessError {
  if (error instanceof HarnessError) return error;
  return new HarnessError(
    'crashed',
    `Claude Code could not be started (${String(error)}). Run \`band doctor\`.`,
  );
}
