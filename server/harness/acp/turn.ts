/** One Band turn. It is one ACP prompt, and one more for each text that joins it or denial that stops it. */
import { RequestError, type PromptResponse, type SessionUpdate } from '@agentclientprotocol/sdk';
import { harnessTitles } from '../../protocol/vocabulary.ts';
import { HarnessError, type AgentEvent, type SessionStart } from '../coding-agent.ts';
import { EventQueue } from '../event-queue.ts';
import { Activity } from './activity.ts';
import { Approvals } from './approvals.ts';
import type { Connection } from './connection.ts';
import { asFailure, causeOf, modelFailure, type ModelError } from './failures.ts';
import { Meter } from './meter.ts';
import type { LaunchOptions } from './profile.ts';

export interface Conversation {
  connection: Connection;
  start: SessionStart;
  model: string | undefined;
}

/** How long the tool gets to stop a turn before its process is ended instead. */
const stopTimeoutMs = 10_000;
const cancelIntervalMs = 500;
const internalError = -32603;
/** Invisible, and no white space to any tool. */
export const wordJoiner = '\u2060';

export class Turn {
  readonly events = new EventQueue<AgentEvent>();
  readonly meter: Meter = new Meter(() => this.reportUsage());
  readonly activity: Activity;
  readonly approvals: Approvals;
  /** How the latest model request failed. The tools call that a normal end, so their drivers set this. */
  modelError: ModelError | undefined;
  private conversation: Conversation | undefined;
  private readonly prompts: Promise<unknown>[] = [];
  private interruptStart: ((reason: Error) => void) | undefined;
  private readonly aborting = new AbortController();
  private unseenTexts = 0;
  private aborted = false;
  /** Known only of a tool that asks before each request. */
  private isBetweenRequests = false;
  private gaveUp = false;
  private isOver = false;

  constructor(private readonly options: LaunchOptions) {
    this.activity = new Activity(options, (event) => this.events.push(event));
    this.approvals = new Approvals(options, this.activity);
  }

  get hasBegun(): boolean {
    return this.conversation !== undefined;
  }

  /** Never rejects. When it resolves, the last event has been pushed. */
  async run(opening: Promise<Conversation>, prompt: string): Promise<void> {
    let failure: unknown;
    let settle: (() => Promise<void>) | undefined;
    try {
      const interrupted = new Promise<never>((_resolve, reject) => (this.interruptStart = reject));
      const conversation = (this.conversation = await Promise.race([opening, interrupted]));
      this.events.push({ type: 'session-start', ...conversation.start, model: conversation.model });
      await this.admitsRequest();
      settle = conversation.connection.driver.watch?.(this, conversation.start.sessionId);
      if (!this.aborted) await this.converse(conversation, prompt);
    } catch (error) {
      failure = error;
    }
    this.isOver = true;
    this.approvals.close();
    const isCounted = await settle?.().then(
      () => true,
      () => false,
    );
    this.finish(failure, isCounted !== false);
  }

