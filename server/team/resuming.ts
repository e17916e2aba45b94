/** Finds the agent that is to carry on a past session, and makes sure that its tool can. */
import { HarnessError } from '../harness/coding-agent.ts';
import { createCodingAgent } from '../harness/create-coding-agent.ts';
import {
  agentsOn,
  harnessTitles,
  Refusal,
  type Agent,
  type Harness,
  type PastSession,
} from '../protocol/index.ts';
import { findByName, freeName } from './conversation/mentions.ts';
import type { Host } from './crew.ts';
import type { Team } from './team.ts';

/** Undefined when none was named and none runs on this tool. */
export async function chooseAgent(
  { projects }: Team,
  { folder }: Host,
  harness: Harness,
  name: string | undefined,
): Promise<Agent | undefined> {
  const all = await projects.agentsIn(folder);
  const able = agentsOn(
    harness,
    all.filter((one) => !one.moved && findByName(all, one.name) === one),
  );
  if (name === undefined) return able[0];
  const agent = await projects.require(name, folder);
  if (agent.harness === harness) return agent;
  const fix =
    able.length > 0
      ? `Choose ${able.map((one) => one.name).join(' or ')}.`
      : 'Name no agent, and Band adds one that does.';
  throw new Refusal(
    'invalid-input',
    `${agent.name} runs on ${harnessTitles[agent.harness]}, and this session needs ${harnessTitles[harness]}. ${fix}`,
  );
}

/** An Engineer that is named after its tool. */
export async function addAgentOn(team: Team, harness: Harness): Promise<Agent> {
  const taken = [team.services.person, ...(await team.hub.listAgents())];
  const name = freeName(harnessTitles[harness].replaceAll(' ', ''), taken);
  return team.agents.add({ name, harness, role: 'engineer' });
}

/**
 * Opens the conversation once, with no prompt. In a room, an agent whose conversation cannot be resumed starts a new
 * one, and it would then act on a message that makes sense only after the old one.
 */
export async function checkResumable(
  { services }: Team,
  host: Host,
  session: PastSession,
  agent: Agent | undefined,
): Promise<void> {
  const defaults = (await services.settings.read()).codingAgents[session.harness];
  let needsConfirmation = false;
  const tool = createCodingAgent({
    type: session.harness,
    folder: host.folder,
    environment: host.environment,
    command: defaults.command,
    model: agent?.model ?? defaults.model,
    extraArguments: agent?.arguments,
    permission: 'read-only',
    approve: ({ kind }) => {
      needsConfirmation ||= kind === 'project-file';
      return Promise.resolve({ allow: false, reason: 'No turn is running.' });
    },
    processes: services.processes,
    log: services.log,
  });
  const refusal = (cause: string): Refusal =>
    new Refusal('tool-unavailable', `The session was not resumed, and nothing was sent. ${cause}`);
  try {
    if ((await tool.start(session.id)).resumed) return;
  } catch (error) {
    // The tool may not start here before the person has answered, and only a room can ask.
    if (needsConfirmation) return;
    throw error instanceof HarnessError ? refusal(error.message) : error;
  } finally {
    await tool.close();
  }
  throw refusal(
    `${harnessTitles[session.harness]} would not open it. If it is open in another program, close it there and try ` +
      'again. Otherwise it is damaged, and the task needs a new room.',
  );
}
