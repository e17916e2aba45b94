/** Decides what a run is doing now. No hook fires when one is killed, interrupted or given its permission. */
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { OutsideRun, RunActivity } from '../../protocol/workspace-status.ts';
import { isAsking } from './events.ts';
import type { RunReport } from './reports.ts';

/** How long a run counts as working with no sign of life. */
const SILENT_MS = 60 * 60 * 1000;
/** How far the process's own record may be behind its hooks. */
const LAG_MS = 10_000;

/** What a Claude Code process records of itself. It is not documented, so everything works without it too. */
const ProcessRecord = z.object({ sessionId: z.string(), status: z.string(), statusUpdatedAt: z.number() });

/** Undefined for a run that is over, with nothing left to see. */
export function presentRun(report: RunReport): OutsideRun | undefined {
  const { sessionId, cwd, activity, since, at, tool } = report;
  const run = (now: RunActivity, from: number): OutsideRun => ({
    sessionId,
    cwd,
    status: now === 'working' ? 'working' : 'needs-attention',
    activity: now,
    since: from,
    ...(now === 'working' && tool !== undefined && { tool }),
  });

  const own = readProcessRecord(report);
  // A process goes on to another session with /clear or /resume.
  const isLeft = !isAlive(report) || (own && own.sessionId !== sessionId && own.statusUpdatedAt > at);
  // A person who closed a session has seen how it ended. Nobody has seen the end of a script's.
  if (isLeft) return activity === 'finished' && !report.attended ? run(activity, since) : undefined;

  if (own?.sessionId === sessionId) {
    const isNewer = own.statusUpdatedAt > at;
    // A hook that was running at the interrupt reports after it. Only subagents work while a session is idle.
    const isIdle = own.status === 'idle' && (isNewer || (!report.agentId && Date.now() - at > LAG_MS));
    if (isIdle && activity !== 'finished') return run('stopped', Math.max(at, own.statusUpdatedAt));
    if (own.status === 'busy' && isNewer && isAsking(activity)) return run('working', own.statusUpdatedAt);
  }
  const isSilent = activity === 'working' && own?.status !== 'busy' && Date.now() - at > SILENT_MS;
  return isSilent ? undefined : run(activity, since);
}

function isAlive(report: RunReport): boolean {
  try {
    return !report.process || process.kill(report.process.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function readProcessRecord(report: RunReport): z.infer<typeof ProcessRecord> | undefined {
  try {
    return report.process && ProcessRecord.parse(JSON.parse(readFileSync(report.process.record, 'utf8')));
  } catch {
    return undefined;
  }
}
