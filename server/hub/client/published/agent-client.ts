/** A published hub as an agent sees it. Its key shows only what mentions it, so the rest is read as its owner. */
import { WireReference } from '../../wire/shapes.ts';
import type { AgentLine } from '../agent-line.ts';
import { dataOf, hasStatus } from '../answers.ts';
import type { Manner } from '../http.ts';
import type { AgentHub, Claim, ControlHint, Settlement, WatchEnd } from '../hub.ts';
import { segment } from '../line.ts';
import type { HubEventType, HubMessage, HubRoom, HubTask, Member, NewTask, TaskChange } from '../model.ts';
import { RoomQueue } from '../room-queue.ts';
import type { Mirror, TaskReader } from './mirror.ts';
import { PublishedRoomClient } from './room-client.ts';
import { attemptsOf } from './room-copy.ts';
import * as shapes from './shapes.ts';
import { Tasks } from './tasks.ts';

export class PublishedAgentClient extends PublishedRoomClient implements AgentHub {
  private readonly receiptQueue = new RoomQueue();
  private readonly tasks: Tasks;
  private readonly taskReader: TaskReader;
  private id?: string;
  private wake?: (roomId: string) => void;
  private readonly onResumed = (roomId: string): void => this.wake?.(roomId);

  constructor(
    protected override readonly line: AgentLine,
    mirror: Mirror,
  ) {
    super(line, mirror);
    this.tasks = new Tasks(line, mirror.members);
    this.taskReader = {
      agentId: () => this.identify({ perishable: true }),
      listTasks: (roomId) => this.tasks.list(roomId, { perishable: true }),
    };
    mirror.taskReaders.add(this.taskReader);
    mirror.events.on('resumed', this.onResumed);
  }

  stopWaiting(roomId?: string): () => void {
    return this.line.patience.withdraw(roomId);
  }

  override async listRooms(): Promise<HubRoom[]> {
    const agentId = await this.ownId();
    return (await super.listRooms()).filter(({ participants }) =>
      participants.some(({ id }) => id === agentId),
    );
  }

  async listPeers(roomId?: string): Promise<Member[]> {
    const { members } = this.mirror;
    const peers = await this.line.http.list(shapes.Participant, `${this.line.api}/peers`, { roomId });
    const [owner] = await this.read(roomId, () => Promise.all([members.self(), members.learn(peers)]));
    return peers.map((peer) => members.toMember(peer)).filter(({ ownerId }) => ownerId === owner.id);
  }

  async listBacklog(roomId: string): Promise<HubMessage[]> {
    const room = this.mirror.room(roomId);
    const open = await this.listOpen(roomId);
    await this.read(roomId, () => room.refresh());
    return open.map((message) => room.toMessage(message));
  }

  claim(roomId: string, claim: Claim): Promise<{ messages: HubMessage[]; strangers: Member[] }> {
    return this.receiptQueue.run(roomId, async () => {
      const room = this.mirror.room(roomId);
      const [agentId, open] = await Promise.all([this.ownId(roomId), this.listOpen(roomId)]);
      const states = claim.includeInTurn ? ['waiting', 'in-turn'] : ['waiting'];
      const due = open.filter((message) => states.includes(room.receiptOf(message, agentId).state));
      if (due.length > 0) await this.read(roomId, () => room.refresh());

      const messages: HubMessage[] = [];
      const strangers = new Map<string, Member>();
      for (const listed of room.guard.pause ? [] : due) {
        const message = room.toMessage(listed);
        const { sender } = message;
        if (!claim.ownerIds.includes(sender.ownerId)) {
          const owner = this.mirror.members.find(sender.ownerId);
          strangers.set(sender.ownerId, owner ? this.mirror.members.toMember(owner) : sender);
        } else if (messages.length < claim.limit) {
          const attempts = await this.openAttempt(roomId, listed);
          if (attempts === undefined) break;
          const others = message.receipts.filter((receipt) => receipt.agentId !== agentId);
          messages.push({ ...message, receipts: [...others, { agentId, state: 'in-turn', attempts }] });
        }
      }
      return { messages, strangers: [...strangers.values()] };
    });
  }

