/** What each of Claude Code's hook events says about its run. */
import { isAbsolute, join } from 'node:path';
import type { RunActivity } from '../../protocol/workspace-status.ts';
import { configFolderOf } from '../claude-code/folders.ts';
import type { Environment } from '../coding-agent.ts';
import type { RunReport, RunReports } from './reports.ts';

export const hookEvents = [
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
] as const;

const LONGEST_FIELD = 4096;
const toolsThatAsk = new Map<unknown, RunActivity>([
  ['AskUserQuestion', 'question'],
  ['ExitPlanMode', 'plan'],
]);

export type HookEvent = Record<string, unknown>;

export function isAsking(activity: RunActivity): boolean {
  return activity === 'permission' || activity === 'question' || activity === 'plan';
}

/** Ignores an event that it does not know. `environment` is what Claude Code gave the hook. */
export function recordEvent(reports: RunReports, event: HookEvent, environment: Environment): void {
  const activity = activityOf(event);
  const cwd = textOf(event.cwd);
  if (!activity || !cwd || !isAbsolute(cwd)) return;
  const sessionId = textOf(event.session_id) ?? cwd;
  const agentId = textOf(event.agent_id);
  const isPrompt = event.hook_event_name === 'UserPromptSubmit';

  const previous = isPrompt ? undefined : reports.get(sessionId);
  const tool = textOf(event.tool_name);
  if (activity === 'working' && previous && isAsking(previous.activity)) {
    // Subagents and tool calls run side by side, and one that carries on does not answer what another has asked.
    const endsOtherCall = event.hook_event_name === 'PostToolUse' && (previous.tool ?? tool) !== tool;
    if (previous.agentId !== agentId || endsOtherCall) return;
  }

  const at = Date.now();
  const since = previous?.activity === activity && activity === 'working' ? previous.since : at;
  reports.put({
    version: 1,
    sessionId,
    cwd,
    activity,
    since,
    at,
    agentId,
    tool,
    ...originOf(sessionId, environment),
  });
  // Once a turn, for a person who keeps the hooks and never starts the server.
  if (isPrompt) reports.prune();
}

function activityOf({ hook_event_name: name, tool_name: tool }: HookEvent): RunActivity | undefined {
  switch (name) {
    case 'UserPromptSubmit':
    case 'PostToolUse':
      return 'working';
    case 'PreToolUse':
      return toolsThatAsk.get(tool) ?? 'working';
    case 'PermissionRequest':
      return toolsThatAsk.get(tool) ?? 'permission';
    case 'Stop':
      return 'finished';
    default:
      return undefined;
  }
}

function originOf(sessionId: string, environment: Environment): Pick<RunReport, 'process' | 'attended'> {
  const pid = Number(environment.CLAUDE_PID);
  // The variables may be inherited from another session, in whose shell this one was started.
  const isOwn = (environment.CLAUDE_CODE_SESSION_ID ?? sessionId) === sessionId;
  if (!isOwn || !Number.isSafeInteger(pid) || pid <= 0) return { attended: false };
  return {
    process: { pid, record: join(configFolderOf({ environment }), 'sessions', `${pid}.json`) },
    attended: environment.CLAUDE_CODE_SESSION_ATTENDED === '1',
  };
}

function textOf(field: unknown): string | undefined {
  return typeof field === 'string' && field !== '' && field.length <= LONGEST_FIELD ? field : undefined;
}
