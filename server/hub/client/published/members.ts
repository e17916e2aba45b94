/** Works out who is who, and who owns each agent, which the published API never states. */
import type { HubAgent, Member } from '../model.ts';
import type { Line } from '../line.ts';
import { readDescription } from './description.ts';
import * as shapes from './shapes.ts';

export class Members {
  private person?: Member;
  private readonly seen = new Map<string, shapes.Participant>();
  private readonly ownAgentIds = new Set<string>();
  /** Agents that were there before the latest look at the person's own. */
  private readonly classified = new Set<string>();

  constructor(private readonly line: Line) {}

  async profile(): Promise<Member> {
    const profile = await this.line.http.data(shapes.Profile, { method: 'GET', path: this.line.ownPath });
    const { id, handle, first_name, last_name } = profile;
    const name = profile.name || [first_name, last_name].filter(Boolean).join(' ') || handle;
    this.seen.set(id, { id, name, handle, type: 'User' });
    return (this.person = { id, name, kind: 'person', ownerId: id });
  }

  async self(): Promise<Member> {
    return this.person ?? this.profile();
  }

  async ownAgents(): Promise<HubAgent[]> {
    const agents = await this.line.http.list(shapes.Agent, `${this.line.api}/agents`);
    return Promise.all(agents.map((agent) => this.adopt(agent)));
  }

  async adopt({ id, name, description }: shapes.Agent): Promise<HubAgent> {
    const ownerId = (await this.self()).id;
    this.ownAgentIds.add(id);
    this.classified.add(id);
    return { id, name, kind: 'agent', ownerId, ...readDescription(description ?? '') };
  }

  async learn(participants: shapes.Participant[]): Promise<void> {
    for (const participant of participants) this.seen.set(participant.id, participant);
    await this.classify(participants.filter(({ type }) => type === 'Agent').map(({ id }) => id));
  }

  /** Makes sure that `ownerOf` is right for these agents. */
  async classify(agentIds: string[]): Promise<void> {
    await this.self();
    if (agentIds.every((id) => this.classified.has(id))) return;
    await this.ownAgents();
    for (const id of agentIds) this.classified.add(id);
  }

  find(id: string): shapes.Participant | undefined {
    return this.seen.get(id);
  }

  toMember({ id, name, type }: { id: string; name: string; type: string }): Member {
    if (type === 'User') return { id, name, kind: 'person', ownerId: id };
    return { id, name, kind: 'agent', ownerId: this.ownerOf(id) };
  }

  /**
   * Consent hangs on this, so only the person's own list makes an agent theirs. Another's owner opens its handle,
   * and an agent whose owner is unknown stands for itself.
   */
  private ownerOf(agentId: string): string {
    if (this.person && this.ownAgentIds.has(agentId)) return this.person.id;
    const ownerHandle = /^(.+)\//.exec(this.seen.get(agentId)?.handle ?? '')?.[1];
    const isOwner = ({ id, type, handle }: shapes.Participant): boolean =>
      type === 'User' && handle === ownerHandle && id !== this.person?.id;
    return (ownerHandle && [...this.seen.values()].find(isOwner)?.id) || agentId;
  }
}
