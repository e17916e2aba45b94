/** The plugin that Band loads into OpenCode. Only a plugin sees the person's merged configuration, each command and each model request. */
import { requestPath } from './command-gate.ts';

export interface PluginSettings {
  agentName: string;
  skillFolders: string[];
  startsServers: boolean;
  /** Those that a rule for all tools leaves alone. */
  keptTools: string[];
  gateUrl: string;
}

/**
 * The person's deny rules are laid over Band's, and their other rules only lift their own denials. The last rule that
 * matches wins. `shell.env` is called after OpenCode's own approval and before the command, which a throw prevents.
 */
export function pluginSource(settings: PluginSettings): string {
  return `const { agentName, skillFolders, startsServers, keptTools, gateUrl } = ${JSON.stringify(settings)};
const table = (rule = {}) => (typeof rule === 'string' ? { '*': rule } : rule);

function withDenials(band, own) {
  const deniesAll = table(own['*'])['*'] === 'deny';
  const unnamed = (tool, action) => (deniesAll && !keptTools.includes(tool) ? 'deny' : action);
  const rules = Object.fromEntries(Object.entries(band).map(([tool, action]) => [tool, unnamed(tool, action)]));
  const putLast = (tool, rule) => delete rules[tool] && (rules[tool] = rule);
  for (const [tool, rule] of Object.entries(own)) {
    const base = band[tool] ?? band['*'];
    const patterns = Object.entries(table(rule));
    if (tool === '*' || !(deniesAll || patterns.some(([, action]) => action === 'deny'))) continue;
    const kept = patterns.map(([pattern, action]) => [pattern, action === 'deny' ? action : base]);
    if (base !== 'deny') putLast(tool, { '*': unnamed(tool, base), ...Object.fromEntries(kept) });
    else if (table(rule)['*'] === 'deny') putLast(tool, 'deny');
  }
  for (const [tool, action] of Object.entries(band)) if (tool !== '*' && action === 'deny') putLast(tool, action);
  return rules;
}

const commands = new Map();

export const band = async () => ({
  config: async (config) => {
    config.skills = { ...config.skills, paths: [...(config.skills?.paths ?? []), ...skillFolders] };
    if (!startsServers) config.mcp = {};
    const agent = config.agent[agentName];
    agent.permission = withDenials(agent.permission, table(config.permission));
  },
  'chat.params': async () => {
    const answer = await fetch(gateUrl + '${requestPath}', { method: 'POST' }).then((response) => response.json()).catch(() => {});
    if (answer?.allow === false) throw new Error(answer.reason);
  },
  'tool.execute.before': async ({ tool, callID }, { args }) => {
    if (tool === 'bash') commands.set(callID, args);
  },
  'shell.env': async ({ callID }, { env }) => {
    env.OPENCODE_SERVER_PASSWORD = '';
    const body = JSON.stringify({ toolCallId: callID, rawInput: commands.get(callID) });
    commands.delete(callID);
    const decision = await (await fetch(gateUrl, { method: 'POST', body, timeout: false })).json();
    if (decision.allow !== true) throw new Error('Denied: ' + decision.reason);
  },
});
`;
}
