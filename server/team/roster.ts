/** What the person can do with one agent: in a room's roster, or by removing it from this machine. */
import type { HubRoom } from '../hub/client/model.ts';
import { Refusal, type Agent } from '../protocol/index.ts';
import { requireByName } from './conversation/addressing.ts';
import { findByName } from './conversation/mentions.ts';
import type { Host } from './crew.ts';
import { SessionRecord } from './store/session-records.ts';
import type { Team } from './team.ts';

export class Roster {
  constructor(private readonly team: Team) {}

  async add(roomId: string, nameOrId: string): Promise<void> {
    await this.team.hub.addParticipant(roomId, (await this.inFolderOf(roomId, nameOrId)).id);
  }

  async remove(roomId: string, nameOrId: string): Promise<void> {
    const { hub, hosting, records, services } = this.team;
    const room = await hub.getRoom(roomId);
    const agents = room.participants.filter(({ kind }) => kind === 'agent');
    const agent = agents.find(({ id }) => id === nameOrId) ?? requireByName(agents, nameOrId);
    const leave = async (): Promise<void> => {
      await this.noteIfLeftWork(await hub.getRoom(roomId), agent);
      await hub.removeParticipant(roomId, agent.id);
      if (await records.find(roomId))
        await new SessionRecord(services.database, roomId, agent.id).saveHalt(undefined);
    };
    await (hosting.crewOf(roomId)?.stopAgent(agent.id, 'It was removed from the room.', leave) ?? leave());
  }

  async start(roomId: string, nameOrId: string, host: Host | undefined): Promise<void> {
    const agent = await this.member(roomId, nameOrId);
    await this.team.checkHostable(roomId, host);
    const crew = await this.team.crewFor(roomId, host, { insist: false });
    await crew?.startAgent(agent.id);
  }

  async stop(roomId: string, nameOrId: string): Promise<void> {
    const { id, name } = await this.member(roomId, nameOrId);
    const halt = {
      state: 'stopped',
      detail: `${name} is stopped. Start it, or write to it.`,
      at: Date.now(),
    } as const;
    const hold = (): Promise<void> =>
      new SessionRecord(this.team.services.database, roomId, id).saveHalt(halt);
    const crew = this.team.hosting.crewOf(roomId);
    await (crew?.stopAgent(id, 'You stopped it.', hold) ?? hold());
    this.team.events.emit('changed', roomId);
    // The person may have written to it while it stopped.
    await crew?.wakeBacklog();
  }

  async interrupt(roomId: string, nameOrId: string): Promise<void> {
    const { id } = await this.member(roomId, nameOrId);
    await this.team.hosting.crewOf(roomId)?.sessions.get(id)?.interrupt();
  }

  removeEverywhere(nameOrId: string, options: { keepProfile: boolean }): Promise<Agent> {
    const { agents, hosting, hub } = this.team;
    return agents.remove(nameOrId, options, async (agent, { keepProfile }) => {
      await Promise.all(hosting.allCrews().map((crew) => crew.stopAgent(agent.id, 'It was removed.')));
      if (keepProfile) return;
      for (const room of await hub.listRooms()) await this.noteIfLeftWork(room, agent);
    });
  }

  private async member(roomId: string, nameOrId: string): Promise<Agent> {
    const { participants } = await this.team.hub.getRoom(roomId);
    const present = participants.flatMap(({ id }) => this.team.agents.find(id) ?? []);
    const agent = present.find(({ id }) => id === nameOrId) ?? findByName(present, nameOrId);
    if (agent) return agent;
    const { name } = await this.inFolderOf(roomId, nameOrId);
    throw new Refusal('not-found', `${name} is not in this room. Add it first.`);
  }

  private async inFolderOf(roomId: string, nameOrId: string): Promise<Agent> {
    return this.team.projects.require(nameOrId, (await this.team.records.find(roomId))?.folder);
  }

  private async noteIfLeftWork(room: HubRoom, { id, name }: Pick<Agent, 'id' | 'name'>): Promise<void> {
    const { records } = this.team;
    if (room.backlog.some(({ agentId }) => agentId === id) && (await records.find(room.id))) {
      await records.noteLoss(room.id, `${name} was removed before it had dealt with its messages.`);
    }
  }
}
