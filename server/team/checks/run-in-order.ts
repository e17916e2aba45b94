/** Runs checks one after another, up to the first that fails, and shows the room how far they are. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Environment } from '../../harness/coding-agent.ts';
import type { CheckResult, ChecksEntry } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import type { CheckPlan } from './check-records.ts';
import { runProjectCommand } from './run-command.ts';

export interface Attempt {
  plan: CheckPlan;
  place: Workplace;
  /** The host's. */
  environment: Environment;
  stopping: AbortSignal;
}

const TIMED_OUT =
  'Band ended it at the limit that checks.timeLimitSeconds sets. A check must end by itself, as a watcher or a server does not.';

export async function runInOrder(
  { roomId, services }: RoomWork,
  { plan, place, environment, stopping }: Attempt,
): Promise<CheckResult[]> {
  const { activity, processes, settings } = services;
  const milliseconds = (await settings.read()).checks.timeLimitSeconds * 1000;
  const folder = join(place.folder, plan.directory);
  const worktreeOf = place.worktreeOf && { id: place.worktreeOf.id, name: place.worktreeOf.name };
  const entry = { type: 'checks', id: randomUUID(), at: Date.now(), worktreeOf } as const;
  const ended: CheckResult[] = [];
  const withRest = (next: CheckResult['state'], later: CheckResult['state']): CheckResult[] => [
    ...ended,
    ...plan.commands.slice(ended.length).map((command, index) => ({
      command,
      state: index === 0 ? next : later,
      exitCode: null,
      milliseconds: 0,
      output: '',
    })),
  ];

  let state: ChecksEntry['state'] = 'passed';
  for (const command of plan.commands) {
    await activity.put(roomId, { ...entry, state: 'running', results: withRest('running', 'waiting') });
    const result = await runProjectCommand({
      command,
      folder,
      // Test runners take this to mean that they must neither watch nor ask.
      environment: { CI: 'true', ...environment },
      processes,
      milliseconds,
      signal: stopping,
    });
    const remark = result.state === 'timed-out' ? TIMED_OUT : '';
    ended.push({ command, ...result, output: [result.output, remark].filter(Boolean).join('\n') });
    if (result.state === 'passed') continue;
    state = result.state === 'stopped' ? 'stopped' : 'failed';
    break;
  }
  const results = withRest('skipped', 'skipped');
  await activity.put(roomId, { ...entry, state, results });
  return results;
}
