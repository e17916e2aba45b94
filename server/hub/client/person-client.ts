/** A hub as a person sees it. */
import * as z from 'zod';
import { TEAM_API } from '../wire/fields.ts';
import { ROOM_UPDATED } from '../wire/frame.ts';
import {
  WireAgent,
  WireCapabilities,
  WireCredentials,
  WireMember,
  WireMessage,
  WireRegistration,
  WireRoom,
  WireSearchHit,
} from '../wire/shapes.ts';
import type { Push } from './channel-socket.ts';
import { toAgent, toMember, toMessage, toRoom, toSearchHit } from './convert.ts';
import { checked } from './http.ts';
import type { AgentProfile, PersonHub, RoomChange, WatchEnd } from './hub.ts';
import type { HubAgent, HubRoom, HubSearch, HubSearchHit, Member, RoomUpdate } from './model.ts';
import { RoomClient, segment } from './room-client.ts';

const SearchPage = z.object({ data: z.array(WireSearchHit), metadata: z.object({ has_more: z.boolean() }) });

export class PersonClient extends RoomClient implements PersonHub {
  constructor(url: string, apiKey: string) {
    super(url, apiKey, 'me');
  }

  async profile(): Promise<Member> {
    return toMember(await this.http.data(WireMember, { method: 'GET', path: `${this.api}/profile` }));
  }

  async features(): Promise<string[]> {
    return (await this.http.data(WireCapabilities, { method: 'GET', path: `${TEAM_API}/capabilities` }))
      .features;
  }

  async listAgents(): Promise<HubAgent[]> {
    return (await this.http.list(WireAgent, `${this.api}/agents`)).map(toAgent);
  }

  async registerAgent(
    { name, description, role }: AgentProfile,
    teamKey?: string,
  ): Promise<{ agent: HubAgent; apiKey: string }> {
    const body = { agent: { name, description, team: { role, key: teamKey } } };
    const path = `${this.api}/agents/register`;
    const { agent, credentials } = await this.http.data(WireRegistration, { method: 'POST', path, body });
    return { agent: toAgent(agent), apiKey: credentials.api_key };
  }

  async updateAgent(agentId: string, { name, description, role }: Partial<AgentProfile>): Promise<HubAgent> {
    const path = `${TEAM_API}/agents/${segment(agentId)}`;
    const body = { name, description, role };
    return toAgent(await this.http.data(WireAgent, { method: 'PATCH', path, body, repeatable: true }));
  }

  async issueAgentKey(agentId: string): Promise<string> {
    const path = `${TEAM_API}/agents/${segment(agentId)}/key`;
    return (await this.http.data(WireCredentials, { method: 'POST', path })).api_key;
  }

  async deleteAgent(agentId: string): Promise<void> {
    await this.http.send({ method: 'DELETE', path: `${this.api}/agents/${segment(agentId)}` });
  }

  async createRoom(room: { memberIds: string[]; maxIdleHops?: number }): Promise<HubRoom> {
    const body = { chat: { team: { member_ids: room.memberIds, max_idle_hops: room.maxIdleHops } } };
    return toRoom(await this.http.data(WireRoom, { method: 'POST', path: `${this.api}/chats`, body }));
  }

  async updateRoom(roomId: string, change: RoomUpdate): Promise<HubRoom> {
    const body = { title: change.title, max_idle_hops: change.maxIdleHops, archived: change.archived };
    const path = this.teamChat(roomId);
    return toRoom(await this.http.data(WireRoom, { method: 'PATCH', path, body, repeatable: true }));
  }

  async deleteRoom(roomId: string): Promise<void> {
    await this.http.send({ method: 'DELETE', path: this.chat(roomId) });
  }

  async markRead(roomId: string, sequence: number): Promise<void> {
    const path = `${this.teamChat(roomId)}/read`;
    await this.http.send({ method: 'POST', path, body: { sequence }, repeatable: true });
  }

  async search({ query, roomIds, limit }: HubSearch): Promise<{ hits: HubSearchHit[]; hasMore: boolean }> {
    const body = { query, room_ids: roomIds, limit };
    const answer = await this.http.send({
      method: 'POST',
      path: `${TEAM_API}/search`,
      body,
      repeatable: true,
    });
    const { data, metadata } = checked(SearchPage, answer);
    return { hits: data.map(toSearchHit), hasMore: metadata.has_more };
  }

  async removeParticipant(roomId: string, memberId: string): Promise<void> {
    await this.http.send({
      method: 'DELETE',
      path: `${this.chat(roomId)}/participants/${segment(memberId)}`,
    });
  }

  async continueRoom(roomId: string): Promise<void> {
    await this.http.send({ method: 'POST', path: `${this.teamChat(roomId)}/continue`, repeatable: true });
  }

  async watch(listener: (change: RoomChange) => void, onEnd?: WatchEnd): Promise<void> {
    const { id } = await this.profile();
    await this.follow({
      ownTopics: [`user_rooms:${id}`],
      roomTopics: ['chat_room', 'room_participants', 'room_tasks'],
      onAdded: (roomId) => listener({ type: 'room', roomId }),
      onJoined: (roomId) => listener({ type: 'joined', roomId }),
      onRemoved: (roomId) => listener({ type: 'removed', roomId }),
      onPush(push) {
        const change = toChange(push);
        if (change) listener(change);
      },
      onEnd,
    });
  }
}

function toChange({ id: roomId, event, payload }: Push): RoomChange | undefined {
  switch (event) {
    case 'message_created':
    case 'event_created':
      return { type: 'message', roomId, message: toMessage(checked(WireMessage, payload)) };
    case 'message_updated':
      return { type: 'receipts', roomId, message: toMessage(checked(WireMessage, payload)) };
    case 'task_created':
    case 'task_updated':
      return { type: 'tasks', roomId };
    case 'participant_added':
    case 'participant_removed':
    case 'room_title_changed':
    case ROOM_UPDATED:
      return { type: 'room', roomId };
    default:
      return undefined;
  }
}
