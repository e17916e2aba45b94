/** Takes one session's messages from the hub, in order, and gives back those that it could not finish. */
import type { HubMessage, Member } from '../../hub/client/model.ts';
import type { Seat } from '../services.ts';
import { CRASH_LIMIT } from '../store/session-records.ts';

const BATCH = 50;
/** In the receipt of a denied message. The hub keeps it, so it also holds after the agent has moved. */
export const NO_CONSENT = "'s owner did not agree to it taking turns from ";

export class Inbox {
  /** Claimed, but not yet shown to the model. */
  private held: HubMessage[] = [];
  private mayHaveFailed = true;
  private limit = BATCH;

  constructor(
    private readonly seat: Seat,
    private readonly onStranger: (person: Member) => void,
  ) {}

  /**
   * Everything that waits. A failed turn's messages come along with the next new one.
   * Between turns, a message that is marked as in a turn was left by a crash, and is taken too.
   */
  async take(when: 'between-turns' | 'during-turn'): Promise<HubMessage[]> {
    const messages = await this.claim(when === 'between-turns');
    if (messages.length > 0 && this.mayHaveFailed && (await this.revive({ evenIfGivenUp: false }))) {
      messages.push(...(await this.claim(false)));
    }
    // A held message's own copy wins: claiming it again has made the hub's copy look like a repeat.
    const byId = new Map([...messages, ...this.held.splice(0)].map((message) => [message.id, message]));
    return [...byId.values()].sort((a, b) => a.sequence - b.sequence);
  }

  /** While a crash is being traced to one message, no other may share its turn. */
  get takesOneAtATime(): boolean {
    return this.limit === 1;
  }

  hold(messages: HubMessage[]): void {
    this.held.push(...messages);
  }

  /** Puts messages back in the queue, together with any that are held. */
  async giveBack(messages: HubMessage[]): Promise<void> {
    const messageIds = idsOf([...messages, ...this.held.splice(0)]);
    if (messageIds.length > 0) await this.seat.hub.settle(this.seat.roomId, { state: 'waiting', messageIds });
  }

  async fail(messages: HubMessage[], reason: string): Promise<void> {
    if (messages.length === 0) return;
    this.mayHaveFailed = true;
    await this.seat.hub.settle(this.seat.roomId, { state: 'failed', messageIds: idsOf(messages), reason });
  }

  /** Queues the messages again, and returns those that have now crashed the tool too often. */
  async afterCrash(messages: HubMessage[], reason: string): Promise<HubMessage[]> {
    await this.seat.record.countCrash(idsOf(messages));
    const crashes = await this.seat.record.crashes();
    const givenUp = messages.filter(({ id }) => (crashes.get(id) ?? 0) >= CRASH_LIMIT);
    await this.fail(givenUp, reason);
    await this.giveBack(messages.filter((message) => !givenUp.includes(message)));
    // A last try is made alone, so that one bad message takes no good one with it.
    const lastTries = messages.filter(({ id }) => crashes.get(id) === CRASH_LIMIT - 1);
    this.limit = lastTries.length > 0 || givenUp.length > 0 ? 1 : BATCH;
    return givenUp;
  }

  /** Returns whether anything was queued again. */
  async revive({ evenIfGivenUp }: { evenIfGivenUp: boolean }): Promise<boolean> {
    const { hub, roomId, record, agentId } = this.seat;
    const [backlog, crashes, owners] = await Promise.all([
      hub.listBacklog(roomId),
      record.crashes(),
      this.owners(),
    ]);
    const failed = backlog.filter(
      ({ id, sender, receipts }) =>
        receipts.some((receipt) => receipt.agentId === agentId && canBeRevived(receipt)) &&
        owners.includes(sender.ownerId) &&
        (evenIfGivenUp || (crashes.get(id) ?? 0) < CRASH_LIMIT),
    );
    this.mayHaveFailed = false;
    if (failed.length === 0) return false;
    if (evenIfGivenUp) await record.forgetCrashes(idsOf(failed));
    await hub.settle(roomId, { state: 'waiting', messageIds: idsOf(failed) });
    return true;
  }

  /** Whether the agent may take one of these, without claiming any. Consent is sought for those that wait for it. */
  async acceptsAny(messages: HubMessage[]): Promise<boolean> {
    const { hub, roomId, agentId } = this.seat;
    const owners = await this.owners();
    const open = messages.filter(({ receipts }) =>
      receipts.some((receipt) => receipt.agentId === agentId && receipt.state !== 'failed'),
    );
    if (open.some(({ sender }) => owners.includes(sender.ownerId))) return true;
    if (open.length === 0) return false;
    for (const member of (await hub.getRoom(roomId)).participants)
      if (open.some(({ sender }) => sender.ownerId === member.id)) this.onStranger(member);
    return false;
  }

  private async claim(includeInTurn: boolean): Promise<HubMessage[]> {
    const { messages, strangers } = await this.seat.hub.claim(this.seat.roomId, {
      ownerIds: await this.owners(),
      includeInTurn,
      limit: this.limit,
    });
    if (messages.length === 0) this.limit = BATCH;
    for (const stranger of strangers) this.onStranger(stranger);
    return messages;
  }

  private async owners(): Promise<string[]> {
    return [this.seat.services.person.id, ...(await this.seat.record.consentedPeople())];
  }
}

/** A consent that is given later does not cover a message that was denied. */
function canBeRevived({ state, reason }: HubMessage['receipts'][number]): boolean {
  return state === 'failed' && !reason?.includes(NO_CONSENT);
}

export function idsOf(messages: HubMessage[]): string[] {
  return messages.map(({ id }) => id);
}

export function isRepeat({ receipts }: HubMessage, agentId: string): boolean {
  return receipts.some((receipt) => receipt.agentId === agentId && receipt.attempts > 1);
}
