/** Follows a run's room until it is over: tells the news, asks what must be asked, and stops the team. */
import { connectionLost } from '../../sdk/errors.ts';
import { Feed, type News } from '../../sdk/feed.ts';
import { followNews, type NewsListener } from '../../sdk/follow-news.ts';
import {
  type BandClient,
  type Budgets,
  closeHost,
  describeDuration,
  getBudgets,
  type Outcome,
  type Room,
  roomCost,
  type RoomView,
  waitForRoom,
} from '../../sdk/index.ts';
import { printableLine } from '../show/text.ts';
import { ApprovalPrompts } from './approval-prompts.ts';
import type { EnteredRoom } from './enter-room.ts';
import type { Interrupts } from './interrupts.ts';
import { offerReply } from './offer-reply.ts';
import { followOutages, onceOnline } from './outage.ts';
import type { Report, RunResult } from './report.ts';
import type { Screen } from './screen.ts';
import { describeActivity, describeWaitForOwner } from './status.ts';

export interface RunContext {
  client: BandClient;
  hostId: string;
  report: Report;
  screen: Screen;
  interrupts: Interrupts;
  /** A person can be asked. */
  isInteractive: boolean;
  setStatus(status: (() => string) | undefined): void;
}

export function isHostedElsewhere({ hostId }: Room, ownHostId: string): boolean {
  return hostId !== null && hostId !== ownHostId;
}

export class Follower {
  /** Time at the reply prompt, which is not the team's. */
  idleMilliseconds = 0;
  readonly #prompts: ApprovalPrompts;
  readonly #feed: Feed;
  #room: Room;
  #view: RoomView | undefined;
  #isOffline = (): boolean => false;
  /** The agents elsewhere that are known to wait for their owners. */
  #askingOwners: string[] = [];
  #offer: AbortController | undefined;
  /** How the room came to rest, while a reply is on offer. An interrupt then stops no work. */
  #resting: Outcome | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly entered: EnteredRoom,
  ) {
    this.#room = entered.room;
    this.#feed = new Feed(entered.start);
    this.#prompts = new ApprovalPrompts(context.client, context.screen);
  }

  async follow(): Promise<RunResult> {
    try {
      return await this.#seeThrough();
    } finally {
      this.#tell(this.#feed.end());
    }
  }

  async #seeThrough(): Promise<RunResult> {
    const { client, interrupts } = this.context;
    const lost = new Promise<never>((_, reject) => client.onClose(() => reject(connectionLost())));
    lost.catch(() => {});
    let outcome: Outcome | undefined;
    try {
      await this.#listen();
      outcome = (await Promise.race([this.#converse(), interrupts.heard, lost])) ?? this.#resting;
    } finally {
      this.#offer?.abort();
      this.#prompts.dropAll();
    }
    if (!outcome && this.#isHostedElsewhere) return { status: 'detached' };

    this.context.setStatus(() => 'Stopping the team');
    // A server that has gone has no sessions left to stop, and the outcome stands.
    await Promise.race([client.request(closeHost, {}), lost]).catch(() => {});
    const query = { roomId: this.#room.id, since: this.entered.start.at, limit: 0 };
    const spent = await Promise.race([client.request(roomCost, query), lost]).catch(() => undefined);
    return {
      ...(outcome ?? { status: 'stopped' }),
      ...(spent && { cost: spent.total, agents: spent.agents }),
      budgets: await Promise.race([this.#budgetsAt(outcome), lost]).catch(() => undefined),
    };
  }

  get #isHostedElsewhere(): boolean {
    return isHostedElsewhere(this.#room, this.context.hostId);
  }

  /** Asked afresh, since the room's own news of them can come after its outcome. */
  async #budgetsAt(outcome: Outcome | undefined): Promise<Budgets> {
    if (outcome?.status !== 'paused') return {};
    return this.context.client.request(getBudgets, { roomId: this.#room.id }).catch(() => ({}));
  }

  async #listen(): Promise<void> {
    const { client } = this.context;
    const { room, message, start } = this.entered;
    const feed = this.#feed;
    // Told at once when nothing can precede it, so that it is not missed if the server is lost now.
    if (message?.sequence === start.lastSequence + 1) this.#tell(feed.entry(message));
    this.#isOffline = await followOutages(client, (news) => this.context.report.explain(news));
    const listener: NewsListener = {
      onEvent: (event, view) => {
        this.#view = view;
        this.#room = view.room;
        this.#tellWhoAsksOwner();
        if (event.type === 'room' && ['working', 'needs-approval'].includes(view.room.state))
          this.#offer?.abort();
      },
      onNews: (news) => this.#tell(news),
    };
    await onceOnline(() => followNews(client, room.id, feed, listener), this.context.interrupts.signal);
  }

  #tellWhoAsksOwner(): void {
    const asking = this.#room.participants.filter(({ remote }) => remote?.state === 'needs-approval');
    for (const agent of asking.filter(({ id }) => !this.#askingOwners.includes(id)))
      this.context.report.explain(`${printableLine(describeWaitForOwner(agent))}.`);
    this.#askingOwners = asking.map(({ id }) => id);
  }

  #tell(allNews: News[]): void {
    const { report, isInteractive, interrupts } = this.context;
    for (const news of allNews) {
      if (news.type !== 'approval' || news.approval.ending) {
        if (news.type === 'approval') this.#prompts.drop(news.id);
        report.news(news);
      } else if (isInteractive && !this.#isHostedElsewhere && !interrupts.signal.aborted) {
        this.#prompts.add(news.approval);
      } else report.waitsForAnswer(news.approval);
    }
  }

  async #converse(): Promise<Outcome> {
    const { client, report, screen, isInteractive, interrupts } = this.context;
    const { room, start } = this.entered;
    for (;;) {
      this.context.setStatus(() => {
        const elapsed = describeDuration(Date.now() - start.at - this.idleMilliseconds);
        if (this.#isOffline()) return `${elapsed} · Waiting for the hub`;
        return `${elapsed} · ${this.#view ? describeActivity(this.#view) : ''}`;
      });
      const wasHostedElsewhere = this.#isHostedElsewhere;
      const outcome = await client.request(waitForRoom, { roomId: room.id, since: start.at });
      const canGoOn = outcome.status !== 'stopped' && outcome.status !== 'waiting';
      if (!isInteractive || !canGoOn || wasHostedElsewhere || interrupts.signal.aborted) return outcome;

      this.context.setStatus(undefined);
      if (outcome.detail) report.explain(outcome.detail);
      report.costSoFar(outcome.cost);
      // The offer is withdrawn if a message from elsewhere sets the room working again.
      this.#offer = new AbortController();
      this.#resting = outcome;
      const budgets = await this.#budgetsAt(outcome);
      const offeredAt = Date.now();
      const hasReplied = await screen.dialogue(
        (dialogue) => offerReply(dialogue, client, { id: room.id, budgets }, outcome.status),
        this.#offer.signal,
      );
      this.idleMilliseconds += Date.now() - offeredAt;
      this.#resting = undefined;
      if (hasReplied === false || interrupts.signal.aborted) return outcome;
    }
  }
}
