/** A published hub as a person sees it. */
import { WireReference } from '../../wire/shapes.ts';
import { AgentLine } from '../agent-line.ts';
import { checked } from '../answers.ts';
import {
  HubError,
  type AgentHub,
  type AgentProfile,
  type HubLink,
  type PersonHub,
  type RoomChange,
  type WatchEnd,
} from '../hub.ts';
import { segment, type Line } from '../line.ts';
import type { Execution, HubAgent, HubRoom, HubTask, Member, RoomUpdate } from '../model.ts';
import { personPlan } from '../person-plan.ts';
import { PublishedAgentClient } from './agent-client.ts';
import { writeDescription } from './description.ts';
import { Mirror } from './mirror.ts';
import { PublishedRoomClient } from './room-client.ts';
import * as shapes from './shapes.ts';
import { unsupported } from './unsupported.ts';

export class PublishedPersonClient extends PublishedRoomClient implements PersonHub {
  private listener?: (change: RoomChange) => void;

  constructor(line: Line) {
    super(line, new Mirror(line));
    const { events } = this.mirror;
    events.on('room', (roomId) => this.listener?.({ type: 'room', roomId }));
    events.on('tasks', (roomId) => this.listener?.({ type: 'tasks', roomId }));
    // If the hub is away, the next join reads the message again.
    events.on('receipts', (roomId, id) => void this.announce('receipts', roomId, id).catch(() => undefined));
  }

  get link(): HubLink {
    return this.line.http.link.current;
  }

  onLink(listener: (link: HubLink) => void): () => void {
    return this.line.onLink(listener);
  }

  asAgent(apiKey: string): AgentHub {
    const { url, timing } = this.line.http;
    return new PublishedAgentClient(new AgentLine(url, apiKey, timing), this.mirror);
  }

  profile(): Promise<Member> {
    return this.mirror.members.profile();
  }

  features(): Promise<string[]> {
    return Promise.resolve([]);
  }

  async listPeople(notInRoomId?: string): Promise<Member[]> {
    const peers = await this.line.http.list(shapes.Participant, this.line.peoplePath(notInRoomId));
    return peers.map((peer) => this.mirror.members.toMember(peer));
  }

  listAgents(): Promise<HubAgent[]> {
    return this.mirror.members.ownAgents();
  }

  async registerAgent(profile: AgentProfile, teamKey?: string): Promise<{ agent: HubAgent; apiKey: string }> {
    // Nothing may fail once the key is here, since it is shown only once.
    await this.mirror.members.self();
    const body = { agent: { name: profile.name, description: writeDescription(profile, teamKey) } };
    const path = `${this.line.api}/agents/register`;
    const { agent, credentials } = await this.line.http.data(shapes.Registration, {
      method: 'POST',
      path,
      body,
    });
    return { agent: await this.mirror.members.adopt(agent), apiKey: credentials.api_key };
  }

  /** A description that is out of date harms nobody, and must not keep the person from changing a model. */
  async updateAgent(agentId: string, change: Partial<AgentProfile>): Promise<HubAgent> {
    const agent = (await this.listAgents()).find(({ id }) => id === agentId);
    if (!agent) throw new HubError(404, 'not_found', 'You have no such agent on the hub.');
    const { name = agent.name, role = agent.role } = change;
    if (name === agent.name && role === agent.role) return agent;
    return unsupported("change an agent's name or role", 'Remove the agent and add it again.');
  }

  issueAgentKey(): Promise<string> {
    return unsupported('give an agent a new key', 'Remove the agent and add it again on this machine.');
  }

  deleteAgent(agentId: string): Promise<void> {
    return this.line.deleteAgent(agentId);
  }

  listExecutions(): Promise<Execution[]> {
    return Promise.resolve([]);
  }

  stopAgent(): Promise<Execution> {
    return unsupported('stop one agent from afar', 'Stop it on the machine that runs it.');
  }

  playAgent(): Promise<Execution> {
    return unsupported('start one agent from afar', 'Start it on the machine that runs it.');
  }

  async createRoom({
    memberIds,
    maxIdleHops,
  }: {
    memberIds: string[];
    maxIdleHops?: number;
  }): Promise<HubRoom> {
    const path = `${this.line.api}/chats`;
    const { id } = await this.line.http.data(WireReference, { method: 'POST', path, body: { chat: {} } });
    try {
      for (const memberId of memberIds) await this.addParticipant(id, memberId);
      return await this.updateRoom(id, { maxIdleHops });
    } catch (error) {
      await this.deleteRoom(id).catch(() => undefined);
      throw error;
    }
  }

  updateRoom(roomId: string, { title, archived, maxIdleHops }: RoomUpdate): Promise<HubRoom> {
    if (title !== undefined || archived !== undefined) return unsupported('rename or archive a room');
    if (maxIdleHops !== undefined) this.mirror.room(roomId).guard.maxIdleHops = maxIdleHops;
    return this.getRoom(roomId);
  }

  async deleteRoom(roomId: string): Promise<void> {
    await this.line.http.delete(this.line.chat(roomId));
    this.mirror.forget(roomId);
  }

  async removeParticipant(roomId: string, memberId: string): Promise<void> {
    await this.line.http.delete(`${this.line.chat(roomId)}/participants/${segment(memberId)}`);
  }

  async continueRoom(roomId: string): Promise<void> {
    const room = this.mirror.room(roomId);
    // Hops that are not counted yet must not count after this.
    await room.refresh();
    room.guard.lift();
  }

  markRead(roomId: string, sequence: number): Promise<void> {
    const room = this.mirror.room(roomId);
    const mark = Math.min(sequence, room.transcript.messages.length);
    if (mark > room.readMark) {
      room.readMark = mark;
      this.mirror.events.emit('room', roomId);
    }
    return Promise.resolve();
  }

  search(): Promise<never> {
    return unsupported('search messages');
  }

  async listTasks(roomId: string): Promise<HubTask[]> {
    return this.mirror.listTasks(roomId, await this.mirror.room(roomId).participants());
  }

  createTask(): Promise<HubTask> {
    return unsupported('take a task from a person', 'Ask an agent in the room to add it.');
  }

  updateTask(): Promise<HubTask> {
    return unsupported('let a person change a task', 'Ask an agent in the room to change it.');
  }

  async watch(listener: (change: RoomChange) => void, onEnd?: WatchEnd): Promise<void> {
    const plan = personPlan(listener, onEnd, {
      onMessage: (type, roomId, payload) => this.announce(type, roomId, checked(WireReference, payload).id),
      onJoined: (roomId) => this.mirror.room(roomId).doubtOpenReceipts(),
      onRemoved: (roomId) => this.mirror.forget(roomId),
    });
    const following = this.line.follow(plan);
    this.listener = listener;
    await following;
  }

  protected async ownId(): Promise<string> {
    return (await this.mirror.members.self()).id;
  }

  /** A pushed message has no sequence number, so it only prompts a read. */
  private async announce(type: 'message' | 'receipts', roomId: string, messageId: string): Promise<void> {
    const room = this.mirror.room(roomId);
    room.transcript.doubt(messageId);
    if (!this.listener) return;
    await room.transcript.sync();
    const message = room.find(messageId);
    if (message) this.listener({ type, roomId, message });
  }
}