  async updated(update: SessionUpdate): Promise<void> {
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.activity.update(update);
      if (!this.activity.waitsForTool) this.reportTextsTaken();
    } else if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      const [{ text }, messageId] = [update.content, update.messageId ?? undefined];
      const isModelText = await this.conversation?.connection.driver.isModelText?.(text, messageId, this);
      if (isModelText !== false) this.activity.text(text, messageId);
    }
  }

  join(text: string): boolean {
    const { conversation } = this;
    if (!conversation?.connection.driver.queuesPrompts) return false;
    // A denial would end the tool's turn with the text unread.
    if (this.aborted || this.isOver || !this.activity.waitsForTool || this.approvals.isWaiting) return false;
    this.unseenTexts++;
    this.send(conversation, text);
    return true;
  }

  /** `finished` is what `run` returned. */
  async abort(finished: Promise<void>): Promise<void> {
    if (this.isOver) return finished;
    this.aborted = true;
    this.cancel();
    this.aborting.abort();
    this.interruptStart?.(new Error('it was stopped while starting'));
    // A tool ignores a cancel that comes before it has got going.
    const repeater = setInterval(() => this.cancel(), cancelIntervalMs);
    const timer = setTimeout(() => void this.conversation?.connection.end(), stopTimeoutMs);
    await finished;
    clearInterval(repeater);
    clearTimeout(timer);
  }

  /** Asked before a model request, where the tool waits for that. The reader may stop the turn over what it has used. */
  async admitsRequest(): Promise<boolean> {
    await this.events.caughtUp(this.aborting.signal);
    this.isBetweenRequests = this.aborted;
    return !this.aborted;
  }

  /** Fails the turn, where the tool would go on trying. */
  giveUp(error: ModelError): void {
    this.gaveUp = true;
    this.modelError = error;
    this.cancel();
  }

  private async converse(conversation: Conversation, prompt: string): Promise<void> {
    this.send(conversation, prompt);
    // An array's loop also visits the prompts that are added during it.
    for (const answered of this.prompts) {
      await answered;
      const reasons = this.approvals.takeDenials();
      const goesOn = !this.aborted && !this.modelError && conversation.connection.driver.stopsAtDenial;
      if (goesOn && reasons.length > 0) {
        this.send(conversation, `Your last request was denied. The reason: ${reasons.join(' ')}`);
      }
    }
  }

  private send({ connection, start }: Conversation, prompt: string): void {
    // A trip through UTF-8 mends half a surrogate pair, which strict parsers refuse.
    const whole = Buffer.from(prompt).toString();
    const plain = (connection.driver.defuse?.(whole) ?? whole).replace(/^(?=\s*\/)/, wordJoiner);
    const params = { sessionId: start.sessionId, prompt: [{ type: 'text', text: plain }] };
    const answered = connection.request<PromptResponse>('session/prompt', params).then(({ stopReason }) => {
      if (stopReason === 'refusal') this.modelError ??= { message: 'The model refused to answer' };
      if (stopReason === 'max_tokens') this.modelError ??= { message: 'The answer outgrew its token limit' };
      if (stopReason === 'cancelled' && !this.approvals.hasDenials && !this.gaveUp) this.aborted = true;
      if (stopReason !== 'max_turn_requests') return;
      const title = harnessTitles[this.options.type];
      throw new HarnessError(
        'max-turns',
        `${title} reached its limit of requests for one turn. Continue to go on.`,
      );
    });
    // Only the first failure is reported.
    answered.catch(() => undefined);
    this.prompts.push(answered);
  }

  /** The cancel goes first, or the tool would take a withdrawn approval for a denial and ask the model again. */
  private cancel(): void {
    this.conversation?.connection.cancel(this.conversation.start.sessionId);
    this.approvals.close();
  }

  private reportUsage(): void {
    // What is counted after an abort may be the part of a request that was cut short.
    if (!this.aborted)
      this.isBetweenRequests = this.conversation?.connection.driver.asksBeforeRequests === true;
    this.events.push({ type: 'usage', usage: this.meter.total(this.conversation?.model, false) });
  }

  private reportTextsTaken(): void {
    for (; this.unseenTexts > 0 && !this.aborted; this.unseenTexts--)
      this.events.push({ type: 'input-taken' });
  }

  private failureOf(thrown: unknown): HarnessError | undefined {
    const { type } = this.options;
    if (thrown instanceof RequestError && thrown.code === internalError) {
      return modelFailure(type, this.modelError ?? { message: causeOf(thrown) });
    }
    if (thrown !== undefined) return asFailure(type, thrown);
    return this.modelError && modelFailure(type, this.modelError);
  }

  private finish(thrown: unknown, isCounted: boolean): void {
    const failure = this.aborted ? undefined : this.failureOf(thrown);
    const outcome = this.aborted ? 'aborted' : failure ? 'failed' : 'completed';
    this.activity.finish();
    if (failure) {
      const message = this.conversation?.connection.scrub(failure.message) ?? failure.message;
      this.events.push({ type: 'error', reason: failure.reason, message });
    } else {
      this.reportTextsTaken();
    }
    // Only a request that the provider refused is known to have cost nothing.
    const mayBeShort = !isCounted || failure?.reason === 'crashed' || (this.meter.isEmpty && !failure);
    const usage = this.meter.total(this.conversation?.model, this.prompts.length > 0 && mayBeShort);
    if (this.aborted && (this.prompts.length === 0 || (this.isBetweenRequests && !mayBeShort)))
      usage.isWhole = true;
    this.events.push({ type: 'session-result', outcome, usage });
    this.events.end();
  }
}
