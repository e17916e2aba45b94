/** One agent in one room: takes turn after turn while messages wait. */
import { randomUUID } from 'node:crypto';
import type { ApprovalDecision } from '../../harness/coding-agent.ts';
import { HubError } from '../../hub/client/hub.ts';
import type { HubMessage } from '../../hub/client/model.ts';
import { errorMessage, type ApprovalRequest } from '../../protocol/index.ts';
import { decisionOf, type Asker } from '../approvals/approvals.ts';
import type { Seat } from '../services.ts';
import { roomTools } from '../tools/room-tools.ts';
import type { EndedTurn } from '../work/turn-watcher.ts';
import { Briefing } from './briefing.ts';
import { ConsentQuestions } from './consent.ts';
import { Halting, leaveToNextClaim } from './halting.ts';
import { IdleTimer } from './idle-timer.ts';
import { Inbox } from './inbox.ts';
import { ProgressMeter } from './progress.ts';
import { ToolProcess } from './tool-process.ts';
import { Turn, type TurnEnding } from './turn.ts';
import { Voice } from './voice.ts';

const INTERRUPTED = 'You interrupted the turn.';

export interface SessionListener {
  changed(): void;
  turnEnded(turn: EndedTurn): Promise<void>;
}

export class Session {
  private readonly inbox: Inbox;
  private readonly briefing: Briefing;
  private readonly halting: Halting;
  private readonly asker: Asker;
  private readonly stopping = new AbortController();
  private readonly consents: ConsentQuestions;
  private process: ToolProcess | undefined;
  private turn: { current: Turn; ended: AbortController } | undefined;
  private loop: Promise<void> | undefined;
  private readonly idleTimer: IdleTimer;
  private starting = false;
  private woken = false;
  private warming = false;
  /** Set after a fault of Band's own, when even the store may be out of reach. */
  fault: string | undefined;

  constructor(
    private readonly seat: Seat,
    private readonly listener: SessionListener,
  ) {
    this.consents = new ConsentQuestions(seat, this.stopping.signal, {
      wake: () => this.wake(),
      changed: () => listener.changed(),
    });
    this.inbox = new Inbox(seat, (stranger) => this.consents.ask(this.asker, stranger));
    this.briefing = new Briefing(seat);
    this.halting = new Halting(seat, this.inbox, {
      name: () => this.asker.agent.name,
      closeTool: () => this.closeTool(),
    });
    this.idleTimer = new IdleTimer(seat.services, {
      isInUse: async () => (await this.process?.processes.hasBackgroundWork()) ?? false,
      release: async () => this.process?.release(),
    });
    const agent = { id: seat.agentId, name: seat.agent().name };
    this.asker = { roomId: seat.roomId, folder: seat.work.folder, agent, granted: new Set() };
  }

  get state(): 'stopped' | 'starting' | 'idle' | 'working' {
    if (this.starting) return 'starting';
    if (this.turn) return 'working';
    return this.process ? 'idle' : 'stopped';
  }

