/** Runs a room's checks, and remembers each result for the exact files that it was run on. */
import { join } from 'node:path';
import { errorMessage, type RoomChecks } from '../../protocol/index.ts';
import { Locks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import { CheckConsent } from './check-consent.ts';
import { CheckRecords, keyOf, placeKeyOf, type CheckPlan, type CheckRun } from './check-records.ts';
import { readProjectCommands } from './project-commands.ts';
import { runSteadily, throwIfStopped } from './steady-run.ts';
import { suggestChecks } from './suggestions.ts';

export type { CheckRun };

export interface CheckRequest {
  place: Workplace;
  /** Whose name an approval is asked in: the caller of `run_checks`, or else an author. */
  agent: AgentReference;
  /** `agent` is a call of `run_checks`; `closing` is Band's own run. */
  cause: 'agent' | 'closing';
  stopping: AbortSignal;
}

type Outcome = CheckRun | { notRun: string };

const NO_HOST = 'No window hosts the room, so its checks cannot run. Open its folder, and continue the room.';

/** By folder, whichever room they are for: two runs would share its build files. */
const runLocks = new Locks();

export class Checks {
  private readonly records: CheckRecords;
  private readonly consent: CheckConsent;
  private editNoticed: string | undefined;

  constructor(private readonly work: RoomWork) {
    this.records = new CheckRecords(work.services.database, work.roomId);
    this.consent = new CheckConsent(work, this.records);
  }

  /** The team file's are those that it had when the request began, so that no agent can edit them away. */
  async describe(): Promise<RoomChecks> {
    return withSuggestions(await this.plan(), this.work.folder);
  }

  /** Whether work has checks to pass. So it has while the team file is broken, and `run` then says what is wrong. */
  async areRequired(): Promise<boolean> {
    const { commands, problem } = await this.plan();
    return commands.length > 0 || problem !== undefined;
  }

  /** Null is the person's word for the team file as it is now, even half-way through a request. */
  async set(commands: string[] | null): Promise<void> {
    if (commands === null) await this.pin();
    await this.records.write('own', commands);
    this.work.parts.changed();
  }

  /** Notes the team file's checks as a request begins. */
  async pin(): Promise<void> {
    await this.records.write('pinned', await planOfTeamFile(this.work.folder));
  }

  /** The newest run of the present commands on this version, in any place. */
  async find(version: string): Promise<CheckRun | undefined> {
    return this.records.newestRun(await this.plan(), { version });
  }

  /** The newest run of the present commands in this place since a time, whatever its version. */
  async latest(place: Workplace, since: number): Promise<CheckRun | undefined> {
    return this.records.newestRun(await this.plan(), { place: placeKeyOf(place) }, since);
  }

  /** For when the person may have mended what no version shows, as by installing a package. */
  forgetFailures(): Promise<void> {
    return this.records.forgetFailures();
  }

  /** For when an agent has changed what no version shows. */
  forgetRuns(): Promise<void> {
    return this.records.forgetRuns();
  }

  /**
   * For a room that has checks. Runs in one place take turns. A `closing` one takes an earlier result for the same
   * version. `notRun` says why there is no result: the person denied it, or the files would not hold still.
   * Rejects when `stopping` aborts.
   */
  async run(request: CheckRequest): Promise<Outcome> {
    const plan = await this.plan();
    const outcome = await this.runPlan(plan, request);
    // The person may have set other checks meanwhile.
    return keyOf(await this.plan()) === keyOf(plan) ? outcome : this.run(request);
  }

  private async runPlan(plan: CheckPlan, request: CheckRequest): Promise<Outcome> {
    const { work, records } = this;
    const { place, cause, stopping } = request;
    throwIfStopped(stopping);
    if (plan.problem !== undefined) return { notRun: `The checks cannot be read. ${plan.problem}` };
    if (plan.commands.length === 0) return { notRun: 'The room has no checks.' };
    // An agent gets a fresh run, though one that ends while it waits will do.
    const since = cause === 'agent' ? Date.now() + 1 : 0;
    const folder = join(place.folder, plan.directory);
    if (cause === 'closing' && !runLocks.isHeld(folder)) {
      const earlier = await records.newestRun(plan, { version: await work.files.versionOf(place) });
      if (earlier) return earlier;
    }
    if (!work.parts.hosted()) return { notRun: NO_HOST };
    const objection = await this.consent.findObjection(plan, request);
    throwIfStopped(stopping);
    if (objection !== undefined) return { notRun: objection };

    const runNow = async (): Promise<Outcome> => {
      if (keyOf(await this.plan()) !== keyOf(plan)) return { notRun: 'The checks were changed.' };
      const version = await work.files.versionOf(place);
      const earlier = await records.newestRun(plan, { version }, since);
      if (earlier) return earlier;
      throwIfStopped(stopping);
      const environment = work.parts.hosted()?.host.environment;
      if (!environment) return { notRun: NO_HOST };
      await this.noticeEdit(plan);
      const outcome = await runSteadily(work, { plan, place, environment, stopping }, version);
      if ('version' in outcome) await records.addRun(plan, place, outcome);
      return outcome;
    };
    return runLocks.hold(folder, runNow, stopping);
  }

  /** Or a person who has just mended a command would wonder why the old one runs. */
  private async noticeEdit(plan: CheckPlan): Promise<void> {
    const { roomId, folder, services } = this.work;
    const present = keyOf(plan.source === 'room' ? plan : await planOfTeamFile(folder));
    if (present === keyOf(plan) || present === this.editNoticed) return;
    this.editNoticed = present;
    const text = "The team file's checks have changed. The earlier ones hold for this request.";
    const fix = `To use the new ones now, set the room's checks (band checks ${roomId.slice(0, 8)} --reset).`;
    await services.activity.notice(roomId, 'info', `${text} ${fix}`);
  }

  private async plan(): Promise<CheckPlan> {
    const { roomId, folder, services } = this.work;
    const own = await this.records.read('own');
    if (own) return { commands: own, source: 'room', directory: '' };
    if (!(await services.records.find(roomId))?.requestOpen) return planOfTeamFile(folder);
    const pinned = await this.records.read('pinned');
    if (pinned && pinned.problem === undefined) return pinned;
    // A file that was broken when the request began counts from when it is mended.
    const plan = await planOfTeamFile(folder);
    if (plan.problem === undefined) await this.records.write('pinned', plan);
    return plan;
  }
}

/** The checks that a new room in the folder would have. */
export async function describeChecksIn(folder: string): Promise<RoomChecks> {
  return withSuggestions(await planOfTeamFile(folder), folder);
}

async function planOfTeamFile(folder: string): Promise<CheckPlan> {
  try {
    const { checks, directory } = await readProjectCommands(folder);
    return { commands: checks, source: checks.length > 0 ? 'team-file' : 'none', directory };
  } catch (error) {
    return { commands: [], source: 'team-file', directory: '', problem: errorMessage(error) };
  }
}

async function withSuggestions(
  { commands, source, problem }: CheckPlan,
  folder: string,
): Promise<RoomChecks> {
  const suggestions = (await suggestChecks(folder)).filter(({ command }) => !commands.includes(command));
  return { commands, source, suggestions, ...(problem !== undefined && { problem }) };
}
