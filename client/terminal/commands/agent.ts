/** `band agent add`, `list`, `edit`, `remove` and `connect`. */
import { resolve } from 'node:path';
import {
  addAgent,
  type Agent,
  connectAgent,
  editAgent,
  type Harness,
  harnessTitles,
  listAgents,
  listUnconnectedAgents,
  type Permission,
  removeAgent,
  type Role,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type JsonLine, type OutputOptions, print, warn } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';

interface AgentOptions extends OutputOptions {
  name?: string;
  harness?: Harness;
  role?: Role;
  model?: string;
  effort?: string;
  permission?: Permission;
  prompt?: string;
  promptFile?: string;
  skills?: string;
  arg?: string[];
}

export async function add(name: string, options: AgentOptions): Promise<void> {
  const fields = { ...traitsOf(options), name: bare(name), harness: options.harness };
  const agent = await withServer((client) => client.request(addAgent, fields));
  print(options, agentLine(agent), `Added ${describeAgent(agent)}.`);
}

export async function list(options: OutputOptions): Promise<void> {
  const [{ agents, problem }, unconnected] = await withServer((client) =>
    Promise.all([
      client.request(listAgents, here()),
      // The agents of this machine are listed with the hub away too.
      options.json ? undefined : client.request(listUnconnectedAgents, {}).catch(() => undefined),
    ]),
  );
  if (problem) warn(problem);
  const from = (word: string): string[] => (agents.some(({ project }) => project) ? [word] : []);
  const rows = agents.map(({ name, role, harness, permission, model, effort, project }) => [
    ...[name, role, harness, permission, model ?? 'default', effort ?? 'default'].map(printableLine),
    ...from(project ? 'team file' : 'you'),
  ]);
  const moves = agents
    .filter(({ moved }) => moved)
    .map(({ name }) =>
      printableLine(
        `${name} has moved to another machine. To bring it back, run: band agent connect ${name}`,
      ),
    );
  const elsewhere = (unconnected?.agents ?? [])
    .filter(({ id }) => !agents.some((agent) => agent.id === id))
    .map(({ name }) => printableLine(`${name} is not connected. To run it here: band agent connect ${name}`));
  const heading = ['NAME', 'ROLE', 'HARNESS', 'PERMISSION', 'MODEL', 'EFFORT', ...from('FROM')].map(dim);
  print(
    options,
    agents.map(agentLine),
    rows.length > 0
      ? [...table([heading, ...rows]), ...moves, ...elsewhere]
      : [
          'No agents yet. "band run" makes a team, or add one with "band agent add NAME --harness TOOL".',
          ...elsewhere,
        ],
  );
}

export async function edit(name: string, options: AgentOptions): Promise<void> {
  const change = { ...traitsOf(options), name: options.name && bare(options.name), harness: options.harness };
  if (Object.values(change).every((value) => value === undefined)) {
    throw wrongUsage(
      'Say what to change: --name, --harness, --role, --model, --effort, --permission, --prompt, --prompt-file, --skills or --arg.',
    );
  }
  const agent = await withServer((client) =>
    client.request(editAgent, { ...here(), agent: bare(name), change }),
  );
  print(
    options,
    agentLine(agent),
    `Changed ${describeAgent(agent)}${agent.project ? ' on this machine only' : ''}. This holds from its next start, and a lower permission from its next turn.`,
  );
}

export async function connect(name: string, options: AgentOptions): Promise<void> {
  const fields = { ...traitsOf(options), agent: bare(name), harness: options.harness };
  const agent = await withServer((client) => client.request(connectAgent, fields));
  print(options, agentLine(agent), `Connected ${describeAgent(agent)}.`);
}

export async function remove(
  name: string,
  options: OutputOptions & { keepProfile?: boolean },
): Promise<void> {
  const agent = await withServer((client) =>
    client.request(removeAgent, { ...here(), agent: bare(name), keepProfile: options.keepProfile }),
  );
  const where = agent.moved ? ' from this machine. It stays on the hub, because another machine has it' : '';
  print(
    options,
    { ...agentLine(agent), type: 'agent-removed' },
    `Removed ${printableLine(agent.name)}${where}.`,
  );
}

export function agentLine(agent: Agent): JsonLine {
  return { type: 'agent', ...agent };
}

export function describeAgent({ name, role, harness, permission, model, effort }: Agent): string {
  const traits = [`${role} on ${harnessTitles[harness]}`, model, effort && `${effort} effort`];
  return printableLine(`${name} (${[...traits, `permission ${permission}`].filter(Boolean).join(', ')})`);
}

function traitsOf({
  role,
  permission,
  model,
  effort,
  prompt,
  promptFile,
  skills,
  arg,
}: AgentOptions): Partial<Agent> {
  const orCleared = (value?: string): string | null | undefined => (value?.trim() === '' ? null : value);
  const absolute = (path?: string): string | null | undefined => orCleared(path) && resolve(path ?? '');
  return {
    role,
    permission,
    model: orCleared(model),
    effort: orCleared(effort),
    prompt: orCleared(prompt),
    promptFile: absolute(promptFile),
    skillsFolder: absolute(skills),
    arguments: arg,
  };
}

/** A shell can be left in a folder that was deleted, and the person's own agents need none. */
function here(): { folder?: string } {
  try {
    return { folder: process.cwd() };
  } catch {
    return {};
  }
}

function bare(name: string): string {
  return name.replace(/^@/, '');
}
