/** All that makes one room safe to leave running. It exists whether or not a window hosts the room. */
import type { Environment } from '../../harness/coding-agent.ts';
import type { PersonHub } from '../../hub/client/hub.ts';
import type { HubRoom } from '../../hub/client/model.ts';
import { errorMessage, type Agent, type Room } from '../../protocol/index.ts';
import type { Agents } from '../agents.ts';
import { RoomBudget } from '../budget/room-budget.ts';
import { Checkpoints } from '../changes/checkpoints.ts';
import { Checks } from '../checks/checks.ts';
import { ignoreOutage } from '../outage.ts';
import { RoomFiles } from '../room-files.ts';
import type { Services } from '../services.ts';
import { Notes, type NoteOptions } from '../store/notes.ts';
import { Verification } from '../verification/verification.ts';
import { Worktrees } from '../worktrees/worktrees.ts';
import { Jobs } from './jobs.ts';
import { Locks } from './locks.ts';
import { watchForSilence } from './stalls.ts';
import type { TurnWatcher, WatchedTurn } from './turn-watcher.ts';
import type { Workplace } from './workplace.ts';

/** The room's sessions, while a window hosts them. */
export interface HostedRoom {
  host: { environment: Environment };
  offerNote(agentId: string, note: NoteOptions): Promise<void>;
  /** Never fails. */
  lookForRest(): Promise<void>;
}

export interface WorkParts {
  services: Services;
  hub: PersonHub;
  agents: Agents;
  hosted: () => HostedRoom | undefined;
  /** The other hosted rooms that are bound to the same folder. */
  neighbours: () => RoomWork[];
  changed: () => void;
  alert: (text: string) => void;
}

export type WorkStanding = Pick<Room, 'budgets' | 'unverified' | 'worktrees'>;

export class RoomWork {
  readonly services: Services;
  readonly files: RoomFiles;
  readonly notes: Notes;
  readonly jobs: Jobs;
  /** By agent id: held from before a turn's files are made ready until its end. Whoever holds it has the agent's worktree. */
  readonly turnLocks = new Locks();
  readonly checkpoints: Checkpoints;
  readonly worktrees: Worktrees;
  readonly checks: Checks;
  readonly verification: Verification;
  readonly budget: RoomBudget;
  private lastRead: HubRoom | undefined;

  constructor(
    readonly roomId: string,
    readonly folder: string,
    readonly parts: WorkParts,
  ) {
    const { services, changed } = parts;
    this.services = services;
    this.files = new RoomFiles(roomId, folder, { ...services, environment: () => this.environment });
    this.notes = new Notes(services.database, roomId);
    const ended = async (): Promise<void> => parts.hosted()?.lookForRest();
    this.jobs = new Jobs({ changed, ended, log: services.log });
    this.checkpoints = new Checkpoints(this);
    this.worktrees = new Worktrees(this);
    this.checks = new Checks(this);
    this.verification = new Verification(this);
    this.budget = new RoomBudget(this);
  }

  /** The host's. With no host it is the server's own, which is good for git and for nothing of the project's. */
  get environment(): Environment {
    return this.parts.hosted()?.host.environment ?? (process.env as Environment);
  }

  /** The room's folder itself. */
  get place(): Workplace {
    return { folder: this.folder, workspace: this.files.workspace, worktreeOf: null };
  }

  /** The room as an agent has just read it, with its own key. */
  noteRoom(room: HubRoom): void {
    this.lastRead = room;
  }

  /** A turn outlasts a hub that is away and a sign-in that has lapsed. The room as it was last read stands in then. */
  async readRoom(): Promise<HubRoom> {
    try {
      this.lastRead = await this.parts.hub.getRoom(this.roomId);
    } catch (error) {
      if (!this.lastRead) throw error;
      ignoreOutage(error);
    }
    return this.lastRead;
  }

  /** The room's agents that run on this machine, in the order of joining. */
  async localAgents(known?: HubRoom): Promise<Agent[]> {
    const { participants } = known ?? (await this.readRoom());
    return participants.flatMap(({ id }) => this.parts.agents.find(id) ?? []);
  }

  /** Band's own words to an agent. Whatever they hold from a file, a program or a model must be quoted. */
  async tell(agentId: string, text: string, options: NoteOptions): Promise<void> {
    await this.notes.add(agentId, text, options);
    this.parts.changed();
    await this.parts.hosted()?.offerNote(agentId, options);
  }

  /** A notice in the room, and an alert if the person is looking elsewhere. */
  async callPerson(text: string): Promise<void> {
    await this.services.activity.notice(this.roomId, 'info', text);
    this.parts.alert(text);
  }

  /** Resolves before the model is asked anything. */
  async watch(turn: WatchedTurn): Promise<TurnWatcher[]> {
    const watchers = await Promise.all([
      this.budget.watch(turn),
      this.checkpoints.watch(turn),
      this.worktrees.watch(turn),
    ]);
    // Last, or its timer would outlive a turn that one of the others keeps from starting.
    watchers.push(await watchForSilence(this, turn));
    return [...watchers, this.verification.watch(turn)].filter((watcher) => watcher !== undefined);
  }

  /** Reads only Band's stores, since it is asked at every change of the room. */
  async standing(): Promise<WorkStanding> {
    const [budgets, unverified, worktrees] = await Promise.all([
      this.budget.standing(),
      this.verification.standing(),
      this.worktrees.standing(),
    ]);
    return {
      ...(budgets && { budgets }),
      ...(unverified && { unverified }),
      ...(worktrees && { worktrees }),
    };
  }

  /** Removes what the room has in its repository, before its rows go. A repository that is gone does not prevent that. */
  async forget(): Promise<void> {
    await this.jobs.stop('The room was deleted.');
    for (const part of [this.worktrees, this.checkpoints])
      await part.forget().catch((error: unknown) => this.services.log(errorMessage(error)));
  }
}
