/** Makes the Architect and the Engineer of a person who has no agent yet. */
import type { Environment } from '../harness/coding-agent.ts';
import { inspectTool } from '../harness/inspect-tool.ts';
import { Harness, Refusal, type Agent, type ToolReport } from '../protocol/index.ts';
import { recordInstalledTools, toolOptions } from './coding-tools.ts';
import { freeName } from './conversation/mentions.ts';
import type { Services } from './services.ts';
import type { Team } from './team.ts';

export interface OwnAgents {
  agents: Agent[];
  created: boolean;
}

export async function makeTeamIfNone(
  { agents, hub, isShared, services }: Team,
  environment: Environment,
): Promise<OwnAgents> {
  await agents.findMoves();
  const here = (): Agent[] => agents.own().filter(({ moved }) => !moved);
  const created = here().length === 0;
  if (created) {
    // On a shared hub, the usual names may belong to the person's other machine.
    const taken = isShared ? [...agents.own(), ...(await hub.listAgents())] : [];
    const own = taken.filter((agent) => !('teamKey' in agent && agent.teamKey));
    for (const member of await firstTeam(services, environment))
      await agents.add({ ...member, name: freeName(member.name, own) });
  }
  return { agents: here(), created };
}

/** From two vendors where it can be, so that the reviewer does not share the author's blind spots. */
export async function firstTeam(
  services: Services,
  environment: Environment,
): Promise<Pick<Agent, 'name' | 'harness' | 'role'>[]> {
  await recordInstalledTools(services, environment);
  const settings = await services.settings.read();
  const untried = [...new Set([settings.defaultCodingAgent ?? [], Harness.options].flat())];
  const reports: ToolReport[] = [];
  const ready = (): ToolReport[] => reports.filter(({ status }) => status === 'ready');
  // Some tools take seconds to start, so no more are asked than could be needed.
  while (untried.length > 0 && ready().length < 2) {
    const next = untried.splice(0, 2 - ready().length);
    const asked = next.map((harness) => inspectTool(toolOptions(services, harness, environment, settings)));
    reports.push(...(await Promise.all(asked)));
  }
  const chosen = reports.find(({ harness }) => harness === settings.defaultCodingAgent);
  if (chosen && chosen.status !== 'ready') {
    const fix = 'Or choose another with `band config set defaultCodingAgent <tool>`.';
    throw new Refusal('tool-unavailable', `Your default coding tool is not ready. ${chosen.problem} ${fix}`);
  }
  const [first, second] = ready();
  if (!first) {
    const problems = reports.map(({ problem }) => `\n- ${problem}`).join('');
    throw new Refusal(
      'tool-unavailable',
      `Band needs a coding tool that is installed and signed in.${problems}`,
    );
  }
  return [
    { name: 'Architect', harness: first.harness, role: 'architect' },
    { name: 'Engineer', harness: (second ?? first).harness, role: 'engineer' },
  ];
}
