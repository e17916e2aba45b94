/** Runs a room's checks, and remembers each result for the exact files that it was run on. */
import type { CheckResult, RoomChecks } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';

export interface CheckRun {
  /** From `RoomFiles.versionOf`: the files as the run left them. */
  version: string;
  passed: boolean;
  results: CheckResult[];
}

export interface CheckRequest {
  place: Workplace;
  /** Whose name an approval is asked in: the caller of `run_checks`, or else an author. */
  agent: AgentReference;
  /** `agent` is a call of `run_checks`; `closing` is Band's own run. */
  cause: 'agent' | 'closing';
  stopping: AbortSignal;
}

export class Checks {
  constructor(private readonly work: RoomWork) {}

  /** The team file's are those that it had when the request began, so that no agent can edit them away. */
  async describe(): Promise<RoomChecks> {
    return { commands: [], source: 'none', suggestions: [] };
  }

  async set(_commands: string[] | null): Promise<void> {}

  /** Notes the team file's checks as a request begins. */
  async pin(): Promise<void> {}

  /** The newest run of the present commands on this version, in any place. */
  async find(_version: string): Promise<CheckRun | undefined> {
    return undefined;
  }

  /** The newest run in this place since a time, whatever its version. */
  async latest(_place: Workplace, _since: number): Promise<CheckRun | undefined> {
    return undefined;
  }

  /**
   * For a room that has checks. Runs in one place take turns. A `closing` one takes an earlier result for the same
   * version. `notRun` says why there is no result: the person denied it, or the files would not hold still.
   * Rejects when `stopping` aborts.
   */
  async run(_request: CheckRequest): Promise<CheckRun | { notRun: string }> {
    return { notRun: 'The room has no checks.' };
  }
}

/** For a model: each command with how it ended, and the quoted output of the one that failed, within 6 KB. */
export function describeRun(_run: CheckRun): string {
  return '';
}
