/** Keeps one local agent in one room in step with the hub's Stop marker, whichever side moves first. */
import { setTimeout as delay } from 'node:timers/promises';
import type { Execution } from '../../hub/client/model.ts';
import { ignoreOutage } from '../outage.ts';
import { Serial } from '../serial.ts';
import { SessionRecord } from '../store/session-records.ts';
import type { Team } from '../team.ts';
import { CheckpointRecord, type Wish } from './checkpoints.ts';
import { decidePlay, playRefusals, stepOf, type PlayDecision, type Presence } from './decision.ts';
import { gatherPlayFacts } from './play-facts.ts';

const SAMPLE_GAP_MILLISECONDS = 5000;

export interface SwitchParts {
  team: Team;
  /** The wait between a takeover's two samples. */
  betweenSamples?: () => Promise<void>;
  closed: AbortSignal;
  /** For work that nobody waits for. */
  watch(work: Promise<void>): void;
}

export class Switch {
  private readonly record: CheckpointRecord;
  private readonly session: SessionRecord;
  /** Reads and writes of the marker take turns, so that none acts on what another has overtaken. */
  private readonly steps = new Serial();
  private isPlaying = false;

  constructor(
    private readonly roomId: string,
    private readonly agentId: string,
    private readonly parts: SwitchParts,
  ) {
    this.record = new CheckpointRecord(parts.team.services.database, roomId, agentId);
    this.session = new SessionRecord(parts.team.services.database, roomId, agentId);
  }

  /** Stored before anything else, so that no read of the hub, however stale or late, can undo it. */
  async wish(wish: Wish): Promise<void> {
    await this.record.wish(wish);
    if (wish === 'play' && (await this.session.halt())?.marker) await this.session.saveHalt(undefined);
  }

  /** Whether `execution`, from any read of the room, is a reason to `align`. */
  async differsFrom(execution: Execution | undefined): Promise<boolean> {
    const { checkpoint, wish } = await this.record.read();
    if (wish) return true;
    return execution?.id !== checkpoint?.executionId || execution?.revision !== checkpoint?.revision;
  }

  align(): Promise<void> {
    return this.steps.run(async () => {
      const executions = await this.read();
      const { checkpoint, wish } = await this.record.read();
      const execution = executions.find(({ stoppedAt }) => stoppedAt !== null) ?? executions[0];
      if (!execution) return this.record.forget();
      if (wish) {
        // A Start from a time offline gives way to a Stop that somebody made meanwhile.
        const isOvertaken =
          wish === 'play' && checkpoint !== undefined && checkpoint.revision !== execution.revision;
        if (!isOvertaken || execution.stoppedAt === null) return this.tellHub(wish);
        await this.record.dropWish(wish);
      }
      const step = stepOf(checkpoint, executions);
      if (step === 'resumed' || step === 'ambiguous') return this.beginPlay(execution);
      if (step === 'stopped') await this.pause(execution);
      await this.record.save(execution);
    });
  }

  /** What cannot be told now stays on record, and is told once the hub is back. */
  async alignIfOnline(): Promise<void> {
    if (this.parts.team.hub.link.state !== 'online') return;
    await this.align().catch((error: unknown) => {
      ignoreOutage(error);
      this.parts.watch(this.align());
    });
  }

  /** The agent has left the room, or this machine. */
  forget(): Promise<void> {
    return this.record.forget();
  }

  private async read(): Promise<Execution[]> {
    const { hub, agents } = this.parts.team;
    // A Stop must get through when the person's sign-in has expired or cannot be renewed: the agent's key still works.
    const asAgent = hub.link.state !== 'online' && (await agents.connections.existing(this.agentId));
    if (asAgent) {
      const { participants } = await asAgent.getRoom(this.roomId);
      return participants.flatMap(({ id, execution }) => (id === this.agentId && execution) || []);
    }
    const executions = await hub.listExecutions(this.agentId);
    return executions.filter(({ roomId }) => roomId === this.roomId);
  }

