/** One small file for each Claude Code session, holding its latest report and never a prompt or a tool's input. */
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { RUN_REPORTS_PATH } from '../../protocol/hook-paths.ts';
import type { RunActivity } from '../../protocol/workspace-status.ts';
import { replaceFile } from './replace-file.ts';

const KEPT_MS = 24 * 60 * 60 * 1000;

export interface RunReport {
  version: 1;
  sessionId: string;
  cwd: string;
  activity: RunActivity;
  /** When this activity began. */
  since: number;
  /** When the latest event came. */
  at: number;
  /** The subagent that the event came from. */
  agentId?: string;
  /** The name of the tool that the event was about. */
  tool?: string;
  /** Claude Code's process, where it names one, and the file in which it says whether it is busy. */
  process?: { pid: number; record: string };
  /** Whether a person sits at this session, as opposed to a script's `claude -p`. */
  attended: boolean;
}

export class RunReports {
  readonly folder: string;

  constructor(home: string) {
    this.folder = join(home, RUN_REPORTS_PATH);
  }

  get(sessionId: string): RunReport | undefined {
    return readReport(this.fileOf(sessionId));
  }

  list(): RunReport[] {
    return this.files().flatMap((file) => (file.endsWith('.json') && readReport(file)) || []);
  }

  put(report: RunReport): void {
    replaceFile(this.fileOf(report.sessionId), JSON.stringify(report));
  }

  /** Leaves a report that has come since this one was read. */
  remove({ sessionId, at }: RunReport): void {
    if (this.get(sessionId)?.at === at) rmSync(this.fileOf(sessionId), { force: true });
  }

  /** Goes by the files' times, so that it also clears what is damaged or half written. */
  prune(): void {
    for (const file of this.files()) {
      const found = statSync(file, { throwIfNoEntry: false });
      if (found?.isFile() && Date.now() - found.mtimeMs > KEPT_MS) rmSync(file, { force: true });
    }
  }

  private fileOf(sessionId: string): string {
    const name = sessionId.replace(/[^a-z\d-]/g, (character) => `_${character.charCodeAt(0).toString(16)}`);
    return join(this.folder, `${name.slice(0, 200)}.json`);
  }

  private files(): string[] {
    try {
      return readdirSync(this.folder).map((name) => join(this.folder, name));
    } catch {
      return [];
    }
  }
}

/** Checked without zod, which takes longer to load than the rest of `band notify` takes to run. */
function readReport(file: string): RunReport | undefined {
  try {
    const report = JSON.parse(readFileSync(file, 'utf8')) as RunReport;
    const isWhole =
      report.version === 1 &&
      [report.sessionId, report.cwd, report.activity].every((field) => typeof field === 'string') &&
      [report.since, report.at].every((time) => Number.isSafeInteger(time));
    return isWhole ? report : undefined;
  } catch {
    return undefined;
  }
}
