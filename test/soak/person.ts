/**
 * The person of a fault run, at an editor window. They keep a few jobs going, allow what is asked, connect again
 * when cut off, and press Start or Retry only when the room says that it needs them.
 */
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { type BandClient, followRoom } from '../../client/sdk/index.ts';
import { isConnectionError } from '../../client/sdk/errors.ts';
import {
  answerApproval,
  isGivenUp,
  Refusal,
  resumeRoom,
  sendMessage,
  type Approval,
  type MessageEntry,
  type RoomView,
} from '../../server/protocol/index.ts';
import type { Band } from '../rig/band.ts';
import { openWindow } from '../rig/team.ts';
import { jobsAt, line } from './conversation.ts';
import { seededRandom } from './seeded-random.ts';

const JOBS_AT_ONCE = 4;
const LONGEST_PAUSE_MS = 400;

export class Person {
  /** `step` is each new message, tool call or approval that they see. */
  readonly events = new EventEmitter<{ step: []; change: [] }>();
  /** Every message that Band has confirmed or shown, by id. */
  readonly acknowledged = new Map<string, MessageEntry>();
  /** What the room said each time that it needed Start or Retry. */
  readonly resumptions: string[] = [];
  /** Errors that no fault excuses. */
  readonly surprises: string[] = [];
  /** The first job opened the room. */
  jobsWanted = 1;
  wantsMore = true;
  client: BandClient | undefined;
  private view: RoomView | undefined;
  private readonly seenEntries = new Set<string>();
  private readonly finishedJobs = new Set<number>();
  /** Nobody can use an answer to these, so Band must withdraw them. */
  private readonly orphanedApprovals = new Set<string>();
  private unconfirmed: string | undefined;
  private hasLeft = false;
  private readonly random;
  private readonly present;

  constructor(
    private readonly band: Band,
    private readonly roomId: string,
    seed: number,
  ) {
    this.random = seededRandom(seed, 'person');
    this.present = this.stay();
  }

  get isSatisfied(): boolean {
    return !this.wantsMore && this.finishedJobs.size === this.jobsWanted && this.view?.room.state === 'quiet';
  }

  get waitingApprovals(): Approval[] {
    return this.view?.approvals ?? [];
  }

  neverAnswer(approvals: Approval[]): void {
    for (const { id } of approvals) this.orphanedApprovals.add(id);
  }

  async leave(): Promise<void> {
    this.hasLeft = true;
    this.client?.close();
    await this.present;
  }

  private async stay(): Promise<void> {
    while (!this.hasLeft) {
      try {
        const { client } = await openWindow(this.band);
        this.client = client;
        let isOpen = true;
        client.onClose(() => (isOpen = false));
        await followRoom(client, this.roomId, (_event, view) => this.see(view));
        while (isOpen && !this.hasLeft) {
          await delay(this.random(LONGEST_PAUSE_MS));
          await this.act(client).catch((error: unknown) => this.excuse(error));
        }
      } catch (error) {
        this.excuse(error);
        await delay(LONGEST_PAUSE_MS);
      }
      this.client?.close();
      this.client = undefined;
    }
  }

  private see(view: RoomView): void {
    this.view = view;
    for (const entry of view.entries) {
      if (this.seenEntries.has(entry.id)) continue;
      this.seenEntries.add(entry.id);
      if (entry.type === 'message') {
        this.acknowledged.set(entry.id, entry);
        for (const job of jobsAt('finished', entry.text)) this.finishedJobs.add(job);
      }
      if (['message', 'tool', 'approval'].includes(entry.type)) this.events.emit('step');
    }
    this.events.emit('change');
  }

  private async act(client: BandClient): Promise<void> {
    const { roomId } = this;
    const { state, detail } = this.view!.room;
    const approval = this.waitingApprovals.find(({ id }) => !this.orphanedApprovals.has(id));
    const openJobs = this.jobsWanted - this.finishedJobs.size;
    // Jobs come at odd moments, so that some join a running turn and others wait for the next.
    const asksAgain = this.wantsMore && openJobs < JOBS_AT_ONCE && this.random(1 + 6 * openJobs) === 0;
    const offersRetry =
      state === 'quiet' &&
      this.view!.entries.some((entry) => entry.type === 'message' && entry.receipts.some(isGivenUp));
    if (offersRetry || ['interrupted', 'waiting', 'failed', 'paused'].includes(state)) {
      await client.request(resumeRoom, { roomId });
      this.resumptions.push(`${state}: ${detail}`);
    } else if (this.unconfirmed !== undefined || asksAgain) {
      const text = (this.unconfirmed ??= line(++this.jobsWanted, 'wanted'));
      const { message } = await client.request(sendMessage, { roomId, text, idempotencyKey: text });
      this.acknowledged.set(message.id, message);
      this.unconfirmed = undefined;
    } else if (approval) {
      await client.request(answerApproval, { approvalId: approval.id, answer: { decision: 'allow' } });
    }
  }

  private excuse(error: unknown): void {
    if (isConnectionError(error, 'lost')) return;
    if (error instanceof Refusal && ['offline', 'approval-ended'].includes(error.reason)) return;
    this.surprises.push(String(error));
  }
}