  private async tellHub(wish: Wish): Promise<void> {
    const { roomId, agentId } = this;
    const { hub, hosting } = this.parts.team;
    await this.record.save(
      await (wish === 'stop' ? hub.stopAgent(roomId, agentId) : hub.playAgent(roomId, agentId)),
    );
    await this.record.dropWish(wish);
    const crew = hosting.crewOf(roomId);
    if (wish === 'play' && crew) this.parts.watch(crew.wakeBacklog());
  }

  private async pause({ stoppedById }: Execution): Promise<void> {
    const { roomId, agentId } = this;
    const { hub, hosting, services, events } = this.parts.team;
    if ((await this.session.halt())?.marker) return;
    const room = await hub.getRoom(roomId).catch(() => undefined);
    const stopper = room?.participants.find(({ id }) => id === stoppedById)?.name ?? 'Someone';
    const who = stoppedById === services.person.id ? 'You' : stopper;
    const detail = `${who} stopped ${this.name} from elsewhere. Its messages wait until it is played or started.`;
    const hold = (): Promise<void> =>
      this.session.saveHalt({ state: 'stopped', marker: 'remote', detail, at: Date.now() });
    await (hosting.crewOf(roomId)?.stopAgent(agentId, `${who} stopped it from elsewhere.`, hold) ?? hold());
    await services.activity.notice(roomId, 'info', detail);
    events.emit('changed', roomId);
  }

  /** Outside the turns, since a Stop must not wait for the samples. */
  private beginPlay(seen: Execution): void {
    if (this.isPlaying) return;
    this.isPlaying = true;
    const play = async (): Promise<void> => {
      const settled = await this.play(seen).finally(() => (this.isPlaying = false));
      if (!settled) await this.align();
    };
    this.parts.watch(play());
  }

  /** False if the record or a local wish overtook it. The checkpoint moves last, so an outage only delays it. */
  private async play(seen: Execution): Promise<boolean> {
    const { team, closed, betweenSamples } = this.parts;
    const firstHost = team.hosting.crewOf(this.roomId)?.host;
    const samples: Presence[] = [];
    const look = async (): Promise<'overtaken' | PlayDecision['action']> => {
      const [executions, room] = await Promise.all([this.read(), team.hub.getRoom(this.roomId)]);
      const { presence, ...facts } = await gatherPlayFacts(team, room, this.agentId, firstHost);
      const { checkpoint, wish } = await this.record.read();
      const isSame = executions.some(({ id, revision }) => id === seen.id && revision === seen.revision);
      if (wish || !isSame || !checkpoint?.stopped) return 'overtaken';
      samples.push(presence);
      const decision = decidePlay({ ...facts, step: stepOf(checkpoint, executions), samples });
      if (decision.action !== 'sample') await this.carryOut(decision, seen);
      return decision.action;
    };
    for (;;) {
      const result = await this.steps.run(look);
      if (result !== 'sample') return result !== 'overtaken';
      await (betweenSamples?.() ?? delay(SAMPLE_GAP_MILLISECONDS, undefined, { signal: closed }));
    }
  }

  private async carryOut(decision: PlayDecision, execution: Execution): Promise<void> {
    const { roomId } = this;
    const { hosting, services, events } = this.parts.team;
    if (decision.action === 'refuse') {
      const detail = `${this.name} was played, but not started here: ${playRefusals[decision.reason]}. Start it in the room's folder.`;
      // It is now as if stopped here: no hint or teammate gets it started, but its owner can, from this machine.
      await this.session.saveHalt({ state: 'stopped', marker: 'local', detail, at: Date.now() });
      await this.record.save(execution);
      await services.activity.notice(roomId, 'info', detail);
    } else {
      await this.session.saveHalt(undefined);
      await this.record.save(execution);
      if ((await this.record.read()).wish === 'stop') return;
      await hosting.crewOf(roomId)?.startAgent(this.agentId);
      await services.activity.notice(roomId, 'info', `${this.name} was played from elsewhere.`);
    }
    events.emit('changed', roomId);
  }

  private get name(): string {
    return this.parts.team.agents.find(this.agentId)?.name ?? 'The agent';
  }
}
