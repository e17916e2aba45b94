/** One Band turn. It is one Codex turn, and one more whenever an answer comes after the model has finished. */
import type { AgentEvent, CodingAgentOptions, Failure, TurnUsage } from '../coding-agent.ts';
import { EventQueue } from '../event-queue.ts';
import { Activity } from './activity.ts';
import type { ThreadListener } from './app-server.ts';
import { asyncQuestionForm, formFor } from './approval-forms.ts';
import { Approvals } from './approvals.ts';
import { asFailure, turnFailure } from './failures.ts';
import { LateInput } from './late-input.ts';
import {
  ItemNotice,
  RawItemNotice,
  RequestResolved,
  ResponseNotice,
  TextDelta,
  TurnNotice,
  type Item,
  type RequestId,
  type Tokens,
  type TurnState,
} from './messages.ts';
import type { Thread } from './thread.ts';
import { addTokens, noTokens } from './token-meter.ts';

/** How long Codex gets to stop a turn before its process is ended instead. */
const stopTimeoutMs = 10_000;

export class Turn implements ThreadListener {
  readonly events = new EventQueue<AgentEvent>();
  readonly approvals: Approvals;
  private readonly activity: Activity;
  private readonly lateInput: LateInput;
  private readonly stopping = new AbortController();
  private aborted = false;
  private tokens = noTokens;
  /** The latest model request. Codex adds it to its total only after that request's tool calls have ended. */
  private uncounted = noTokens;
  private reportedTokens = 0;
  private hasPrompted = false;
  private thread: Thread | undefined;
  /** The Codex turn that is running. Its id is known once Codex has accepted it. */
  private running: { id?: string; end(state: TurnState): void; fail(error: Error): void } | undefined;
  private crash: Error | undefined;

  constructor(private readonly options: CodingAgentOptions) {
    this.approvals = new Approvals(options);
    this.activity = new Activity(options.folder, (event) => this.events.push(event));
    this.lateInput = new LateInput(
      (text, id) => this.steer(text, id),
      () => this.events.push({ type: 'input-taken' }),
    );
  }

  /** Aborts when the turn ends, for whatever reason. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get codexTurnId(): string | undefined {
    return this.running?.id;
  }

  /** Never rejects. When it resolves, the last event has been pushed. */
  async run(opening: Promise<Thread>, prompt: string): Promise<void> {
    let failure: Failure | undefined;
    try {
      const thread = (this.thread = await opening);
      this.events.push({ type: 'session-start', ...thread.start, model: thread.model });
      await this.events.caughtUp(this.signal);
      let next: string | undefined = prompt;
      while (next !== undefined && !this.signal.aborted) {
        const { status, error } = await this.exchange(thread, next);
        if (status === 'interrupted') this.aborted = true;
        else if (status !== 'completed')
          throw turnFailure(error && { ...error, message: thread.server.scrub(error.message) });
        next = this.aborted ? undefined : await this.lateInput.takeRest(this.signal);
      }
      if (this.crash) throw this.crash;
    } catch (error) {
      failure = asFailure(error);
    }
    this.stop();
    if (this.aborted) await this.thread?.endCommands().catch(() => this.thread?.server.end());
    this.finish(this.aborted ? undefined : failure);
  }

  join(text: string): Promise<boolean> {
    return this.lateInput.join(text);
  }

  /** `finished` is what `run` returned. */
  async abort(finished: Promise<void>): Promise<void> {
    this.aborted = true;
    // The interrupt goes first, or Codex would take a withdrawn approval for a denial and ask the model again.
    this.interrupt();
    this.stop();
    const timer = setTimeout(() => void this.thread?.server.end(), stopTimeoutMs);
    await finished;
    clearTimeout(timer);
  }

  processEnded(failure: Error): void {
    this.crash = failure;
    this.stop();
    this.running?.fail(failure);
  }

  count(tokens: Tokens): void {
    this.tokens = addTokens(this.tokens, tokens);
    this.reportUsage();
  }

  /** For the turn's own thread, not for one that it started. */
  countOwn(tokens: Tokens): void {
    if (tokens.inputTokens > 0) this.uncounted = noTokens;
    this.count(tokens);
  }

