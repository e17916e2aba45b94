/** One agent in one room: takes turn after turn while messages wait, and deals with each way a turn can end. */
import type { ApprovalDecision, Failure } from '../../harness/coding-agent.ts';
import { HubError } from '../../hub/client/hub.ts';
import type { HubMessage, Member } from '../../hub/client/model.ts';
import { errorMessage, oneLine, type ApprovalRequest } from '../../protocol/index.ts';
import { decisionOf, type Asker } from '../approvals/approvals.ts';
import type { Seat } from '../services.ts';
import { CRASH_LIMIT, type Halt } from '../store/session-records.ts';
import { roomTools } from '../tools/room-tools.ts';
import { Briefing } from './briefing.ts';
import { seekConsent } from './consent.ts';
import { IdleTimer } from './idle-timer.ts';
import { Inbox } from './inbox.ts';
import { ProgressMeter } from './progress.ts';
import { ToolProcess } from './tool-process.ts';
import { Turn, type TurnEnding } from './turn.ts';
import { Voice } from './voice.ts';

const RECEIPT_REASON_CHARACTERS = 1000;
const INTERRUPTED = 'You interrupted the turn.';

export interface SessionListener {
  changed(): void;
  turnEnded(turn: { askedPerson: boolean }): Promise<void>;
}

export class Session {
  private readonly inbox: Inbox;
  private readonly briefing: Briefing;
  private readonly progress: ProgressMeter;
  private readonly asker: Asker;
  private readonly stopping = new AbortController();
  private readonly consentsSought = new Map<string, Promise<void>>();
  private process: ToolProcess | undefined;
  private turn: { current: Turn; ended: AbortController } | undefined;
  private loop: Promise<void> | undefined;
  private readonly idleTimer: IdleTimer;
  private starting = false;
  private woken = false;
  private retrying = false;
  private warming = false;
  /** Set after a fault of Band's own, when even the store may be out of reach. */
  fault: string | undefined;

  constructor(
    private readonly seat: Seat,
    private readonly listener: SessionListener,
  ) {
    this.inbox = new Inbox(seat, (stranger) => this.seekConsent(stranger));
    this.briefing = new Briefing(seat);
    this.progress = new ProgressMeter(seat.files);
    this.idleTimer = new IdleTimer(seat.services, {
      isInUse: async () => (await this.process?.processes.hasBackgroundWork()) ?? false,
      release: async () => this.process?.release(),
    });
    const agent = { id: seat.agentId, name: seat.agent().name };
    this.asker = { roomId: seat.roomId, folder: seat.files.folder, agent, granted: new Set() };
  }

  get state(): 'stopped' | 'starting' | 'idle' | 'working' {
    if (this.starting) return 'starting';
    if (this.turn) return 'working';
    return this.process ? 'idle' : 'stopped';
  }

  get isBusy(): boolean {
    return this.loop !== undefined || this.consentsSought.size > 0;
  }

  /** A message may be waiting. This never cuts a turn short. */
  wake(): void {
    if (this.stopping.signal.aborted) return;
    this.woken = true;
    this.idleTimer.cancel();
    this.turn?.current.offerMail();
    this.loop ??= this.work().finally(() => {
      this.loop = undefined;
      if (this.woken) this.wake();
      else if (this.process && !this.stopping.signal.aborted) this.idleTimer.start();
      this.listener.changed();
    });
  }

  /** Continue and Retry: lifts a pause, and queues every failed message again. */
  retry(): void {
    this.retrying = true;
    this.wake();
  }

  /** Start: like Retry, and the tool is made ready even with nothing to do. */
  start(): void {
    this.warming = true;
    this.retry();
  }

  async interrupt(): Promise<void> {
    this.turn?.ended.abort(INTERRUPTED);
    await this.process?.tool.abort();
  }

  /** Resolves once the tool is gone and its unfinished messages wait again. */
  async stop(reason: string): Promise<void> {
    this.stopping.abort(reason);
    this.idleTimer.cancel();
    const resumeWaiting = this.seat.hub.stopWaiting(this.seat.roomId);
    try {
      await this.process?.tool.close();
      await Promise.all([this.loop, ...this.consentsSought.values()]);
      await this.closeTool();
      await this.inbox.giveBack([]).catch(leaveToNextClaim);
    } finally {
      resumeWaiting();
    }
  }

  private async work(): Promise<void> {
    this.fault = undefined;
    try {
      while (this.woken && !this.stopping.signal.aborted) {
        this.woken = false;
        if (!(await this.mayGoOn())) continue;
        const messages = await this.inbox.take('between-turns');
        if (messages.length === 0 && !this.warming) continue;
        this.warming = false;
        await this.deliver(messages);
        this.woken = true;
      }
    } catch (error) {
      await this.survive(error);
    }
  }

