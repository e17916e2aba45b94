/** One turn: hands messages to the tool, lets later ones join, and follows its events to the end. */
import type { AgentEvent, CodingAgent, Failure } from '../../harness/coding-agent.ts';
import type { HubMessage } from '../../hub/client/model.ts';
import { errorMessage } from '../../protocol/index.ts';
import { ClosingText } from '../conversation/closing-text.ts';
import { renderPrompt } from '../conversation/prompt.ts';
import type { Seat } from '../services.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { Briefing } from './briefing.ts';
import type { Inbox } from './inbox.ts';
import { OpenRequest } from './open-request.ts';
import type { ProgressMeter } from './progress.ts';
import { ReportedDollars } from './reported-dollars.ts';
import { ToolReporter } from './tool-reporter.ts';
import { Transcript } from './transcript.ts';
import type { Voice } from './voice.ts';

export type TurnEnding = { outcome: 'completed' | 'aborted' } | { outcome: 'failed'; failure: Failure };

export interface TurnParts {
  seat: Seat;
  watched: WatchedTurn;
  tool: CodingAgent;
  inbox: Inbox;
  briefing: Briefing;
  progress: ProgressMeter;
  voice: Voice;
  /** Aborts when the session stops or the turn is interrupted. */
  stopping: AbortSignal;
}

export class Turn {
  private readonly closing = new ClosingText();
  private readonly runningTools = new Set<string>();
  /** Batches offered to the tool that the model has not seen yet, oldest first. */
  private joined: HubMessage[][] = [];
  private watchers: TurnWatcher[] = [];
  private joining = Promise.resolve();
  private hasMail = false;
  private ended = false;

  constructor(private readonly parts: TurnParts) {}

  private get id(): string {
    return this.parts.watched.id;
  }

  get voice(): Voice {
    return this.parts.voice;
  }

  /** Unless it completes, the caller decides what becomes of `voice.incoming`. */
  async run(messages: HubMessage[]): Promise<TurnEnding> {
    const { seat, briefing, voice, stopping } = this.parts;
    const { activity, costs } = seat.services;
    const agent = { id: seat.agentId, name: seat.agent().name };
    const transcript = new Transcript(activity, seat.roomId, { agent, turnId: this.id });
    const { parts, sent, told, lastSequence, noteId } = await briefing.prepare(
      messages,
      voice.unfinishedAfter,
    );
    // The note that woke it may have been withdrawn while its tool started.
    if (messages.length === 0 && noteId === undefined) return { outcome: 'completed' };
    voice.alreadySent = sent;
    voice.noteId = noteId;
    const reporter = await ToolReporter.ifEnabled(seat);
    await voice.begin(messages, lastSequence);
    const watchers = (this.watchers = await seat.work.watch(this.parts.watched));

    let posted = false;
    try {
      const ending = await whileWatched(watchers, async (): Promise<TurnEnding> => {
        if (stopping.aborted) return { outcome: 'aborted' };
        await costs.begin(this.id, seat.roomId, seat.agentId);
        told();
        return this.follow(renderPrompt(parts), [transcript, ...watchers, ...(reporter ? [reporter] : [])]);
      });
      if (ending.outcome !== 'completed') return ending;
      posted = await voice.finish(this.closing);
      if (!voice.saidAnything && this.closing.spoke === undefined) {
        await activity.notice(seat.roomId, 'info', `${agent.name} ended its turn without a reply.`);
      }
      return ending;
    } finally {
      await costs.abandon(this.id);
      await transcript.end(posted ? this.closing.blockIds : []);
    }
  }

  async beforeWrite(): Promise<void> {
    for (const watcher of this.watchers) await watcher.beforeWrite?.();
  }

  /** A message may be waiting. It joins at the next safe moment, or stays for the next turn. */
  offerMail(): void {
    this.hasMail = true;
    this.tryToJoin();
  }

  private async follow(prompt: string, recorders: Pick<TurnWatcher, 'observe'>[]): Promise<TurnEnding> {
    const { seat, tool, inbox, progress } = this.parts;
    let failure: Failure = { reason: 'crashed', message: 'The coding tool ended its turn without a result.' };
    const openRequest = new OpenRequest(this.parts.stopping);
    const dollars = new ReportedDollars();
    try {
      for await (const reported of tool.runSession(prompt)) {
        const event = dollars.carryInto(reported);
        this.closing.observe(event);
        progress.observe(event);
        openRequest.observe(event);
        await this.observe(event);
        for (const recorder of recorders) await recorder.observe(event);
        if (event.type === 'error') failure = event;
        if (event.type !== 'session-result') continue;
        // A tool that crashed may have used more than it had told by then.
        const isLost = event.outcome === 'failed' && failure.reason === 'crashed';
        await seat.services.costs.end(this.id, isLost ? 'lost' : event.outcome, event.usage, {
          cutShort: dollars.isPartial || openRequest.wasCutShort(event),
        });
        if (event.outcome !== 'failed') return { outcome: event.outcome };
      }
      return { outcome: 'failed', failure };
    } finally {
      this.ended = true;
      await this.joining;
      inbox.hold(this.joined.flat());
    }
  }

  private async observe(event: AgentEvent): Promise<void> {
    if (event.type === 'input-taken') await this.voice.hear(this.joined.shift() ?? []);
    else if (event.type === 'context-compacted') this.parts.briefing.owe('compacted');
    else if (event.type === 'tool-result') this.runningTools.delete(event.id);
    else if (event.type === 'tool-use' && event.kind !== 'room') {
      // Band's own tools return at once, too soon for anything to join behind them.
      this.runningTools.add(event.id);
      this.tryToJoin();
    }
  }

  private tryToJoin(): void {
    const { log } = this.parts.seat.services;
    this.joining = this.joining
      .then(() => this.join())
      .catch((error: unknown) => log(`A message could not join a turn: ${errorMessage(error)}`));
  }

  private async join(): Promise<void> {
    const { tool, inbox, briefing, voice } = this.parts;
    if (this.ended || this.runningTools.size === 0 || inbox.takesOneAtATime) return;
    if (!this.hasMail && !briefing.isOwed) return;
    this.hasMail = false;
    const messages = await inbox.take('during-turn');
    if (messages.length === 0 && !briefing.isOwed) return;

    // Listed before the tool has it, because `input-taken` can overtake the answer.
    this.joined.push(messages);
    let accepted = false;
    try {
      const { parts, sent, told } = await briefing.prepare(messages, voice.unfinishedAfter);
      accepted = !this.ended && parts.length > 0 && (await tool.join(renderPrompt(parts)));
      if (accepted) {
        told();
        voice.alreadySent.push(...sent);
      }
    } finally {
      if (!accepted) {
        this.joined = this.joined.filter((batch) => batch !== messages);
        inbox.hold(messages);
        this.hasMail = true;
      }
    }
  }
}

/** Every watcher is ended, even if another fails to. */
async function whileWatched(watchers: TurnWatcher[], run: () => Promise<TurnEnding>): Promise<TurnEnding> {
  try {
    return await run();
  } finally {
    await Promise.all(watchers.map(async (watcher) => watcher.end()));
  }
}
