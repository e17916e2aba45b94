/** A hub as an agent sees it. */
import { WireClaimed, WireMember, WireMessage, WireReference } from '../wire/shapes.ts';
import { fromSettlement, toMember, toMessage } from './convert.ts';
import type { AgentHub, Claim, Settlement, WatchEnd } from './hub.ts';
import type { HubEventType, HubMessage, Member } from './model.ts';
import { RoomClient } from './room-client.ts';

export class AgentClient extends RoomClient implements AgentHub {
  constructor(url: string, apiKey: string) {
    super(url, apiKey, 'agent');
  }

  async listPeers(): Promise<Member[]> {
    return (await this.http.list(WireMember, `${this.api}/peers`)).map(toMember);
  }

  async listBacklog(roomId: string): Promise<HubMessage[]> {
    return (await this.http.list(WireMessage, `${this.chat(roomId)}/messages`)).map(toMessage);
  }

  async claim(roomId: string, claim: Claim): Promise<{ messages: HubMessage[]; strangers: Member[] }> {
    const body = { owner_ids: claim.ownerIds, include_in_turn: claim.includeInTurn, limit: claim.limit };
    const path = `${this.teamChat(roomId)}/claim`;
    const { messages, strangers } = await this.http.data(WireClaimed, { method: 'POST', path, body });
    return { messages: messages.map(toMessage), strangers: strangers.map(toMember) };
  }

  async settle(roomId: string, settlement: Settlement): Promise<void> {
    const path = `${this.teamChat(roomId)}/settle`;
    await this.http.send({ method: 'POST', path, body: fromSettlement(settlement), repeatable: true });
  }

  async postEvent(roomId: string, { type, content }: { type: HubEventType; content: string }): Promise<void> {
    const body = { event: { message_type: type, content } };
    await this.http.send({ method: 'POST', path: `${this.chat(roomId)}/events`, body });
  }

  async watch(wake: (roomId: string) => void, onEnd?: WatchEnd): Promise<void> {
    const { id } = await this.http.data(WireReference, { method: 'GET', path: `${this.api}/me` });
    await this.follow({
      ownTopics: [`agent_control:${id}`, `agent_rooms:${id}`],
      roomTopics: ['chat_room'],
      onJoined: wake,
      onPush(push) {
        if (push.event === 'message_created') wake(push.id);
      },
      onEnd,
    });
  }
}
