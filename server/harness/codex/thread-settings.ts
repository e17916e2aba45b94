/** Maps an agent's options onto Codex's settings for one thread. None of it touches the person's config.toml. */
import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Permission } from '../../protocol/vocabulary.ts';
import { HarnessError, type CodingAgentOptions } from '../coding-agent.ts';
import { markerVariable } from '../processes/process-table.ts';
import { toolServerName, type ToolServer } from '../tool-server.ts';
import type { Model, OwnConfig } from './messages.ts';

export interface ModelChoice {
  model?: string;
  effort?: string;
}

export interface ThreadContext {
  choice: ModelChoice;
  own: OwnConfig;
  toolServer: ToolServer;
  marker: string;
  /** Entries for `mcp_servers`, beside the person's own. */
  addedServers: Record<string, object>;
}

/** Codex gives up on a tool call after five minutes, but an approval may wait over a weekend. */
const toolTimeoutSeconds = 7 * 24 * 60 * 60;

const escalationRule =
  'Your commands run in a read-only sandbox with no network. For a command that writes a file or uses the network, ' +
  'as test runs, builds and installs do, set `sandbox_permissions` to "require_escalated" and give a `justification`: ' +
  'that is what asks the person. A sandbox error, such as "Read-only file system", is not a denial. ' +
  'Run the command again with escalation.';

/** At `ask` and `edit` a plain command never asks: its writes just fail. */
export function instructionsFor({ roleText, permission }: CodingAgentOptions): string | undefined {
  if (permission !== 'ask' && permission !== 'edit') return roleText;
  return roleText ? `${roleText}\n\n${escalationRule}` : escalationRule;
}

/** Names the defaults too, because a resumed thread would otherwise keep a choice that has since been removed. */
export function chooseModel(wanted: ModelChoice, own: OwnConfig, models: Model[]): ModelChoice {
  const model = wanted.model ?? own.model ?? models.find((each) => each.isDefault)?.model;
  const listed = models.find((each) => each.model === model);
  const efforts = listed?.supportedReasoningEfforts.map((each) => each.reasoningEffort) ?? [];
  const isOffered = (effort: string): boolean => efforts.length === 0 || efforts.includes(effort);

  // Codex itself passes on any word as the effort.
  if (wanted.effort !== undefined && !isOffered(wanted.effort)) {
    throw new HarnessError(
      'bad-setting',
      `Codex has no effort "${wanted.effort}" for ${model}. Choose one of ${efforts.join(', ')} with \`band agent edit\`.`,
    );
  }
  const ownEffort = own.model_reasoning_effort ?? undefined;
  const usual = ownEffort !== undefined && isOffered(ownEffort) ? ownEffort : listed?.defaultReasoningEffort;
  return { model, effort: wanted.effort ?? usual ?? undefined };
}

/**
 * For `thread/start` and `thread/resume`. Every thread opens read-only, since opening it with a writable sandbox
 * makes Codex mark the project as trusted in config.toml.
 */
export function threadSettings(options: CodingAgentOptions, context: ThreadContext): object {
  const readOnly = options.permission === 'read-only';
  const profile = readOnly && process.platform !== 'win32' ? denyingProfile(options) : undefined;
  return {
    cwd: options.folder,
    model: context.choice.model,
    developerInstructions: instructionsFor(options),
    approvalPolicy: readOnly ? 'never' : 'on-request',
    approvalsReviewer: 'user',
    ...(profile ? { permissions: 'band' } : { sandbox: 'read-only' }),
    config: {
      ...(profile && { permissions: { band: profile } }),
      // Hosted search never asks. Below `full`, Band's own web tools stand in for it.
      ...(options.permission !== 'full' && { web_search: 'disabled' }),
      agents: { enabled: false },
      ...features({
        // A goal starts turns by itself, outside the room.
        goals: false,
        // Otherwise text that joins a turn cuts the model's answer, or its running script, short.
        instant_interrupt: false,
        omit_skill_descriptions: false,
        default_mode_request_user_input: true,
        // All three run outside the sandbox.
        ...(readOnly && { apps: false, plugins: false, hooks: false }),
      }),
      // The person's policy may keep Codex's environment from its commands.
      shell_environment_policy: { set: { [markerVariable]: context.marker } },
      mcp_servers: {
        // They run outside the sandbox.
        ...(readOnly && ownServersOff(context.own)),
        ...context.addedServers,
        [toolServerName]: {
          url: context.toolServer.url,
          http_headers: context.toolServer.headers,
          enabled: true,
          required: true,
          default_tools_approval_mode: 'approve',
          // Without this, no listed model is shown the tools' definitions.
          omit_tools_from: ['deferred', 'code_mode'],
          tool_timeout_sec: toolTimeoutSeconds,
        },
      },
    },
  };
}

/** For `turn/start`. */
export function turnSettings(permission: Permission, { effort }: ModelChoice): object {
  return { effort, ...(permission === 'full' && { sandboxPolicy: { type: 'dangerFullAccess' } }) };
}

/** By dotted keys: a whole `features` table would replace what `--enable` and `--disable` set. */
export function features(switches: Record<string, boolean>): Record<string, boolean> {
  return Object.fromEntries(Object.entries(switches).map(([name, isOn]) => [`features.${name}`, isOn]));
}

export function ownServersOff(own: OwnConfig): Record<string, object> {
  return Object.fromEntries(Object.keys(own.mcp_servers ?? {}).map((name) => [name, { enabled: false }]));
}

/**
 * With any path denied, Codex keeps every command in its sandbox and off the network, even an approved one.
 * That would break the higher steps. For `read-only` it is needed: a command that one of the person's own Codex
 * rules allows would otherwise run outside the sandbox. So one path, which does not exist, is always denied.
 */
function denyingProfile({ deniedPaths = [], folder, skillsRoot }: CodingAgentOptions): object {
  const needed = skillsRoot ? [folder, skillsRoot] : [folder];
  const denied = deniedPaths.flatMap((each) => around(each, needed));
  if (denied.length === 0) denied.push('/band-read-only');
  return { extends: ':read-only', filesystem: Object.fromEntries(denied.map((each) => [each, 'deny'])) };
}

/** Codex cannot open a folder inside a denied one, so what lies beside it is denied instead. */
function around(denied: string, needed: string[]): string[] {
  if (needed.includes(denied)) return [];
  if (!needed.some((each) => each.startsWith(denied + path.sep))) return [denied];
  return readdirSync(denied).flatMap((name) => around(path.join(denied, name), needed));
}
