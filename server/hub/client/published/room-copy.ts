/** One room as our own hub would describe it, derived from published answers and from what only this process knows. */
import { MessageType, TOOL_EVENTS } from '../../wire/fields.ts';
import { toFile } from '../convert.ts';
import type { Line } from '../line.ts';
import type { HubMessage, HubReceipt, HubRoom, MessageRange, Progress, ReceiptState } from '../model.ts';
import { toText } from './content.ts';
import { roleIn } from './description.ts';
import { LoopGuard } from './loop-guard.ts';
import type { Members } from './members.ts';
import * as shapes from './shapes.ts';
import { Transcript } from './transcript.ts';

const RECEIPT_STATES = new Map<string, ReceiptState>([
  ['processing', 'in-turn'],
  ['processed', 'done'],
  ['failed', 'failed'],
]);

/** What a published send has no field for. */
export interface Aside {
  question?: boolean;
  progress?: Progress;
}

export class RoomCopy {
  readonly transcript: Transcript;
  readonly guard: LoopGuard;
  /** The sequence number up to which the person has read. */
  readMark = 0;
  /** By sender and content, since a message can be pushed before its send has answered with an id. */
  private readonly expected = new Map<string, Aside>();
  private readonly questions = new Set<string>();
  /** A published receipt cannot go back to waiting. This holds the attempt after which it did, by agent and message. */
  private readonly requeued = new Map<string, number>();

  constructor(
    private readonly line: Line,
    private readonly members: Members,
    readonly id: string,
    onPauseChange: () => void,
  ) {
    this.guard = new LoopGuard(onPauseChange);
    this.transcript = new Transcript(line, id, {
      prepare: (messages) => members.classify(messages.filter(isFromAgent).map(({ sender_id }) => sender_id)),
      added: (messages, isHistory) => {
        if (isHistory) this.readMark = messages.length;
        else for (const message of messages) this.observe(message);
      },
    });
  }

  expect(senderId: string, content: string, aside: Aside): void {
    this.expected.set(`${senderId} ${content.trim()}`, aside);
  }

  requeue(agentId: string, message: shapes.Message): void {
    this.requeued.set(`${agentId} ${message.id}`, attemptsOf(message.metadata.delivery_status[agentId]));
  }

  async participants(): Promise<shapes.Participant[]> {
    const participants = await this.line.http.list(
      shapes.Participant,
      `${this.line.chat(this.id)}/participants`,
    );
    await this.members.learn(participants);
    return participants;
  }

  /** Reads the participants too, since they give the messages their names and owners. */
  async refresh(): Promise<shapes.Participant[]> {
    const [participants] = await Promise.all([this.participants(), this.transcript.sync()]);
    return participants;
  }

  async describe(heading: shapes.Room): Promise<Omit<HubRoom, 'openTasks'>> {
    const listed = await this.refresh();
    const person = await this.members.self();
    const { messages } = this.transcript;
    const participants = listed.map((each) => ({
      ...this.members.toMember(each),
      role: each.type === 'Agent' ? roleIn(each.description ?? '') : null,
    }));
    const agents = participants.filter(({ kind }) => kind === 'agent');
    const fresh = messages.slice(this.readMark).filter(({ message_type }) => message_type === 'text');
    return {
      id: this.id,
      title: heading.title ?? null,
      ownerId: listed.find(({ role }) => role === 'owner')?.id ?? '',
      createdAt: heading.inserted_at,
      updatedAt: messages.at(-1)?.inserted_at ?? heading.inserted_at,
      participants,
      leadId: (agents.find(({ role }) => role === 'architect') ?? agents[0])?.id ?? null,
      lastSequence: messages.length,
      pause: this.guard.pause,
      backlog: agents.flatMap(({ id }) => this.backlogOf(id)),
      archived: heading.status === 'archived',
      unread: fresh.length - 1 - fresh.findLastIndex(({ sender_id }) => sender_id === person.id),
    };
  }

  async list(range: MessageRange): Promise<{ messages: HubMessage[]; hasMore: boolean }> {
    await this.refresh();
    const { before = Infinity, after, limit, senderIds, types, omitToolsOf = [] } = range;
    const matching = this.transcript.messages.slice(after ?? 0, Math.max(before - 1, 0)).filter((message) => {
      const type = typeOf(message);
      if (TOOL_EVENTS.includes(type) && omitToolsOf.includes(message.sender_id)) return false;
      return (senderIds?.includes(message.sender_id) ?? true) && (types?.includes(type) ?? true);
    });
    const page = after === undefined ? matching.slice(-limit) : matching.slice(0, limit);
    return { messages: page.map((message) => this.toMessage(message)), hasMore: matching.length > limit };
  }

