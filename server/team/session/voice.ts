/** What an agent says in one turn: its sends, its closing text, and the answers that these settle. */
import { createHash } from 'node:crypto';
import type { HubMessage, HubParticipant, OutgoingMessage } from '../../hub/client/model.ts';
import { limits } from '../../protocol/index.ts';
import { checkMessageText } from '../conversation/addressing.ts';
import { closingRecipients, type ClosingText } from '../conversation/closing-text.ts';
import { asksQuestion, findMentions, listNames, namesakesOf } from '../conversation/mentions.ts';
import {
  afterClosing,
  afterReceiving,
  afterSending,
  afterTurn,
  type LeftOver,
  type Obligations,
} from '../conversation/obligations.ts';
import type { Seat } from '../services.ts';
import { idsOf } from './inbox.ts';
import type { ProgressMeter } from './progress.ts';

export class Voice {
  /** The messages that the model has been given in this turn. */
  readonly incoming: HubMessage[] = [];
  /** What an earlier, unfinished try at these messages sent. */
  alreadySent: HubMessage[] = [];
  /** True when the last thing it said was a question to a person. */
  askedPerson = false;
  /** True when the last thing it said was declared to be a question, to anyone. */
  awaitsAnswer = false;
  saidAnything = false;
  /** The newest of Band's notes that it has heard in this turn. */
  noteId: string | undefined;
  /** Where in the room the unfinished tries before this turn lie. */
  private earlierTries: Omit<LeftOver, 'messageIds'> | undefined;

  constructor(
    private readonly seat: Seat,
    private readonly progress: ProgressMeter,
    private obligations: Obligations,
  ) {}

  /** Where the work of an earlier, unfinished try begins; null if there was none. */
  get unfinishedAfter(): number | null {
    return this.obligations.unfinishedAfter;
  }

  begin(messages: HubMessage[], lastSequence: number): Promise<void> {
    const after = this.unfinishedAfter;
    if (after !== null) this.earlierTries = { after, upTo: lastSequence };
    this.obligations = { ...this.obligations, unfinishedAfter: after ?? lastSequence };
    return this.hear(messages);
  }

  async hear(messages: HubMessage[]): Promise<void> {
    this.incoming.push(...messages);
    await this.remember(messages.reduce(afterReceiving, this.obligations));
  }

  async send(text: string, recipients: HubParticipant[], question: boolean | undefined): Promise<HubMessage> {
    checkMessageText(text);
    const message = this.compose(text, recipients, question);
    const stored =
      this.earlierCopyOf(message) ??
      (await this.seat.hub.send(this.seat.roomId, message, await this.progress.take()));
    await this.noteSent(message, recipients, question === true);
    return stored;
  }

  /** Marks the turn's messages done, and posts the closing text if it is due. Returns whether it was. */
  async finish(closing: ClosingText): Promise<boolean> {
    const { hub, roomId } = this.seat;
    const due = closing.spoke === undefined && closing.text !== '';
    const recipients = due ? await this.recipientsOf(closing.text) : [];
    const parts = (due ? split(closing.text) : []).map((text) => this.compose(text, recipients, undefined));
    const unsent = parts.filter((part) => !this.earlierCopyOf(part));
    for (const part of unsent.slice(0, -1)) await hub.send(roomId, part);
    const messageIds = idsOf(this.incoming);
    const progress = await this.progress.take();
    await hub.settle(roomId, { state: 'done', messageIds, closingMessage: unsent.at(-1), progress });

    const last = parts.at(-1);
    if (last) await this.noteSent(last, recipients, false);
    // Text that names its own recipients hands work on, and leaves the person's request open.
    const handsOn = findMentions(closing.text, recipients).some(({ member, opens }) => member && opens);
    const answered = due && !handsOn ? afterClosing(this.obligations, this.incoming) : this.obligations;
    await this.endTurn(afterTurn(answered, closing.spoke === 'no_reply' ? messageIds : []));
    return due;
  }

