/** Keeps a session from going on when it must not, with its messages safe and the person told why. */
import type { Failure } from '../../harness/coding-agent.ts';
import { HubError } from '../../hub/client/hub.ts';
import type { HubMessage, Member } from '../../hub/client/model.ts';
import { GIVEN_UP, oneLine } from '../../protocol/index.ts';
import type { Seat } from '../services.ts';
import { CRASH_LIMIT, type Halt } from '../store/session-records.ts';
import type { Inbox } from './inbox.ts';

const RECEIPT_REASON_CHARACTERS = 1000;

export class Halting {
  /** Set by Continue and Retry, until the session has acted on it. */
  retrying = false;

  constructor(
    private readonly seat: Seat,
    private readonly inbox: Inbox,
    private readonly session: { name: () => string; closeTool: () => Promise<void> },
  ) {}

  /** Work that was paused or stopped goes on only when asked to, and not because a teammate was written to. */
  async mayGoOn(): Promise<boolean> {
    const { record, hub, roomId, services } = this.seat;
    const halt = await record.halt();
    if (halt?.marker) return (this.retrying = false);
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

  /** A note of Band's lifts no halt and no pause: it waits for the person. */
  async isWokenByNote(): Promise<boolean> {
    const { work, record, hub, roomId, agentId } = this.seat;
    if (!(await work.notes.pending(agentId)).some(({ wakes }) => wakes) || (await record.halt()))
      return false;
    return (await hub.getRoom(roomId)).pause === null;
  }

  /** Claims nothing, so that no message that waits out a budget counts as a repeat. */
  async isOverBudget(): Promise<boolean> {
    const { work, hub, roomId } = this.seat;
    const reason = await work.budget.reached();
    if (reason === undefined) return false;
    const backlog = await hub.listBacklog(roomId);
    if (!(await this.inbox.acceptsAny(backlog)) && !(await this.isWokenByNote())) return true;
    await this.pauseAndAlert([], reason, backlog);
    // A limit that was raised while the hub was asked found no pause to lift.
    if ((await work.budget.reached()) === undefined) work.services.budget.announceLimits(roomId);
    return true;
  }

  async pauseAndAlert(messages: HubMessage[], reason: string, seen = messages): Promise<void> {
    await this.halt(messages, 'paused', `paused. ${reason}`, seen);
    this.seat.work.parts.alert(reason);
  }

  async afterFailure(messages: HubMessage[], failure: Failure): Promise<void> {
    // With no message to count a crash against, starting again could go on for ever.
    if (failure.reason === 'crashed' && messages.length > 0) return this.afterCrash(messages, failure);
    const state = failure.reason === 'usage-limit' || failure.reason === 'max-turns' ? 'paused' : 'failed';
    return this.halt(messages, state, `${state}. ${failure.message}`);
  }

  /** Ends the tool too, so that a fix applies to the next try. No message among `seen` can lift the halt. */
  async halt(messages: HubMessage[], state: Halt['state'], what: string, seen = messages): Promise<void> {
    const detail = `${this.session.name()} ${what}`;
    // A Retry from before this halt was no answer to it.
    this.retrying = false;
    // A hub's clock may be ahead, and the turn's own messages must not pass for later ones.
    const at = Math.max(Date.now(), ...(state === 'failed' ? [] : seen.map((message) => message.at)));
    await this.seat.record.saveHalt({ state, detail, at });
    if (state === 'failed') await this.inbox.fail(messages, oneLine(detail, RECEIPT_REASON_CHARACTERS));
    else await this.inbox.giveBack(messages).catch(leaveToNextClaim);
    await this.notice(state === 'failed' ? 'error' : 'info', what);
    await this.session.closeTool();
  }

  /** `what` follows the agent's name. */
  notice(level: 'info' | 'error', what: string): Promise<void> {
    const text = `${this.session.name()} ${what}`;
    if (level === 'error') this.seat.services.log(text);
    return this.seat.services.activity.notice(this.seat.roomId, level, text);
  }

  private async afterCrash(messages: HubMessage[], { message }: Failure): Promise<void> {
    await this.session.closeTool();
    const givenUp = await this.inbox.afterCrash(messages, GIVEN_UP);
    if (givenUp.length === 0) return this.notice('error', `crashed, and is started again. ${message}`);
    const what = `crashed ${CRASH_LIMIT} times on the same message, and gave up on it. ${message}`;
    await this.seat.services.records.noteLoss(this.seat.roomId, `${this.session.name()} ${what}`);
    await this.halt([], 'failed', what);
    // Its next message ends the halt, and then the room no longer looks failed.
    this.seat.work.parts.alert(`${this.session.name()} ${what}`);
  }
}

/** What the hub did not take back stays marked as in a turn, and is claimed again like the leavings of a crash. */
export function leaveToNextClaim(error: unknown): void {
  if (!(error instanceof HubError)) throw error;
}