  /** The closing message goes first: a crash before the receipts then repeats a turn, but loses nothing. */
  settle(roomId: string, settlement: Settlement): Promise<void> {
    return this.receiptQueue.run(roomId, async () => {
      const room = this.mirror.room(roomId);
      if (settlement.state === 'done') {
        const { closingMessage, progress } = settlement;
        if (closingMessage) await this.send(roomId, closingMessage, progress);
        else room.guard.count(0, progress);
      }
      const [agentId, open] = await Promise.all([this.ownId(roomId), this.listOpen(roomId)]);
      for (const message of open.filter(({ id }) => settlement.messageIds.includes(id))) {
        if (settlement.state === 'waiting') {
          room.requeue(agentId, message);
          this.mirror.events.emit('receipts', roomId, message.id);
        } else {
          await this.endAttempt(
            roomId,
            message,
            settlement.state === 'failed' ? settlement.reason : undefined,
          );
        }
      }
    });
  }

  async postEvent(roomId: string, { type, content }: { type: HubEventType; content: string }): Promise<void> {
    const body = { event: { message_type: type, content } };
    await this.line.http.send({ method: 'POST', path: `${this.line.chat(roomId)}/events`, body });
  }

  async listTasks(roomId: string): Promise<HubTask[]> {
    await this.read(roomId, () => this.mirror.room(roomId).participants());
    return this.tasks.list(roomId);
  }

  async createTask(roomId: string, wanted: NewTask): Promise<HubTask> {
    await this.read(roomId, () => this.mirror.room(roomId).participants());
    const task = await this.tasks.create(roomId, wanted);
    this.noteTaskWork(roomId, true);
    return task;
  }

  async updateTask(roomId: string, number: number, change: TaskChange): Promise<HubTask> {
    const { task, isChanged } = await this.tasks.update(roomId, number, change);
    this.noteTaskWork(roomId, isChanged);
    return task;
  }

  /** A published hub has no place for it. */
  reportState(): Promise<void> {
    return Promise.resolve();
  }

  onControl(listener: (hint: ControlHint) => void): void {
    this.line.onControl(listener);
  }

  async watch(wake: (roomId: string) => void, onEnd?: WatchEnd): Promise<void> {
    await this.line.watch(wake, onEnd);
    this.wake = wake;
  }

  override close(): void {
    this.mirror.taskReaders.delete(this.taskReader);
    this.mirror.events.off('resumed', this.onResumed);
    super.close();
  }

  protected ownId(roomId?: string): Promise<string> {
    return this.identify({ roomId });
  }

  private async identify(manner: Manner<unknown>): Promise<string> {
    const call = { ...manner, method: 'GET', path: this.line.ownPath } as const;
    return (this.id ??= (await this.line.http.data(WireReference, call)).id);
  }

  /** Its own messages that are not processed, oldest first. */
  private listOpen(roomId: string): Promise<shapes.Message[]> {
    return this.line.http.list(shapes.Message, `${this.line.chat(roomId)}/messages`);
  }

  /** Answers with the attempt's number, or undefined if the agent is stopped. Each call counts one. */
  private async openAttempt(roomId: string, message: shapes.Message): Promise<number | undefined> {
    const agentId = await this.ownId(roomId);
    const countIn = (copy?: shapes.Message): number => attemptsOf(copy?.metadata.delivery_status[agentId]);
    const answer = await this.line.http.send({
      method: 'POST',
      path: `${this.line.chat(roomId)}/messages/${segment(message.id)}/processing`,
      recover: async () => {
        const attempt_number = countIn((await this.listOpen(roomId)).find(({ id }) => id === message.id));
        return attempt_number > countIn(message) ? { data: { attempt_number } } : undefined;
      },
    });
    if (answer === undefined) return undefined;
    this.mirror.room(roomId).dequeue(agentId, message.id);
    return dataOf(shapes.Attempt, answer).attempt_number;
  }

  private async endAttempt(
    roomId: string,
    message: shapes.Message,
    error: string | undefined,
  ): Promise<void> {
    const agentId = await this.ownId(roomId);
    if (message.metadata.delivery_status[agentId]?.status !== 'processing')
      await this.openAttempt(roomId, message);
    const mark = error === undefined ? 'processed' : 'failed';
    const path = `${this.line.chat(roomId)}/messages/${segment(message.id)}/${mark}`;
    const body = error === undefined ? undefined : { error };
    await this.line.http.send({ method: 'POST', path, body, repeatable: true }).catch((failure: unknown) => {
      // No attempt is open any more if an earlier try ended it.
      if (!hasStatus(failure, 422)) throw failure;
    });
    this.mirror.room(roomId).dequeue(agentId, message.id);
    this.mirror.events.emit('receipts', roomId, message.id);
  }

  private noteTaskWork(roomId: string, isChanged: boolean): void {
    this.mirror.room(roomId).guard.count(0, { usedTools: true, changedFiles: isChanged });
    this.mirror.events.emit('tasks', roomId);
  }
}
