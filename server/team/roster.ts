/** What the person can do with one agent: in a room's roster, or by removing it from this machine. */
import type { HubRoom } from '../hub/client/model.ts';
import { Refusal, type Agent } from '../protocol/index.ts';
import { requireByName } from './conversation/addressing.ts';
import { findByName } from './conversation/mentions.ts';
import type { Host } from './crew.ts';
import { ignoreOutage } from './outage.ts';
import { playHere } from './remote/local-starts.ts';
import { SessionRecord, type Halt } from './store/session-records.ts';
import type { Team } from './team.ts';
import { WorktreeRecords } from './worktrees/records.ts';

type Named = Pick<Agent, 'id' | 'name'>;

export class Roster {
  constructor(private readonly team: Team) {}

  /** A trusted window takes on a room that is not bound here yet, so that the agent has a folder to work in. */
  async add(roomId: string, nameOrId: string, host: Host | undefined): Promise<void> {
    const { team } = this;
    const { id } = await this.inFolderOf(roomId, nameOrId, host);
    if (host?.kind === 'terminal') await team.checkHostable(roomId, host);
    // A Stop from an earlier stay in the room says nothing about this one.
    if (team.isShared && !(await team.hub.getRoom(roomId)).participants.some((one) => one.id === id))
      await this.forgetStay(roomId, id);
    await team.hub.addParticipant(roomId, id);
    if (!team.agents.find(id)) return;
    await team.bindIfFree(roomId, host);
    if (team.isShared) await team.deliver(roomId, host);
  }

  async remove(roomId: string, nameOrId: string): Promise<void> {
    const { hub, hosting, services } = this.team;
    const room = await hub.getRoom(roomId);
    const agents = room.participants.filter(({ kind }) => kind === 'agent');
    const agent = this.pick(agents, nameOrId) ?? requireByName(agents, nameOrId);
    const leave = async (): Promise<void> => {
      // Noted first, so that no run ends as finished in between. The hub may refuse to remove another's agent.
      if (agent.ownerId === services.person.id) await this.noteIfLeftWork(await hub.getRoom(roomId), agent);
      await hub.removeParticipant(roomId, agent.id);
      if (agent.ownerId !== services.person.id) await this.noteIfLeftWork(room, agent);
      await this.forgetStay(roomId, agent.id);
    };
    await (hosting.crewOf(roomId)?.dismissAgent(agent.id, 'It was removed from the room.', leave) ?? leave());
    await (await this.team.findWork(roomId))?.worktrees.release(agent.id);
  }

  /** For an agent that runs elsewhere, this is the hub's Play. */
  async start(roomId: string, nameOrId: string, host: Host | undefined): Promise<void> {
    const { team } = this;
    const { id, name } = await this.member(roomId, nameOrId);
    if (!team.agents.find(id)) return this.switchElsewhere(name, () => team.hub.playAgent(roomId, id));
    await team.checkHostable(roomId, host);
    await team.bindIfFree(roomId, host);
    await playHere(team, roomId, id);
    const crew = await team.crewFor(roomId, host, { insist: false });
    await crew?.startAgent(id);
  }

  /** Never waits for the hub to end a local session. */
  async stop(roomId: string, nameOrId: string): Promise<void> {
    const { hub, agents, hosting, records, follower, services, events } = this.team;
    const { id, name } = await this.member(roomId, nameOrId);
    if (!agents.find(id)) return this.switchElsewhere(name, () => hub.stopAgent(roomId, id));
    const marker = follower?.switchOf(roomId, id);
    if (!(await records.find(roomId))) {
      if (marker) await hub.stopAgent(roomId, id);
      return;
    }

    const halt: Halt = {
      state: 'stopped',
      detail: `${name} is stopped. Start it, or write to it.`,
      at: Date.now(),
      marker: marker && 'local',
    };
    await marker?.wish('stop');
    const hold = (): Promise<void> => new SessionRecord(services.database, roomId, id).saveHalt(halt);
    const crew = hosting.crewOf(roomId);
    await (crew?.stopAgent(id, 'You stopped it.', hold) ?? hold());
    events.emit('changed', roomId);
    if (marker) await marker.alignIfOnline();
    // The person may have written to it while it stopped.
    else await crew?.wakeBacklog().catch(ignoreOutage);
  }