  /** Work that was paused or stopped goes on only when asked to, and not because a teammate was written to. */
  private async mayGoOn(): Promise<boolean> {
    const { record, hub, roomId, services } = this.seat;
    const halt = await record.halt();
    if (halt?.marker) return (this.retrying = this.warming = false);
    if (this.retrying) {
      this.retrying = false;
      if (halt) await record.saveHalt(undefined);
      await this.inbox.revive({ evenIfGivenUp: true });
      return true;
    }
    if (!halt || halt.state === 'failed') return true;
    const canLift = (sender: Member): boolean =>
      halt.state === 'stopped'
        ? sender.id === services.person.id
        : sender.kind === 'person' || halt.state === 'interrupted';
    const backlog = await hub.listBacklog(roomId);
    return this.inbox.acceptsAny(backlog.filter(({ sender, at }) => at > halt.at && canLift(sender)));
  }

  private async deliver(messages: HubMessage[]): Promise<void> {
    const { seat, inbox, briefing, progress } = this;
    if (await seat.record.halt()) await seat.record.saveHalt(undefined);
    let process: ToolProcess;
    try {
      [process] = await this.whileStarting(messages);
    } catch (error) {
      if (this.stopping.signal.aborted) return this.afterUnfinished(messages, { outcome: 'aborted' });
      return this.halt(messages, 'failed', `could not start. ${errorMessage(error)}`);
    }
    if (messages.length === 0) return;
    const voice = new Voice(seat, progress, await seat.record.obligations());
    const ended = new AbortController();
    const stopping = AbortSignal.any([this.stopping.signal, ended.signal]);
    const current = new Turn({ seat, tool: process.tool, inbox, briefing, progress, voice, stopping });
    this.turn = { current, ended };
    this.listener.changed();
    if (this.woken) current.offerMail();
    const ending = await current
      .run(messages)
      .catch((error: unknown) => this.ifCutOffByHub(error))
      .finally(() => {
        ended.abort('The turn ended.');
        this.turn = undefined;
      });
    if (!ending) {
      briefing.owe('start');
      return inbox.giveBack(voice.incoming);
    }
    if (ending.outcome === 'aborted' && ended.signal.reason === INTERRUPTED) {
      await voice.abandon();
      await this.notice('info', 'was interrupted, and waits for its next message.');
    } else if (ending.outcome !== 'completed') await this.afterUnfinished(voice.incoming, ending);
    await this.listener.turnEnded(voice);
  }

  /** The hub's Stop can overtake its hint. Undefined then: the messages wait again, and the hint ends the session. */
  private ifCutOffByHub(error: unknown): TurnEnding | undefined {
    if (!(error instanceof HubError)) throw error;
    if (this.stopping.signal.aborted) return { outcome: 'aborted' };
    if (error.code !== 'agent_stopped') throw error;
    return undefined;
  }

  /** The files are noted while the tool starts, and both are done before the model is asked anything. */
  private async whileStarting(messages: HubMessage[]): Promise<[ToolProcess, void]> {
    const fromPerson = messages.some(({ sender }) => sender.kind === 'person');
    this.starting = this.process?.isReleased ?? true;
    this.listener.changed();
    const starts = [
      this.startTool({ willPrompt: messages.length > 0 }),
      fromPerson ? this.seat.files.openRequest() : Promise.resolve(),
    ] as const;
    await Promise.allSettled(starts);
    this.starting = false;
    return Promise.all(starts);
  }

  private async startTool(purpose: { willPrompt: boolean }): Promise<ToolProcess> {
    if (this.process?.exceedsPermission) await this.closeTool();
    if (!this.process) this.asker.agent = { id: this.seat.agentId, name: this.seat.agent().name };
    this.process ??= await ToolProcess.prepare(this.seat, {
      roomTools: roomTools(this.seat, () => this.turn?.current.voice),
      approve: (request, signal) => this.approve(request, signal),
      ask: (request) => this.seat.services.approvals.ask(this.asker, request, this.stopping.signal),
      warn: (text) => this.warn(text),
    });
    await this.process.regain();
    this.stopping.signal.throwIfAborted();
    const memory = await this.process.start(purpose);
    this.briefing.skills = this.process.skills;
    if (memory !== 'warm') this.briefing.owe(memory);
    if (memory === 'not-resumed')
      await this.notice('info', 'could not resume its conversation, and starts a new one.');
    return this.process;
  }

