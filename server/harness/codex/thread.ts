/** One Codex conversation: opening or resuming it, and the requests that Band makes of it. */
import path from 'node:path';
import type { CodingAgentOptions, SessionStart } from '../coding-agent.ts';
import { Refusal, type AppServer } from './app-server.ts';
import { lacks } from './failures.ts';
import { Ignored, ThreadOpened, TurnNotice } from './messages.ts';
import { instructionsFor, threadSettings, turnSettings, type ThreadContext } from './thread-settings.ts';

/** `$name` makes Codex add that skill's text to a prompt, and `[@name](…)` a plugin's. */
const mention = /\$\S|\[@/;

export class Thread {
  readonly id: string;
  readonly model: string;

  private constructor(
    readonly server: AppServer,
    opened: ThreadOpened,
    readonly resumed: boolean,
    private readonly settings: object,
    private newRoleText: string | undefined,
  ) {
    this.id = opened.thread.id;
    this.model = opened.model;
  }

  static async open(
    server: AppServer,
    options: CodingAgentOptions,
    context: ThreadContext,
    threadId: string | undefined,
  ): Promise<Thread> {
    if (options.skillsRoot) {
      await server.request(
        'skills/extraRoots/set',
        { extraRoots: [path.join(options.skillsRoot, 'skills')] },
        Ignored,
      );
    }
    const settings = threadSettings(options, context);
    const resumed = threadId === undefined ? undefined : await resume(server, threadId, settings, options);
    // Only raw events tell of a call that Codex rejects, and `thread/resume` cannot switch them on.
    const fresh = { ...settings, experimentalRawEvents: true };
    const opened = resumed ?? (await server.request('thread/start', fresh, ThreadOpened));
    // Codex ignores a setting that it does not know, and the agent must not run with more than it was given.
    if (opened.sandbox.type !== 'readOnly') throw lacks('it did not apply the read-only sandbox');
    const forTurns = turnSettings(options.permission, context.choice);
    return new Thread(server, opened, resumed !== undefined, forTurns, resumed && instructionsFor(options));
  }

  get start(): SessionStart {
    return { sessionId: this.id, resumed: this.resumed };
  }

  /** Resolves to the turn's id. */
  async startTurn(prompt: string): Promise<string> {
    // A resumed thread keeps its first role text until it is compacted, and does not tell what that text is.
    if (this.newRoleText) {
      await this.tell(
        `These instructions replace the earlier ones about your role.\n\n${this.newRoleText}`,
        'developer',
      );
      this.newRoleText = undefined;
    }
    // Text that is put straight into the history reads the same to the model, and is not searched for mentions.
    const direct = mention.test(prompt);
    if (direct) await this.tell(prompt);
    const input = direct ? [] : [{ type: 'text', text: prompt }];
    const { turn } = await this.server.request(
      'turn/start',
      { threadId: this.id, input, ...this.settings },
      TurnNotice,
    );
    return turn.id;
  }

  /** Adds a message that the model sees in its next request. */
  async tell(text: string, role: 'user' | 'developer' = 'user'): Promise<void> {
    const items = [{ type: 'message', role, content: [{ type: 'input_text', text }] }];
    await this.server.request('thread/inject_items', { threadId: this.id, items }, Ignored);
  }

  /** Codex reports a `userMessage` item with this `clientId` when it hands the text to the model. */
  async steer(turnId: string, text: string, clientId: string): Promise<void> {
    const input = [{ type: 'text', text }];
    const params = { threadId: this.id, expectedTurnId: turnId, clientUserMessageId: clientId, input };
    await this.server.request('turn/steer', params, Ignored);
  }

  async interrupt(turnId: string): Promise<void> {
    await this.server.request('turn/interrupt', { threadId: this.id, turnId }, Ignored);
  }

  /** An interrupt leaves running commands alive. */
  async endCommands(): Promise<void> {
    await this.server.request('thread/backgroundTerminals/clean', { threadId: this.id }, Ignored);
  }
}

async function resume(
  server: AppServer,
  threadId: string,
  settings: object,
  options: CodingAgentOptions,
): Promise<ThreadOpened | undefined> {
  try {
    return await server.request('thread/resume', { ...settings, threadId, excludeTurns: true }, ThreadOpened);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    options.log?.(`codex: could not resume ${threadId}: ${error.message}`);
    return undefined;
  }
}
