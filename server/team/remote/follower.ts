/** Follows what others do on a shared hub to the rooms that are bound here. A hint only ever prompts a read. */
import { HubError, type RoomChange } from '../../hub/client/hub.ts';
import type { HubRoom } from '../../hub/client/model.ts';
import { errorMessage, type Agent } from '../../protocol/index.ts';
import type { ControlHint } from '../agent-connections.ts';
import { describeMove } from '../agent-record.ts';
import { Bursts } from '../bursts.ts';
import type { Crew } from '../crew.ts';
import { isOutage, isSignInRefused } from '../outage.ts';
import { SessionRecord } from '../store/session-records.ts';
import type { Team } from '../team.ts';
import { Switch } from './switch.ts';

const SWEEP_MILLISECONDS = 60_000;
const RETRY_MILLISECONDS = 2000;
const KEPT_MILLISECONDS = 30 * 86_400_000;
const ROOM_GONE = 'The room was deleted, or you are no longer in it.';

export class HubFollower {
  private readonly switches = new Map<string, Switch>();
  private readonly checks = new Bursts(async (roomId) => {
    if (!this.closing.signal.aborted) await this.checkRoom(roomId);
  });
  private readonly closing = new AbortController();
  private readonly running = new Set<Promise<void>>();
  private nextSweep: NodeJS.Timeout | undefined;
  private isRetrying = false;

  constructor(
    private readonly team: Team,
    private readonly betweenSamples?: () => Promise<void>,
  ) {}

  start(): void {
    const { hub, agents } = this.team;
    const stopListening = hub.onLink(({ state }) => state === 'online' && this.sweepSoon(0));
    this.closing.signal.addEventListener('abort', stopListening);
    agents.events.on('control', (agentId, hint) => this.onControl(agentId, hint));
    agents.events.on('moved', (agent) => this.watch(this.onMoved(agent)));
    agents.events.on('connected', () => this.sweepSoon(0));
    this.sweepSoon(0);
  }

  /** Undefined where the hub keeps no executions. The room must be bound here. */
  switchOf(roomId: string, agentId: string): Switch | undefined {
    if (!this.team.hasExecutions) return undefined;
    const key = `${roomId} ${agentId}`;
    const found =
      this.switches.get(key) ??
      new Switch(roomId, agentId, {
        team: this.team,
        betweenSamples: this.betweenSamples,
        closed: this.closing.signal,
        watch: (work) => this.watch(work),
      });
    this.switches.set(key, found);
    return found;
  }

  hear({ type, roomId }: RoomChange): void {
    if (type === 'room' || type === 'joined' || type === 'removed') this.check(roomId);
  }

  check(roomId: string): void {
    this.watch(this.checks.run(roomId));
  }

  /** Repairs whatever a missed hint, or a time offline, has left out of step. */
  async sweep(): Promise<void> {
    const { hub, records, agents } = this.team;
    await agents.reviewRefusedKeys();
    const bound = await records.ids();
    if (bound.length === 0) return;
    const rooms = new Map((await hub.listRooms()).map((room) => [room.id, room]));
    for (const roomId of bound) {
      const room = rooms.get(roomId);
      if (this.team.hosting.crewOf(roomId)) this.check(roomId);
      else if (room) this.watch(records.noteFound(roomId).then(() => this.alignAgents(room)));
      else this.watch(this.onMissing(roomId));
    }
    await agents.findMoves();
  }

  /** Takes no more hints. */
  close(): void {
    this.closing.abort();
    clearTimeout(this.nextSweep);
  }

