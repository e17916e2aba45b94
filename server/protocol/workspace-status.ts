/** Messages about Claude Code's hooks, and the status that they report for a workspace. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

export const HooksState = z.object({
  /** Whether `state` is `installed`. */
  installed: z.boolean(),
  /** `partial` also covers entries that run another copy of Band. Installing mends both. */
  state: z.enum(['installed', 'partial', 'absent', 'unreadable']),
  /** Claude Code's settings file, as the client's environment names it. */
  file: z.string(),
  /** Why the file is unreadable, or why installed hooks will not run, and the fix. */
  problem: z.string().optional(),
});
export type HooksState = z.infer<typeof HooksState>;

const HooksChange = HooksState.extend({ changed: z.boolean() });

/** Client to server. */
export const getHooks = defineRequest('hooks/get', z.object({}), HooksState);

/** Client to server. Refuses, as `bad-settings`, a file that it cannot parse or write. */
export const installHooks = defineRequest('hooks/install', z.object({}), HooksChange);

/** Client to server. Refuses as `hooks/install` does. */
export const removeHooks = defineRequest('hooks/remove', z.object({}), HooksChange);

/** All but `working` need attention. `stopped` is a turn that was interrupted or failed. */
export const RunActivity = z.enum(['working', 'permission', 'question', 'plan', 'finished', 'stopped']);
export type RunActivity = z.infer<typeof RunActivity>;

/** A Claude Code session that Band did not start. */
export const OutsideRun = z.object({
  sessionId: z.string(),
  cwd: z.string(),
  status: z.enum(['working', 'needs-attention']),
  activity: RunActivity,
  /** When this activity began. */
  since: z.number(),
  /** While it works: the tool that it called last in this turn. */
  tool: z.string().optional(),
});
export type OutsideRun = z.infer<typeof OutsideRun>;

export const WorkspaceStatus = z.object({
  /** The workspace's real path. */
  folder: z.string(),
  /** That of the first run. */
  status: z.enum(['idle', 'working', 'needs-attention']),
  /** The runs in the folder or below it: those that need attention first, then the newest. */
  runs: z.array(OutsideRun),
});
export type WorkspaceStatus = z.infer<typeof WorkspaceStatus>;

/** Client to server. From now on, also sends `workspace/statusChanged` for this folder. */
export const getWorkspaceStatus = defineRequest(
  'workspace/status',
  z.object({ folder: z.string() }),
  WorkspaceStatus,
);

/** Client to server. The person has seen that one run, or every run in the folder, needs attention. */
export const dismissWorkspaceStatus = defineRequest(
  'workspace/dismissStatus',
  z.object({ folder: z.string(), sessionId: z.string().optional() }),
  z.null(),
);

/** Server to the clients that asked for the status. */
export const workspaceStatusChanged = defineNotification('workspace/statusChanged', WorkspaceStatus);

const activityTitles: Record<RunActivity, string> = {
  working: 'Working',
  permission: 'Asks for permission',
  question: 'Asks a question',
  plan: 'Has a plan to review',
  finished: 'Finished its turn',
  stopped: 'Stopped before it finished',
};

/** A newer server may know more activities. */
export function describeRun({ activity }: OutsideRun): string {
  return activityTitles[activity] ?? 'Needs attention';
}
