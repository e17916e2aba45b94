/** What the store holds of a room's checks: which they are, and how their runs ended. */
import type { CheckResult, RoomChecks } from '../../protocol/index.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { Workplace } from '../work/workplace.ts';

export interface CheckPlan extends Omit<RoomChecks, 'suggestions'> {
  /** Where the commands run, from a place's folder. */
  directory: string;
}

export interface CheckRun {
  /** From `RoomFiles.versionOf`: the files as the run left them. */
  version: string;
  passed: boolean;
  results: CheckResult[];
}

interface Choices {
  own: string[] | null;
  pinned: CheckPlan | null;
  /** From `keyOf`. */
  allowed: string | null;
}

const MOST_RUNS = 100;

/** A result, and the person's yes, hold for exactly this. */
export function keyOf({ directory, commands }: CheckPlan): string {
  return JSON.stringify([directory, ...commands]);
}

export function placeKeyOf({ worktreeOf }: Workplace): string {
  return worktreeOf?.id ?? '';
}

export class CheckRecords {
  constructor(
    private readonly database: TeamDatabase,
    private readonly roomId: string,
  ) {}

  async read<Name extends keyof Choices>(name: Name): Promise<Choices[Name]> {
    const row = await this.database
      .selectFrom('room_checks')
      .selectAll()
      .where('room_id', '=', this.roomId)
      .executeTakeFirst();
    return JSON.parse(row?.[name] ?? 'null') as Choices[Name];
  }

  async write<Name extends keyof Choices>(name: Name, value: Choices[Name]): Promise<void> {
    const content = { [name]: JSON.stringify(value) };
    await this.database
      .insertInto('room_checks')
      .values({ room_id: this.roomId, ...content })
      .onConflict((conflict) => conflict.column('room_id').doUpdateSet(content))
      .execute();
  }

  async addRun(plan: CheckPlan, place: Workplace, { version, passed, results }: CheckRun): Promise<void> {
    await this.database
      .insertInto('check_runs')
      .values({
        room_id: this.roomId,
        place: placeKeyOf(place),
        commands: keyOf(plan),
        version,
        passed: Number(passed),
        results: JSON.stringify(results),
        at: Date.now(),
      })
      .execute();
    const kept = this.database
      .selectFrom('check_runs')
      .select('position')
      .where('room_id', '=', this.roomId)
      .orderBy('position', 'desc')
      .limit(MOST_RUNS);
    await this.database
      .deleteFrom('check_runs')
      .where('room_id', '=', this.roomId)
      .where('position', 'not in', kept)
      .execute();
  }

  async newestRun(
    plan: CheckPlan,
    match: { version: string } | { place: string },
    since = 0,
  ): Promise<CheckRun | undefined> {
    const row = await this.database
      .selectFrom('check_runs')
      .select(['version', 'passed', 'results'])
      .where((run) => run.and({ room_id: this.roomId, commands: keyOf(plan), ...match }))
      .where('at', '>=', since)
      .orderBy('position', 'desc')
      .limit(1)
      .executeTakeFirst();
    return row && { ...row, passed: row.passed === 1, results: JSON.parse(row.results) as CheckResult[] };
  }

  async forgetRuns(): Promise<void> {
    await this.database.deleteFrom('check_runs').where('room_id', '=', this.roomId).execute();
  }

  /** An earlier pass of the same version goes too, or it would stand in for the failure that followed it. */
  async forgetFailures(): Promise<void> {
    const newest = this.database
      .selectFrom('check_runs')
      .select(({ fn }) => fn.max('position').as('position'))
      .where('room_id', '=', this.roomId)
      .groupBy(['commands', 'version']);
    const versions = this.database
      .selectFrom('check_runs')
      .select('version')
      .where('position', 'in', newest)
      .where('passed', '=', 0);
    await this.database
      .deleteFrom('check_runs')
      .where('room_id', '=', this.roomId)
      .where('version', 'in', versions)
      .execute();
  }
}