  /** Resolves once nothing that a hint began is under way. */
  async settled(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running);
  }

  /** What an outage cuts short, a sweep makes up for. */
  watch(work: Promise<void>): void {
    const done = work
      .catch((error: unknown) => {
        if (this.closing.signal.aborted) return;
        if (!isOutage(error)) this.team.services.log(`The hub was not followed: ${errorMessage(error)}`);
        else if (!this.isRetrying) this.sweepSoon(RETRY_MILLISECONDS);
      })
      .finally(() => this.running.delete(done));
    this.running.add(done);
  }

  private sweepSoon(milliseconds: number): void {
    if (this.closing.signal.aborted) return;
    clearTimeout(this.nextSweep);
    this.isRetrying = milliseconds < SWEEP_MILLISECONDS;
    this.nextSweep = setTimeout(() => {
      this.sweepSoon(SWEEP_MILLISECONDS);
      const { hub, hosting } = this.team;
      if (hub.link.state === 'online') this.watch(this.sweep());
      else if (hub.link.state === 'unauthorized')
        for (const { roomId } of hosting.allCrews()) this.check(roomId);
    }, milliseconds).unref();
  }

  private async checkRoom(roomId: string): Promise<void> {
    const { hub, hosting, records } = this.team;
    if (!(await records.find(roomId))) return;
    const crew = hosting.crewOf(roomId);
    // Noted before the read, so that an agent who joins meanwhile does not look removed.
    const present = crew?.agentIds ?? [];
    let room: HubRoom;
    try {
      room = await hub.getRoom(roomId);
    } catch (error) {
      if (error instanceof HubError && error.status === 404 && error.code !== 'bad_answer')
        return this.onMissing(roomId);
      // It may be only the person's sign-in that fails, while the agents work on with their own keys.
      if (hub.link.state !== 'online')
        await Promise.all(present.map(async (agentId) => this.switchOf(roomId, agentId)?.align()));
      if (isSignInRefused(error)) return;
      throw error;
    }
    await records.noteFound(roomId);
    const removed = present.filter((agentId) => !room.participants.some(({ id }) => id === agentId));
    if (crew) await Promise.all(removed.map((agentId) => this.onRemoved(crew, agentId)));
    await this.alignAgents(room);
    await crew?.seatAgents(room);
  }

  /** A hub on the wrong database, or one that is being restored, says the same, so what is only here is kept a while. */
  private async onMissing(roomId: string): Promise<void> {
    const since = await this.team.records.noteMissing(roomId, Date.now());
    if (Date.now() - since >= KEPT_MILLISECONDS) return this.team.forgetRoom(roomId, ROOM_GONE);
    await this.team.stopRoom(roomId, ROOM_GONE);
  }

  private async alignAgents({ id: roomId, participants }: HubRoom): Promise<void> {
    const align = async ({ id, execution }: HubRoom['participants'][number]): Promise<void> => {
      const marker = this.team.agents.find(id) && this.switchOf(roomId, id);
      if (await marker?.differsFrom(execution)) await marker?.align();
    };
    await Promise.all(participants.map(align));
  }

  private onControl(agentId: string, { mode, roomId }: ControlHint): void {
    const crews = this.team.hosting.allCrews().filter((crew) => crew.roomId === (roomId ?? crew.roomId));
    if (mode === 'interrupt') {
      for (const session of crews.flatMap(({ sessions }) => sessions.get(agentId) ?? []))
        this.watch(session.interrupt());
    } else for (const id of roomId ? [roomId] : crews.map((crew) => crew.roomId)) this.check(id);
  }

  private async onRemoved(crew: Crew, agentId: string): Promise<void> {
    const { agents, services } = this.team;
    const clear = (): Promise<void> =>
      new SessionRecord(services.database, crew.roomId, agentId).saveHalt(undefined);
    const name = crew.agentIds.includes(agentId) ? agents.find(agentId)?.name : undefined;
    await crew.dismissAgent(agentId, 'It was removed from the room.', clear);
    await this.switchOf(crew.roomId, agentId)?.forget();
    if (name) await services.activity.notice(crew.roomId, 'info', `${name} was removed from the room.`);
  }

  private async onMoved(agent: Agent): Promise<void> {
    const { hosting, services, events } = this.team;
    const text = describeMove(agent);
    services.log(text);
    const leave = async (crew: Crew): Promise<void> => {
      const clear = async (): Promise<void> => {
        await new SessionRecord(services.database, crew.roomId, agent.id).saveHalt(undefined);
        await services.activity.notice(crew.roomId, 'info', text);
      };
      await crew.dismissAgent(agent.id, 'It has moved to another machine.', clear);
      events.emit('moved', crew.roomId, text);
    };
    const crews = hosting.allCrews().filter(({ agentIds }) => agentIds.includes(agent.id));
    await Promise.all(crews.map(leave));
    await this.team.records.forgetMarkersOf(agent.id);
  }
}