  /** After an interrupt the messages count as done, but whoever sent them is still owed an answer. */
  async abandon(): Promise<void> {
    await this.seat.hub.settle(this.seat.roomId, { state: 'done', messageIds: idsOf(this.incoming) });
    await this.endTurn(afterTurn(this.obligations, []));
  }

  /** The messages of a crashed turn may come again one by one, and each must learn what that turn sent. */
  private async endTurn(obligations: Obligations): Promise<void> {
    if (!this.earlierTries) return this.remember(obligations);
    const { hub, roomId, agentId } = this.seat;
    const tried = (await hub.listBacklog(roomId)).filter(({ receipts }) =>
      receipts.some((receipt) => receipt.agentId === agentId && receipt.attempts > 0),
    );
    const messageIds = idsOf(tried).filter((id) => obligations.counted.includes(id));
    const leftOver = [...(obligations.leftOver ?? []), { ...this.earlierTries, messageIds }].filter((work) =>
      work.messageIds.some((id) => messageIds.includes(id)),
    );
    await this.remember({ ...obligations, leftOver });
  }

  private async recipientsOf(text: string): Promise<HubParticipant[]> {
    const { hub, roomId, agentId } = this.seat;
    const [room, tasks] = await Promise.all([hub.getRoom(roomId), hub.listTasks(roomId)]);
    const stray = findMentions(text, room.participants).find(
      ({ member, opens, word }) =>
        !member && (opens === 'text' || (opens && namesakesOf(room.participants, word).length > 0)),
    );
    if (stray) {
      const what = `${this.seat.agent().name} wrote to @${stray.word}, but nobody in this room has that name`;
      await this.seat.services.activity.notice(
        roomId,
        'error',
        `${what}. It has ${listNames(room.participants)}.`,
      );
    }
    const { incoming, obligations } = this;
    const ids = closingRecipients(text, { agentId, room, incoming, tasks, obligations });
    return ids.flatMap((id) => room.participants.find((participant) => participant.id === id) ?? []);
  }

  private compose(
    text: string,
    recipients: HubParticipant[],
    question: boolean | undefined,
  ): OutgoingMessage {
    // The same words to the same people, with nothing heard in between, are a retry.
    const identity = [this.incoming.at(-1)?.id, recipients.map(({ id }) => id).sort(), text];
    // Only then, since a note does not come again with a repeat of the messages that it came with.
    if (this.incoming.length === 0) identity.push(this.noteId);
    return {
      text,
      mentions: recipients.map(({ id }) => ({ id, wakes: true })),
      question: question ?? asksQuestion(text),
      idempotencyKey: createHash('sha256').update(JSON.stringify(identity)).digest('hex'),
    };
  }

  private earlierCopyOf({ text, mentions }: OutgoingMessage): HubMessage | undefined {
    return this.alreadySent.find(
      (sent) => sent.text === text && mentions.every(({ id }) => sent.mentions.some((one) => one.id === id)),
    );
  }

  private async noteSent(
    message: OutgoingMessage,
    recipients: HubParticipant[],
    declared: boolean,
  ): Promise<void> {
    this.saidAnything = true;
    this.askedPerson = message.question === true && recipients.some(({ kind }) => kind === 'person');
    this.awaitsAnswer = declared;
    const question = declared ? 'declared' : message.question ? 'apparent' : 'none';
    const recipientIds = recipients.map(({ id }) => id);
    await this.remember(afterSending(this.obligations, recipientIds, question));
  }

  private async remember(obligations: Obligations): Promise<void> {
    this.obligations = obligations;
    await this.seat.record.saveObligations(obligations);
  }
}

/** Closing text cannot be refused and written again, so an overlong one is posted in parts. */
function split(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length;) {
    const whole = text.slice(start, start + limits.messageCharacters);
    const part = start + whole.length < text.length ? whole.replace(/[\ud800-\udbff]$/, '') : whole;
    if (part.trim() !== '') parts.push(part);
    start += part.length;
  }
  return parts;
}