  notified(method: string, params: unknown): void {
    if (method === 'item/agentMessage/delta') {
      const { itemId, delta } = TextDelta.parse(params);
      this.activity.text(itemId, delta);
    } else if (method === 'item/started' || method === 'item/completed') {
      const item = ItemNotice.safeParse(params).data?.item;
      if (item) this.follow(item, method === 'item/completed');
    } else if (method === 'rawResponseItem/completed') {
      const item = RawItemNotice.safeParse(params).data?.item;
      if (item) this.activity.raw(item);
    } else if (method === 'rawResponse/completed') {
      this.uncounted = ResponseNotice.safeParse(params).data?.usage ?? noTokens;
      this.reportUsage();
    } else if (method === 'serverRequest/resolved') {
      this.approvals.withdraw(RequestResolved.parse(params).requestId);
    } else if (method === 'turn/started' && this.running) {
      this.running.id = TurnNotice.parse(params).turn.id;
      // Codex refuses an interrupt that comes before this notice.
      if (this.aborted) this.interrupt();
    } else if (method === 'turn/completed') {
      const running = this.running;
      this.running = undefined;
      this.activity.quiet();
      running?.end(TurnNotice.parse(params).turn);
    }
  }

  asked(id: RequestId, method: string, params: unknown): void {
    const context = {
      folder: this.options.folder,
      changesOf: (itemId: string) => this.activity.changesOf(itemId),
    };
    if (this.thread) void this.approvals.answer(this.thread, id, formFor(method, params, context));
  }

  private exchange(thread: Thread, prompt: string): Promise<TurnState> {
    this.hasPrompted = true;
    return new Promise((end, fail) => {
      const running: NonNullable<Turn['running']> = (this.running = { end, fail });
      thread.startTurn(prompt).then((id) => (running.id = id), fail);
    });
  }

  private follow(item: Item, completed: boolean): void {
    if (!completed) {
      this.activity.started(item);
      if (item.type === 'userMessage' && item.clientId) this.lateInput.taken(item.clientId);
      if (this.activity.waitsForTool) this.lateInput.offerAnswers();
      return;
    }
    this.activity.completed(item);
    if (item.type === 'agentMessage' && item.questions?.length) {
      const form = asyncQuestionForm(item.questions);
      this.lateInput.expect(this.approvals.ask(form.request).then((decision) => form.reply(decision)));
    }
  }

  private async steer(text: string, clientId: string): Promise<boolean> {
    if (this.running) await this.activity.settled();
    const turnId = this.running?.id;
    if (!this.thread || turnId === undefined || this.signal.aborted || !this.activity.waitsForTool)
      return false;
    return this.thread.steer(turnId, text, clientId).then(
      () => true,
      () => false,
    );
  }

  /** It is refused when the turn has just ended, which is as good. */
  private interrupt(): void {
    if (this.running?.id !== undefined) this.thread?.interrupt(this.running.id).catch(() => undefined);
  }

  private stop(): void {
    this.stopping.abort();
    this.approvals.close();
  }

  private get usage(): TurnUsage {
    const tokens = addTokens(this.tokens, this.uncounted);
    if (this.thread && this.hasPrompted) return { model: this.thread.model, ...tokens, costUsd: null };
    return { ...tokens, costUsd: 0, ...(this.aborted && { isWhole: true }) };
  }

  /** Codex tells of a request twice, and repeats its total. */
  private reportUsage(): void {
    const { usage } = this;
    const tokens = usage.inputTokens + usage.outputTokens;
    if (tokens <= this.reportedTokens) return;
    this.reportedTokens = tokens;
    this.events.push({ type: 'usage', usage });
  }

  private finish(failure: Failure | undefined): void {
    const outcome = this.aborted ? 'aborted' : failure ? 'failed' : 'completed';
    this.activity.finish(outcome === 'completed');
    if (failure) this.events.push({ type: 'error', reason: failure.reason, message: failure.message });
    this.events.push({ type: 'session-result', outcome, usage: this.usage });
    this.events.end();
  }
}