  private async afterUnfinished(messages: HubMessage[], ending: TurnEnding): Promise<void> {
    // The model may never have seen what this turn was told.
    this.briefing.owe('start');
    const { aborted, reason } = this.stopping.signal;
    if (aborted) return this.halt(messages, 'interrupted', `was interrupted. ${String(reason)}`);
    if (ending.outcome !== 'failed')
      return this.halt(messages, 'paused', 'was interrupted by its coding tool.');
    const { failure } = ending;
    if (failure.reason === 'crashed') return this.afterCrash(messages, failure);
    const canContinue = failure.reason === 'usage-limit' || failure.reason === 'max-turns';
    return this.halt(
      messages,
      canContinue ? 'paused' : 'failed',
      `${canContinue ? 'paused' : 'failed'}. ${failure.message}`,
    );
  }

  private async afterCrash(messages: HubMessage[], { message }: Failure): Promise<void> {
    await this.closeTool();
    const givenUp = await this.inbox.afterCrash(messages, `It crashed the coding tool ${CRASH_LIMIT} times.`);
    if (givenUp.length === 0) return this.notice('error', `crashed, and is started again. ${message}`);
    const what = `crashed ${CRASH_LIMIT} times on the same message, and gave up on it. ${message}`;
    await this.seat.services.records.noteLoss(this.seat.roomId, `${this.asker.agent.name} ${what}`);
    await this.halt([], 'failed', what);
  }

  /** Keeps the messages, tells the person why, and ends the tool so that a fix applies to the next try. */
  private async halt(messages: HubMessage[], state: Halt['state'], what: string): Promise<void> {
    const detail = `${this.asker.agent.name} ${what}`;
    // A Retry from before this halt was no answer to it.
    this.retrying = false;
    // A hub's clock may be ahead, and the turn's own messages must not pass for later ones that lift the halt.
    const at = Math.max(Date.now(), ...(state === 'failed' ? [] : messages.map((message) => message.at)));
    await this.seat.record.saveHalt({ state, detail, at });
    if (state === 'failed') await this.inbox.fail(messages, oneLine(detail, RECEIPT_REASON_CHARACTERS));
    else await this.inbox.giveBack(messages).catch(leaveToNextClaim);
    await this.notice(state === 'failed' ? 'error' : 'info', what);
    await this.closeTool();
  }

  private async survive(error: unknown): Promise<void> {
    if (this.stopping.signal.aborted && error instanceof HubError) return;
    const { log } = this.seat.services;
    log(`${this.asker.agent.name}: ${error instanceof Error ? error.stack : String(error)}`);
    const what = `stopped on a fault in Band: ${errorMessage(error)}`;
    this.fault = `${this.asker.agent.name} ${what}`;
    await Promise.allSettled([this.closeTool(), this.notice('error', what)]);
    this.woken = false;
  }

  private async closeTool(): Promise<void> {
    const closing = this.process?.close();
    this.process = undefined;
    await closing;
  }

  private async approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalDecision> {
    // A project's file is asked about as the tool starts.
    if (!this.turn && request.kind !== 'project-file') return { allow: false, reason: 'No turn is running.' };
    const anyEnd = AbortSignal.any([this.stopping.signal, signal, this.turn?.ended.signal ?? signal]);
    return decisionOf(await this.seat.services.approvals.ask(this.asker, request, anyEnd));
  }

  private seekConsent(stranger: Member): void {
    if (this.consentsSought.has(stranger.id)) return;
    const sought = seekConsent(this.seat, this.asker, stranger, this.stopping.signal)
      .then(
        () => this.wake(),
        (error: unknown) => this.seat.services.log(`Consent was not settled: ${errorMessage(error)}`),
      )
      .finally(() => {
        this.consentsSought.delete(stranger.id);
        this.listener.changed();
      });
    this.consentsSought.set(stranger.id, sought);
  }

  private warn(text: string): void {
    const { activity, log } = this.seat.services;
    activity
      .notice(this.seat.roomId, 'info', `${this.asker.agent.name}: ${text}`)
      .catch((error: unknown) => log(errorMessage(error)));
  }

  private notice(level: 'info' | 'error', what: string): Promise<void> {
    const text = `${this.asker.agent.name} ${what}`;
    if (level === 'error') this.seat.services.log(text);
    return this.seat.services.activity.notice(this.seat.roomId, level, text);
  }
}

/** What the hub did not take back stays marked as in a turn, and is claimed again like the leavings of a crash. */
function leaveToNextClaim(error: unknown): void {
  if (!(error instanceof HubError)) throw error;
}
