/** The calls that a person's client and an agent's client share on a published hub. */
import { WireReference } from '../../wire/shapes.ts';
import { dataOf, hasStatus } from '../answers.ts';
import { HubError } from '../hub.ts';
import type { Line } from '../line.ts';
import type { HubMessage, HubRoom, MessageRange, OutgoingMessage, Progress } from '../model.ts';
import { RoomQueue } from '../room-queue.ts';
import { toContent } from './content.ts';
import type { Mirror } from './mirror.ts';
import type { RoomCopy } from './room-copy.ts';
import { unsupported } from './unsupported.ts';

/** One idempotency key, which the hub knows nothing of. */
interface Sending {
  content: string;
  /** How many messages the room had before the first try. */
  after: number;
  messageId?: string;
}

export abstract class PublishedRoomClient {
  private readonly sendQueue = new RoomQueue();
  private readonly sendings = new Map<string, Sending>();
  private readonly sentIds = new Set<string>();

  constructor(
    protected readonly line: Line,
    protected readonly mirror: Mirror,
  ) {}

  protected abstract ownId(roomId: string): Promise<string>;

  getRoom(roomId: string): Promise<HubRoom> {
    return this.read(roomId, () => this.mirror.getRoom(roomId));
  }

  listRooms(): Promise<HubRoom[]> {
    return this.read(undefined, () => this.mirror.listRooms());
  }

  listMessages(roomId: string, range: MessageRange): Promise<{ messages: HubMessage[]; hasMore: boolean }> {
    return this.read(roomId, () => this.mirror.room(roomId).list(range));
  }

  async addParticipant(roomId: string, memberId: string): Promise<void> {
    const path = `${this.line.chat(roomId)}/participants`;
    const body = { participant: { participant_id: memberId } };
    try {
      await this.line.http.send({ method: 'POST', path, body, repeatable: true });
    } catch (error) {
      // How a hub answers for someone who is already there is not published.
      if (!hasStatus(error, 409, 422)) throw error;
      const present = await this.read(roomId, () => this.mirror.room(roomId).participants());
      if (!present.some(({ id }) => id === memberId)) throw error;
    }
  }

  async send(roomId: string, message: OutgoingMessage, progress?: Progress): Promise<HubMessage> {
    if (message.attachmentIds?.length) return this.uploadFile();
    return this.sendQueue.run(roomId, async () => {
      const room = this.mirror.room(roomId);
      const messageId = await this.deliver(room, message, progress);
      await this.read(roomId, () => room.transcript.sync());
      const stored = room.find(messageId);
      if (stored) return stored;
      throw new HubError(200, 'bad_answer', 'The hub took the message, but does not list it in the room.');
    });
  }

  uploadFile(): Promise<never> {
    return unsupported('carry files', 'Put the file in the project and name its path instead.');
  }

  downloadFile(): Promise<never> {
    return unsupported('carry files', "Open it in the hub's own web app.");
  }

  close(): void {
    this.line.close();
  }

  /** The mirror reads as the person, whose calls do not wait for a hub that is away. An agent's must. */
  protected read<Result>(roomId: string | undefined, work: () => Promise<Result>): Promise<Result> {
    return this.line.http.persist(roomId, work);
  }

  /** Answers with the message's id. After a try with no answer, the room is searched before another is made. */
  private async deliver(room: RoomCopy, message: OutgoingMessage, progress?: Progress): Promise<string> {
    const key = `${room.id} ${message.idempotencyKey}`;
    const earlier = this.sendings.get(key);
    if (earlier?.messageId) return earlier.messageId;
    const senderId = await this.ownId(room.id);
    const participants = await this.read(room.id, () => room.refresh());
    const named = message.mentions.map(({ id, wakes }) => {
      const { name = id, handle } = participants.find((each) => each.id === id) ?? {};
      return { id, wakes, name, handle: handle ?? name };
    });
    const sending = earlier ?? {
      content: toContent(message.text, named),
      after: room.transcript.messages.length,
    };
    this.sendings.set(key, sending);

    const findStored = (): object | undefined => {
      const data = room.transcript.messages
        .slice(sending.after)
        .find(
          ({ id, sender_id, content }) =>
            sender_id === senderId && !this.sentIds.has(id) && content.trim() === sending.content.trim(),
        );
      return data && { data };
    };
    const mentions = named.map(({ id, wakes }) => (wakes ? { id } : { id, kind: 'reference' }));
    room.expect(senderId, sending.content, { question: message.question, progress });
    const answer =
      findStored() ??
      (await this.line.http.send({
        method: 'POST',
        path: `${this.line.chat(room.id)}/messages`,
        body: { message: { content: sending.content, mentions } },
        recover: () => this.read(room.id, () => room.transcript.sync()).then(findStored),
      }));
    const { id } = dataOf(WireReference, answer);
    this.sentIds.add(id);
    this.sendings.set(key, { content: '', after: 0, messageId: id });
    return id;
  }
}