  /** As of the latest sync. */
  find(messageId: string): HubMessage | undefined {
    const message = this.transcript.messages[this.transcript.sequenceOf(messageId) - 1];
    return message && this.toMessage(message);
  }

  toMessage(message: shapes.Message): HubMessage {
    const { id, sender_id, metadata } = message;
    const type = typeOf(message);
    const isText = type === 'text';
    const nameOf = (memberId: string): string | undefined =>
      metadata.mentions.find((mention) => mention.id === memberId)?.name ?? this.members.find(memberId)?.name;
    const senderName = message.sender_name ?? this.members.find(sender_id)?.name ?? sender_id;
    return {
      id,
      roomId: this.id,
      sequence: this.transcript.sequenceOf(id),
      at: message.inserted_at,
      type,
      sender: this.members.toMember({ id: sender_id, name: senderName, type: message.sender_type }),
      text: isText ? toText(message.content, nameOf) : message.content,
      mentions: (isText ? metadata.mentions : []).map((mention) => ({
        id: mention.id,
        name: nameOf(mention.id) ?? mention.handle ?? mention.id,
        wakes: mention.kind !== 'reference',
      })),
      question: this.questions.has(id),
      receipts: recipientsOf(message).map((agentId) => this.receiptOf(message, agentId)),
      attachments: message.attachments.map(toFile),
    };
  }

  receiptOf(message: shapes.Message, agentId: string): HubReceipt {
    const delivery = message.metadata.delivery_status[agentId];
    const attempts = attemptsOf(delivery);
    const stated = RECEIPT_STATES.get(delivery?.status ?? '') ?? 'waiting';
    const isRequeued = stated !== 'done' && this.requeued.get(`${agentId} ${message.id}`) === attempts;
    const state = isRequeued ? 'waiting' : stated;
    const reason = state === 'failed' ? delivery?.attempts.at(-1)?.error : undefined;
    return { agentId, state, attempts, ...(reason && { reason }) };
  }

  /** Their changes were not pushed while there was no socket. */
  doubtOpenReceipts(): void {
    for (const message of this.transcript.messages) {
      if (recipientsOf(message).some((id) => this.receiptOf(message, id).state !== 'done'))
        this.transcript.doubt(message.id);
    }
  }

  /** The agent has marked it on the hub, which ends any wait that only this process knew of. */
  dequeue(agentId: string, messageId: string): void {
    this.requeued.delete(`${agentId} ${messageId}`);
    this.transcript.doubt(messageId);
  }

  private backlogOf(agentId: string): HubRoom['backlog'] {
    const open = this.transcript.messages
      .filter((message) => recipientsOf(message).includes(agentId))
      .map((message) => this.receiptOf(message, agentId))
      .filter(({ state }) => state !== 'done');
    if (open.length === 0) return [];
    const count = (wanted: ReceiptState): number => open.filter(({ state }) => state === wanted).length;
    const failure = open.findLast(({ reason }) => reason)?.reason;
    const counts = { waiting: count('waiting'), inTurn: count('in-turn'), failed: count('failed') };
    return [{ agentId, ...counts, ...(failure && { failure }) }];
  }

  private observe(message: shapes.Message): void {
    const key = `${message.sender_id} ${message.content.trim()}`;
    const { question, progress } = this.expected.get(key) ?? {};
    this.expected.delete(key);
    if (question) this.questions.add(message.id);
    const type = typeOf(message);
    // An agent that runs elsewhere shows its use of tools only by events.
    if (type !== 'text') return this.guard.count(0, { usedTools: type === 'tool_call' });
    if (!isFromAgent(message)) return this.guard.lift();
    const wakesAgent = message.metadata.mentions.some(
      ({ id, kind }) => kind !== 'reference' && this.members.find(id)?.type !== 'User',
    );
    this.guard.count(wakesAgent ? 1 : 0, progress);
  }
}

export function attemptsOf(delivery: shapes.Delivery | undefined): number {
  return delivery?.current_attempt ?? delivery?.attempts.length ?? 0;
}

function recipientsOf(message: shapes.Message): string[] {
  return typeOf(message) === 'text' ? Object.keys(message.metadata.delivery_status) : [];
}

/** A kind of event that Band does not know is shown as a thought, which wakes nobody. */
function typeOf({ message_type }: shapes.Message): HubMessage['type'] {
  return MessageType.options.find((type) => type === message_type) ?? 'thought';
}

function isFromAgent({ sender_type }: shapes.Message): boolean {
  return sender_type !== 'User';
}
