/** One task in a room, from its message until the room comes to rest. */
import { EventEmitter, once } from 'node:events';
import {
  answerApproval,
  stopRooms,
  waitForRoom,
  type Approval,
  type Outcome,
  type ParamsOf,
  type RoomEvent,
  type RoomView,
} from '../../server/protocol/index.ts';
import type { BandClient } from './client.ts';
import { Feed, type News, type RunStart } from './feed.ts';
import { followNews } from './follow-news.ts';

/** `typing` is all that an agent has written so far of the text `id`, which later comes as a `message` or a `text`. */
export type TaskUpdate =
  News | { type: 'typing'; id: string; agent: { id: string; name: string }; text: string };

export type Answer = ParamsOf<typeof answerApproval>['answer'];

export class RunningTask implements AsyncIterable<TaskUpdate> {
  /** Settles when no turn runs and no approval waits. */
  readonly outcome: Promise<Outcome>;
  readonly #client: BandClient;
  readonly #changes = new EventEmitter().setMaxListeners(0);
  readonly #unread: TaskUpdate[] = [];
  #isOver = false;

  /** Use `Project.startTask`. `follower` is the task's own connection, and `client` outlasts it. */
  constructor(
    readonly roomId: string,
    start: RunStart,
    { client, follower }: Record<'client' | 'follower', BandClient>,
  ) {
    this.#client = client;
    this.outcome = this.#follow(follower, start).finally(() => {
      follower.close();
      this.#isOver = true;
      this.#changes.emit('change');
    });
    // A caller who only iterates meets the failure there, and one who does neither must not be ended by it.
    this.outcome.catch(() => undefined);
  }

  /** Each update once, in order. Leaving the loop stops nothing, and a later loop goes on from there. */
  async *[Symbol.asyncIterator](): AsyncGenerator<TaskUpdate, void> {
    for (;;) {
      const update = this.#unread.shift();
      if (update) yield update;
      else if (this.#isOver) break;
      else await once(this.#changes, 'change');
    }
    await this.outcome;
  }

  /** Throws a `Refusal` with the reason `approval-ended` if it was answered elsewhere or withdrawn. */
  answer(approvalId: string, answer: Answer): Promise<Approval> {
    return this.#client.request(answerApproval, { approvalId, answer });
  }

  /** Ends the room's sessions. No message is lost. */
  async stop(): Promise<void> {
    await this.#client.request(stopRooms, { roomId: this.roomId });
  }

  async #follow(follower: BandClient, start: RunStart): Promise<Outcome> {
    const feed = new Feed(start);
    try {
      await followNews(follower, this.roomId, feed, {
        onNews: (news, event, view) => this.#add([...news, ...typingOf(event, view)]),
      });
      return await follower.request(waitForRoom, { roomId: this.roomId, since: start.at });
    } finally {
      this.#add(feed.end());
    }
  }

  #add(updates: TaskUpdate[]): void {
    for (const update of updates) {
      // A slow reader needs only the newest state of a text, so that what waits for it stays small.
      const isStale = (one: TaskUpdate): boolean =>
        one.type === 'typing' && update.type === 'typing' && one.id === update.id;
      const stale = this.#unread.findLastIndex(isStale);
      if (stale >= 0) this.#unread[stale] = update;
      else this.#unread.push(update);
    }
    this.#changes.emit('change');
  }
}

function typingOf(event: RoomEvent | undefined, view: RoomView | undefined): TaskUpdate[] {
  const id = event?.type === 'text-delta' ? event.entryId : event?.type === 'entry' && event.entry.id;
  const entry = id ? view?.entries.findLast((one) => one.id === id) : undefined;
  if (entry?.type !== 'text' || !entry.streaming || entry.text === '') return [];
  return [{ type: 'typing', id: entry.id, agent: entry.agent, text: entry.text }];
}
