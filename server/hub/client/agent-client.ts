/** A hub as an agent sees it. */
import { LARGEST_PAGE } from '../wire/fields.ts';
import { WireClaimed, WireMember, WireMessage } from '../wire/shapes.ts';
import type { AgentLine } from './agent-line.ts';
import { hasStatus } from './answers.ts';
import { fromSettlement, toMember, toMessage } from './convert.ts';
import type { AgentHub, Claim, ControlHint, Settlement, WatchEnd } from './hub.ts';
import type { AgentState, HubEventType, HubMessage, Member } from './model.ts';
import { RoomClient } from './room-client.ts';
import { RoomQueue } from './room-queue.ts';

interface Turn {
  /** Claimed through this client, and not settled since. */
  messageIds: Set<string>;
  /** Whether it is known that an earlier process left nothing else in a turn. */
  isWhole: boolean;
}

export class AgentClient extends RoomClient implements AgentHub {
  /** A repeated settlement that overtook a claim would put a running turn's messages back in the queue. */
  private readonly receiptQueue = new RoomQueue();
  private readonly stateQueue = new RoomQueue();
  private readonly reportTimers = new Set<string>();
  private readonly turns = new Map<string, Turn>();
  private readonly states = new Map<string, { state: AgentState; isSent: boolean }>();

  constructor(protected override readonly line: AgentLine) {
    super(line);
  }

  stopWaiting(roomId?: string): () => void {
    return this.line.patience.withdraw(roomId);
  }

  async listPeers(roomId?: string): Promise<Member[]> {
    return (await this.line.http.list(WireMember, `${this.line.api}/peers`, { roomId })).map(toMember);
  }

  async listBacklog(roomId: string): Promise<HubMessage[]> {
    return (await this.line.http.list(WireMessage, `${this.line.chat(roomId)}/messages`)).map(toMessage);
  }

  claim(roomId: string, claim: Claim): Promise<{ messages: HubMessage[]; strangers: Member[] }> {
    return this.receiptQueue.run(roomId, async () => {
      const turn = this.turns.get(roomId) ?? { messageIds: new Set<string>(), isWhole: false };
      this.turns.set(roomId, turn);
      const { messages, strangers } = await this.line.http.data(WireClaimed, {
        method: 'POST',
        path: `${this.teamChat(roomId)}/claim`,
        body: { owner_ids: claim.ownerIds, include_in_turn: claim.includeInTurn, limit: claim.limit },
        recover: () => this.findLostClaim(roomId, claim, turn),
      });
      for (const { id } of messages) turn.messageIds.add(id);
      // An empty answer may only mean a pause or a Stop.
      const isAll = messages.length > 0 && messages.length < Math.min(claim.limit, LARGEST_PAGE);
      if (claim.includeInTurn && isAll) turn.isWhole = true;
      return { messages: messages.map(toMessage), strangers: strangers.map(toMember) };
    });
  }

  settle(roomId: string, settlement: Settlement): Promise<void> {
    return this.receiptQueue.run(roomId, async () => {
      const path = `${this.teamChat(roomId)}/settle`;
      await this.line.http.send({ method: 'POST', path, body: fromSettlement(settlement), repeatable: true });
      for (const id of settlement.messageIds) this.turns.get(roomId)?.messageIds.delete(id);
    });
  }

  async postEvent(roomId: string, { type, content }: { type: HubEventType; content: string }): Promise<void> {
    const body = { event: { message_type: type, content } };
    await this.line.http.send({ method: 'POST', path: `${this.line.chat(roomId)}/events`, body });
  }

  reportState(roomId: string, state: AgentState): Promise<void> {
    this.states.set(roomId, { state, isSent: false });
    return this.stateQueue.run(roomId, async () => {
      const newest = this.states.get(roomId);
      if (!newest || newest.isSent) return;
      try {
        const [path, body] = [`${this.teamChat(roomId)}/state`, { state: newest.state }];
        await this.line.http.send({ method: 'POST', path, body, repeatable: true, perishable: true });
        newest.isSent = true;
      } catch (error) {
        if (!hasStatus(error, 0, 429)) throw error;
        this.reportAgainSoon(roomId);
      }
    });
  }

  onControl(listener: (hint: ControlHint) => void): void {
    this.line.onControl(listener);
  }

  watch(wake: (roomId: string) => void, onEnd?: WatchEnd): Promise<void> {
    // A report may have been missed, and a new key clears them all.
    return this.line.watch(wake, onEnd, (roomId) => this.reportAgain(roomId));
  }

  private reportAgainSoon(roomId: string): void {
    if (this.line.http.isClosed || this.reportTimers.has(roomId)) return;
    const timer = setTimeout(() => {
      this.reportTimers.delete(roomId);
      this.reportAgain(roomId);
    }, this.line.http.timing.doubt);
    timer.unref();
    this.reportTimers.add(roomId);
  }

  private reportAgain(roomId: string): void {
    const state = this.states.get(roomId)?.state;
    if (state) this.reportState(roomId, state).catch(() => this.states.delete(roomId));
  }

  /**
   * A claim with no answer may have put messages in a turn that nobody runs: those that this client never
   * handed out. Taking them as they are keeps them from looking like repeats. Where they could as well be a
   * crash's, the claim is made again instead, which takes them too.
   */
  private async findLostClaim(roomId: string, claim: Claim, turn: Turn): Promise<object | undefined> {
    if (claim.includeInTurn && (!turn.isWhole || turn.messageIds.size > 0)) return undefined;
    const path = `${this.line.chat(roomId)}/messages?status=processing`;
    const messages = (await this.line.http.list(WireMessage, path))
      .filter(({ id, team }) => !turn.messageIds.has(id) && claim.ownerIds.includes(team.sender_owner_id))
      .slice(0, claim.limit);
    // Strangers are named again by the next claim.
    return messages.length > 0 ? { data: { messages, strangers: [] } } : undefined;
  }
}