  get isBusy(): boolean {
    return this.loop !== undefined || this.consents.isAnyOpen;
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

  /** A note of Band's is waiting. It joins a running turn if it can. */
  offerNote({ wakes }: { wakes: boolean }): void {
    this.briefing.expectNote();
    if (wakes) this.wake();
    else this.turn?.current.offerMail();
  }

  /** Continue and Retry: lifts a pause, and queues every failed message again. */
  retry(): void {
    this.halting.retrying = true;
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
      await Promise.all([this.loop, this.consents.ended()]);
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
        const { warming } = this;
        this.warming = false;
        if (!(await this.halting.mayGoOn()) || (await this.halting.isOverBudget())) continue;
        const messages = await this.inbox.take('between-turns');
        const willPrompt = messages.length > 0 || (await this.halting.isWokenByNote());
        if (!willPrompt && !warming) continue;
        const ended = await this.deliver(messages, willPrompt);
        if (ended) await this.listener.turnEnded(ended);
        this.woken = true;
      }
    } catch (error) {
      await this.survive(error);
    }
  }

  /** Undefined when no turn came of it. */
  private async deliver(messages: HubMessage[], willPrompt: boolean): Promise<EndedTurn | undefined> {
    const { seat, stopping } = this;
    if (await seat.record.halt()) await seat.record.saveHalt(undefined);
    let process: ToolProcess | undefined;
    const startAndRun = async (): Promise<EndedTurn | undefined> => {
      process = await this.whileStarting(messages, willPrompt);
      return willPrompt ? this.takeTurn(process, messages) : undefined;
    };
    try {
      return await seat.work.turnLocks.hold(seat.agentId, startAndRun, stopping.signal);
    } catch (error) {
      if (process) throw error;
      if (stopping.signal.aborted) await this.afterUnfinished(messages, { outcome: 'aborted' });
      else await this.halting.halt(messages, 'failed', `could not start. ${errorMessage(error)}`);
      return undefined;
    }
  }

  private async takeTurn(
    { tool, agent, place, processes }: ToolProcess,
    messages: HubMessage[],
  ): Promise<EndedTurn | undefined> {
    const { seat, inbox, briefing } = this;
    const id = randomUUID();
    const progress = new ProgressMeter(() => seat.work.checkpoints.changedSinceLastLook(id));
    const voice = new Voice(seat, progress, await seat.record.obligations());
    const ended = new AbortController();
    const stopping = AbortSignal.any([this.stopping.signal, ended.signal]);
    let pausedFor: string | undefined;
    const pause = (reason: string): void => {
      if (stopping.aborted) return;
      ended.abort((pausedFor = reason));
      tool.abort().catch((error: unknown) => seat.services.log(errorMessage(error)));
    };
    const hasBackgroundWork = (): Promise<boolean> => processes.hasBackgroundWork().catch(() => false);
    const watched = { id, agent, place, pause, hasBackgroundWork, holdsWrites: await tool.holdsWrites?.() };
    const current = new Turn({ seat, watched, tool, inbox, briefing, progress, voice, stopping });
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

    const completed = ending?.outcome === 'completed';
    const interrupted = ending?.outcome === 'aborted' && ended.signal.reason === INTERRUPTED;
    await briefing.endTurn({ heard: completed || interrupted });
    if (!ending) {
      briefing.owe('start');
      await inbox.giveBack(voice.incoming);
      return undefined;
    }
    if (interrupted) {
      await voice.abandon();
      await this.halting.notice('info', 'was interrupted, and waits for its next message.');
    } else if (!completed) await this.afterUnfinished(voice.incoming, ending, pausedFor);
    return {
      agentId: seat.agentId,
      completed,
      askedPerson: voice.askedPerson,
      awaitsAnswer: voice.awaitsAnswer,
    };
  }

  /** The hub's Stop can overtake its hint. Undefined then: the messages wait again, and the hint ends the session. */
  private ifCutOffByHub(error: unknown): TurnEnding | undefined {
    if (!(error instanceof HubError)) throw error;
    if (this.stopping.signal.aborted) return { outcome: 'aborted' };
    if (error.code !== 'agent_stopped') throw error;
    return undefined;
  }

  /** The files are noted while the tool starts, and both are done before the model is asked anything. */
  private async whileStarting(messages: HubMessage[], willPrompt: boolean): Promise<ToolProcess> {
    const fromPerson = messages.some(({ sender }) => sender.kind === 'person');
    this.starting = this.process?.isReleased ?? true;
    this.listener.changed();
    const starts = [
      this.startTool({ willPrompt }),
      willPrompt ? this.seat.work.verification.beforeTurn({ fromPerson }) : Promise.resolve(),
    ] as const;
    await Promise.allSettled(starts);
    this.starting = false;
    return (await Promise.all(starts))[0];
  }

  private async startTool(purpose: { willPrompt: boolean }): Promise<ToolProcess> {
    const room = await this.seat.hub.getRoom(this.seat.roomId);
    this.seat.work.noteRoom(room);
    const place = await this.seat.work.worktrees.prepare(this.seat.agent(), this.stopping.signal);
    const hasMoved = this.process !== undefined && this.process.place.folder !== place.folder;
    if (hasMoved || this.process?.exceedsPermission) await this.closeTool();
    this.asker.place = place.folder;
    if (!this.process) this.asker.agent = { id: this.seat.agentId, name: this.seat.agent().name };
    this.process ??= await ToolProcess.prepare(this.seat, place, {
      roomTools: roomTools(this.seat, () => this.turn?.current.voice),
      approve: (request, signal) => this.approve(request, signal),
      beforeWrite: async () => this.turn?.current.beforeWrite(),
      ask: (request) => this.seat.services.approvals.ask(this.asker, request, this.stopping.signal),
      warn: (text) => this.warn(text),
    });
    await this.process.regain();
    this.stopping.signal.throwIfAborted();
    const memory = await this.process.start(purpose);
    this.briefing.skills = this.process.skills;
    this.briefing.justRead = memory === 'warm' && purpose.willPrompt ? room : undefined;
    if (memory !== 'warm') this.briefing.owe(memory);
    if (memory === 'not-resumed')
      await this.halting.notice('info', 'could not resume its conversation, and starts a new one.');
    return this.process;
  }

  private async afterUnfinished(
    messages: HubMessage[],
    ending: TurnEnding,
    pausedFor?: string,
  ): Promise<void> {
    const { halting } = this;
    // The model may never have seen what this turn was told.
    this.briefing.owe('start');
    const { aborted, reason } = this.stopping.signal;
    if (aborted) return halting.halt(messages, 'interrupted', `was interrupted. ${String(reason)}`);
    if (pausedFor !== undefined) return halting.pauseAndAlert(messages, pausedFor);
    if (ending.outcome === 'failed') return halting.afterFailure(messages, ending.failure);
    return halting.halt(messages, 'paused', 'was interrupted by its coding tool.');
  }

  private async survive(error: unknown): Promise<void> {
    if (this.stopping.signal.aborted && error instanceof HubError) return;
    const { log } = this.seat.services;
    log(`${this.asker.agent.name}: ${error instanceof Error ? error.stack : String(error)}`);
    const what = `stopped on a fault in Band: ${errorMessage(error)}`;
    this.fault = `${this.asker.agent.name} ${what}`;
    await Promise.allSettled([this.closeTool(), this.halting.notice('error', what)]);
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

  private warn(text: string): void {
    const { activity, log } = this.seat.services;
    activity
      .notice(this.seat.roomId, 'info', `${this.asker.agent.name}: ${text}`)
      .catch((error: unknown) => log(errorMessage(error)));
  }
}