  async interrupt(roomId: string, nameOrId: string): Promise<void> {
    const { id, name } = await this.member(roomId, nameOrId);
    if (!this.team.agents.find(id))
      throw new Refusal('not-allowed', `${name} does not run on this machine. Stop it instead.`);
    await this.team.hosting.crewOf(roomId)?.sessions.get(id)?.interrupt();
  }

  removeEverywhere(nameOrId: string, options: { keepProfile: boolean }): Promise<Agent> {
    const { agents, hosting, hub, records, services } = this.team;
    return agents.remove(nameOrId, options, async (agent, { keepProfile }) => {
      await Promise.all(hosting.allCrews().map((crew) => crew.dismissAgent(agent.id, 'It was removed.')));
      await records.forgetMarkersOf(agent.id);
      for (const { roomId } of await new WorktreeRecords(services.database).list({ agent_id: agent.id }))
        await (await this.team.findWork(roomId))?.worktrees.release(agent.id);
      if (keepProfile) return;
      for (const room of await hub.listRooms()) await this.noteIfLeftWork(room, agent);
    });
  }

  private async forgetStay(roomId: string, agentId: string): Promise<void> {
    const { records, services, follower } = this.team;
    if (!(await records.find(roomId))) return;
    await new SessionRecord(services.database, roomId, agentId).saveHalt(undefined);
    await follower?.switchOf(roomId, agentId)?.forget();
  }

  private async switchElsewhere(name: string, act: () => Promise<unknown>): Promise<void> {
    if (!this.team.hasExecutions) {
      throw new Refusal(
        'not-allowed',
        `${name} does not run on this machine, and this hub cannot stop or play agents elsewhere.`,
      );
    }
    await act();
  }

  /** While the hub is away, the room is taken to be as it was last seen. */
  private async member(roomId: string, nameOrId: string): Promise<Named> {
    const { agents, hosting } = this.team;
    const room = await this.team.latestRoom(roomId);
    const present =
      room?.participants.filter(({ kind }) => kind === 'agent') ??
      hosting.crewOf(roomId)?.agentIds.flatMap((id) => agents.find(id) ?? []);
    const agent = present && this.pick<Named>(present, nameOrId);
    if (agent) return agent;
    if (present?.some(({ id }) => !agents.find(id))) return requireByName<Named>(present, nameOrId);
    const own = await this.inFolderOf(roomId, nameOrId, undefined);
    if (!present) return own;
    throw new Refusal('not-found', `${own.name} is not in this room. Add it first.`);
  }

  /** A name that two owners share stands for the one that runs here. */
  private pick<One extends Named>(present: One[], nameOrId: string): One | undefined {
    const local = present.flatMap(({ id }) => this.team.agents.find(id) ?? []);
    const wanted = findByName(local, nameOrId)?.id ?? nameOrId;
    return present.find(({ id }) => id === wanted) ?? findByName(present, nameOrId);
  }

  private async inFolderOf(roomId: string, nameOrId: string, host: Host | undefined): Promise<Agent> {
    const { projects, records } = this.team;
    const bound = (await records.find(roomId))?.folder;
    if (bound !== undefined || !host?.trusted) return projects.require(nameOrId, bound);
    await projects.trySync(host);
    return projects.require(nameOrId, host.folder);
  }

  private async noteIfLeftWork(room: HubRoom, { id, name }: Named): Promise<void> {
    const { records } = this.team;
    if (room.backlog.some(({ agentId }) => agentId === id) && (await records.find(room.id))) {
      await records.noteLoss(room.id, `${name} was removed before it had dealt with its messages.`);
    }
  }
}
