/** Each workspace's status, from the reports that Claude Code's hooks leave whether or not a server runs. */
import { type FSWatcher, mkdirSync, realpathSync, statSync, watch } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { RunReports } from '../harness/hooks/reports.ts';
import { presentRun } from '../harness/hooks/runs.ts';
import { errorMessage, type WorkspaceStatus } from '../protocol/index.ts';
import { withParents } from '../storage/files.ts';

/** A run that is killed or interrupted writes no report, and some file systems cannot be watched. */
const POLL_MS = 2000;
/** One report is several changes to the folder. */
const SETTLE_MS = 20;

interface Follower {
  last: WorkspaceStatus;
  tell(status: WorkspaceStatus): void;
}

/** Every `folder` is a real path. */
export class WorkspaceStatuses {
  private readonly reports: RunReports;
  private readonly followers = new Set<Follower>();
  private watcher: FSWatcher | undefined;
  private nextLook: NodeJS.Timeout | undefined;
  private isLookingSoon = false;

  constructor(
    home: string,
    private readonly log: (line: string) => void,
  ) {
    this.reports = new RunReports(home);
  }

  statusOf(folder: string): WorkspaceStatus {
    this.reports.prune();
    const runs = this.reports
      .list()
      .filter(({ cwd }) => liesIn(folder, cwd))
      .flatMap((report) => presentRun(report) ?? [])
      .sort((a, b) => Number(a.status === 'working') - Number(b.status === 'working') || b.since - a.since);
    return { folder, status: runs[0]?.status ?? 'idle', runs };
  }

  /** A dismissed run is back with its next event. */
  dismiss(folder: string, sessionId?: string): void {
    for (const report of this.reports.list()) {
      const isMeant = (sessionId ?? report.sessionId) === report.sessionId && liesIn(folder, report.cwd);
      if (isMeant && presentRun(report)?.status === 'needs-attention') this.reports.remove(report);
    }
    this.tellChanges();
  }

  /** Tells of each change since `last`. Returns the way to stop. */
  follow(last: WorkspaceStatus, tell: Follower['tell']): () => void {
    const follower = { last, tell };
    this.followers.add(follower);
    this.watcher ??= this.watchReports();
    this.lookSoon();
    return () => {
      this.followers.delete(follower);
      if (this.followers.size > 0) return;
      this.watcher?.close();
      this.watcher = undefined;
    };
  }

  /** Looks now, and again after a while for as long as anyone follows. */
  tellChanges(): void {
    clearTimeout(this.nextLook);
    this.isLookingSoon = false;
    if (this.followers.size === 0) return;
    this.nextLook = setTimeout(() => this.tellChanges(), POLL_MS).unref();
    try {
      for (const follower of this.followers) {
        const status = this.statusOf(follower.last.folder);
        if (!isDeepStrictEqual(status, follower.last)) follower.tell((follower.last = status));
      }
    } catch (error) {
      this.log(`The reports of Claude Code's hooks could not be read: ${errorMessage(error)}`);
    }
  }

  private watchReports(): FSWatcher | undefined {
    try {
      mkdirSync(this.reports.folder, { recursive: true, mode: 0o700 });
      return watch(this.reports.folder, { persistent: false }, () => this.lookSoon()).on('error', () => {});
    } catch {
      return undefined;
    }
  }

  private lookSoon(): void {
    if (this.isLookingSoon) return;
    this.isLookingSoon = true;
    clearTimeout(this.nextLook);
    this.nextLook = setTimeout(() => this.tellChanges(), SETTLE_MS).unref();
  }
}

/** Compares the folders themselves, so that the file system decides about links and letter case. */
function liesIn(folder: string, cwd: string): boolean {
  const path = resolve(cwd);
  const real = realPathOf(path);
  const wanted = identityOf(folder);
  const candidates = [...withParents(path), ...(real ? withParents(real) : [])];
  if (candidates.some((each) => each === folder || (wanted && identityOf(each) === wanted))) return true;
  // A path that leads nowhere cannot be another folder that differs only in case.
  return !real && join(path, sep).toLowerCase().startsWith(join(folder, sep).toLowerCase());
}

function realPathOf(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Some network drives number every file zero. */
function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return ino === 0n ? undefined : `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}
