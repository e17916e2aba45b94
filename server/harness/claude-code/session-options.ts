/** Turns an agent's settings into Claude Code's. All travel with the process; none is written to a file. */
import type { EffortLevel, Options, Settings } from '@anthropic-ai/claude-agent-sdk';
import type { Permission } from '../../protocol/vocabulary.ts';
import { toolPrefixName } from '../added-servers.ts';
import type { CodingAgentOptions, Environment } from '../coding-agent.ts';

/** Every step runs in the asking mode; these are Claude Code's names for the modes that behave alike. */
export const modeNames: Record<Permission, string> = {
  'read-only': 'Read-only tools',
  ask: 'Default',
  edit: 'Accept edits',
  full: 'Bypass permissions',
};

// Allowlists, so that teammate, scheduling and background tools stay off whatever a release names them.
const webTools = ['WebSearch', 'WebFetch'];
const readOnlyTools = ['Read', 'Grep', 'Glob', 'Skill', 'AskUserQuestion', ...webTools];
const editTools = ['Edit', 'Write', 'NotebookEdit'];
const planTools = ['EnterPlanMode', 'ExitPlanMode'];
const workingTools = [...readOnlyTools, ...editTools, ...planTools, 'Bash', 'PowerShell', 'ToolSearch'];

/** Each of these could make a model request that no message asked for, or keep notes outside Band. */
const quietSettings: Settings = {
  autoContinueAtUsageLimit: false,
  autoDreamEnabled: false,
  autoMemoryEnabled: false,
  crossSessionInbound: 'refuse',
  disableBundledSkills: true,
  disableRemoteControl: true,
  disableWorkflows: true,
  idleCompaction: false,
  promptSuggestionEnabled: false,
};

export function sessionOptions(
  agent: CodingAgentOptions,
  environment: Environment,
  projectLimits: Settings,
): Options {
  const readOnly = agent.permission === 'read-only';
  const addedServers = (agent.mcpServers ?? [])
    .map(({ name }) => toolPrefixName(name))
    .filter((name) => name !== 'band');
  return {
    cwd: agent.folder,
    env: toolEnvironment(environment),
    model: agent.model,
    // Checked against the tool's own list once it has started.
    effort: agent.effort as EffortLevel | undefined,
    maxTurns: agent.maxTurns,
    // With a snapshot, a resumed conversation would keep its old role text.
    systemPrompt: { type: 'preset', preset: 'claude_code', append: agent.roleText, snapshot: false },
    verbatimPrompts: true,
    includePartialMessages: true,
    plugins: agent.skillsRoot ? [{ type: 'local', path: agent.skillsRoot }] : [],
    permissionMode: 'default',
    tools: readOnly ? readOnlyTools : workingTools,
    // The person's and the project's MCP servers may write.
    strictMcpConfig: readOnly,
    // They hold no secret, and older releases take them no other way.
    settingsDelivery: 'argv',
    settings: {
      ...quietSettings,
      ...projectLimits,
      ...(readOnly && { disableSkillShellExecution: true }),
      useAutoModeDuringPlan: false,
      permissions: {
        allow: ['mcp__band'],
        // An ask rule beats an allow rule, so the ladder sees every edit, use of the web and added server.
        ask: [...editTools, ...webTools, ...addedServers.map((name) => `mcp__${name}`)],
        deny: (agent.deniedPaths ?? []).flatMap((path) => denyRules(path)),
      },
    },
  };
}

export function toolEnvironment(environment: Environment): Options['env'] {
  return {
    ...environment,
    // Inherited when Band itself was started from inside Claude Code.
    CLAUDECODE: undefined,
    CLAUDE_CODE_RESUME_INTERRUPTED_TURN: undefined,
    CLAUDE_CODE_ENTRYPOINT: 'sdk-ts',
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_CODE_DISABLE_CRON: '1',
    CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '0',
  };
}

/** A rule holds a gitignore pattern, with a second slash for an absolute path and `/c/…` for `C:\…`. */
function denyRules(path: string): string[] {
  const posix =
    process.platform === 'win32'
      ? path.replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll('\\', '/')
      : path;
  const pattern = posix.replace(/\/$/, '').replace(/[\\*?[\]]/g, '\\$&');
  const content = pattern.replace(/[\\()]/g, '\\$&');
  return ['Read', 'Edit'].flatMap((tool) => [`${tool}(/${content})`, `${tool}(/${content}/**)`]);
}
