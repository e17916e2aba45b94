/** A hub as a person sees it. */
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { TEAM_API } from '../wire/fields.ts';
import {
  WireAgent,
  WireCapabilities,
  WireCredentials,
  WireExecution,
  WireMember,
  WireMessage,
  WireRegistration,
  WireRoom,
  WireSearchHit,
} from '../wire/shapes.ts';
import { AgentClient } from './agent-client.ts';
import { AgentLine } from './agent-line.ts';
import { checked } from './answers.ts';
import { toAgent, toExecution, toMember, toMessage, toRoom, toSearchHit } from './convert.ts';
import type { AgentHub, AgentProfile, HubLink, PersonHub, RoomChange, WatchEnd } from './hub.ts';
import { segment } from './line.ts';
import type { Execution, HubAgent, HubRoom, HubSearch, HubSearchHit, Member, RoomUpdate } from './model.ts';
import { personPlan, type MessageReader } from './person-plan.ts';
import { RoomClient } from './room-client.ts';

const SearchPage = z.object({ data: z.array(WireSearchHit), metadata: z.object({ has_more: z.boolean() }) });

export class PersonClient extends RoomClient implements PersonHub {
  get link(): HubLink {
    return this.line.http.link.current;
  }

  onLink(listener: (link: HubLink) => void): () => void {
    return this.line.onLink(listener);
  }

  asAgent(apiKey: string): AgentHub {
    return new AgentClient(new AgentLine(this.line.http.url, apiKey, this.line.http.timing));
  }

  async listPeople(notInRoomId?: string): Promise<Member[]> {
    return (await this.line.http.list(WireMember, this.line.peoplePath(notInRoomId))).map(toMember);
  }

  async listExecutions(agentId: string): Promise<Execution[]> {
    const path = `${this.line.api}/agents/${segment(agentId)}/executions`;
    return (await this.line.http.list(WireExecution, path)).map(toExecution);
  }

  stopAgent(roomId: string, agentId: string): Promise<Execution> {
    return this.control(roomId, agentId, 'stop');
  }

  playAgent(roomId: string, agentId: string): Promise<Execution> {
    return this.control(roomId, agentId, 'play');
  }

  async profile(): Promise<Member> {
    return toMember(
      await this.line.http.data(WireMember, { method: 'GET', path: `${this.line.api}/profile` }),
    );
  }

  async features(): Promise<string[]> {
    return (await this.line.http.data(WireCapabilities, { method: 'GET', path: `${TEAM_API}/capabilities` }))
      .features;
  }

  async listAgents(): Promise<HubAgent[]> {
    return (await this.line.http.list(WireAgent, `${this.line.api}/agents`)).map(toAgent);
  }

  async registerAgent(
    { name, description, role }: AgentProfile,
    teamKey?: string,
  ): Promise<{ agent: HubAgent; apiKey: string }> {
    const body = { agent: { name, description, team: { role, key: teamKey } } };
    const path = `${this.line.api}/agents/register`;
    const { agent, credentials } = await this.line.http.data(WireRegistration, {
      method: 'POST',
      path,
      body,
    });
    return { agent: toAgent(agent), apiKey: credentials.api_key };
  }

  async updateAgent(agentId: string, { name, description, role }: Partial<AgentProfile>): Promise<HubAgent> {
    const path = `${TEAM_API}/agents/${segment(agentId)}`;
    const body = { name, description, role };
    return toAgent(await this.line.http.data(WireAgent, { method: 'PATCH', path, body, repeatable: true }));
  }

  async issueAgentKey(agentId: string): Promise<string> {
    const path = `${TEAM_API}/agents/${segment(agentId)}/key`;
    return (await this.line.http.data(WireCredentials, { method: 'POST', path, repeatable: true })).api_key;
  }

  async deleteAgent(agentId: string): Promise<void> {
    await this.line.deleteAgent(agentId);
  }

  async createRoom(room: { memberIds: string[]; maxIdleHops?: number }): Promise<HubRoom> {
    const team = {
      member_ids: room.memberIds,
      max_idle_hops: room.maxIdleHops,
      idempotency_key: randomUUID(),
    };
    const [path, body] = [`${this.line.api}/chats`, { chat: { team } }];
    return toRoom(await this.line.http.data(WireRoom, { method: 'POST', path, body, repeatable: true }));
  }

  async updateRoom(roomId: string, change: RoomUpdate): Promise<HubRoom> {
    const body = { title: change.title, max_idle_hops: change.maxIdleHops, archived: change.archived };
    const path = this.teamChat(roomId);
    return toRoom(await this.line.http.data(WireRoom, { method: 'PATCH', path, body, repeatable: true }));
  }

  async deleteRoom(roomId: string): Promise<void> {
    await this.line.http.delete(this.line.chat(roomId));
  }

  async markRead(roomId: string, sequence: number): Promise<void> {
    const path = `${this.teamChat(roomId)}/read`;
    await this.line.http.send({ method: 'POST', path, body: { sequence }, repeatable: true });
  }

  async search({ query, roomIds, limit }: HubSearch): Promise<{ hits: HubSearchHit[]; hasMore: boolean }> {
    const body = { query, room_ids: roomIds, limit };
    const answer = await this.line.http.send({
      method: 'POST',
      path: `${TEAM_API}/search`,
      body,
      repeatable: true,
    });
    const { data, metadata } = checked(SearchPage, answer);
    return { hits: data.map(toSearchHit), hasMore: metadata.has_more };
  }

  async removeParticipant(roomId: string, memberId: string): Promise<void> {
    await this.line.http.delete(`${this.line.chat(roomId)}/participants/${segment(memberId)}`);
  }

  async continueRoom(roomId: string): Promise<void> {
    await this.line.http.send({
      method: 'POST',
      path: `${this.teamChat(roomId)}/continue`,
      repeatable: true,
    });
  }

  async watch(listener: (change: RoomChange) => void, onEnd?: WatchEnd): Promise<void> {
    const onMessage: MessageReader['onMessage'] = (type, roomId, payload) =>
      listener({ type, roomId, message: toMessage(checked(WireMessage, payload)) });
    await this.line.follow(personPlan(listener, onEnd, { onMessage }));
  }

  private async control(roomId: string, agentId: string, mode: 'stop' | 'play'): Promise<Execution> {
    const path = `${this.teamChat(roomId)}/agents/${segment(agentId)}/${mode}`;
    return toExecution(await this.line.http.data(WireExecution, { method: 'POST', path, repeatable: true }));
  }
}
