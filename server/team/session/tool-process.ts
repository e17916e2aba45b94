/** One Start of an agent: its private skills and its coding tool, set up as the agent stood at that moment. */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CodingAgent, CodingAgentOptions } from '../../harness/coding-agent.ts';
import { createCodingAgent } from '../../harness/create-coding-agent.ts';
import { checkExtraArguments } from '../../harness/extra-arguments/check.ts';
import type { ProcessLedger } from '../../harness/processes/ledger.ts';
import { errorMessage, Permission, type Agent } from '../../protocol/index.ts';
import { copySkills } from '../../roles/private-skills.ts';
import { roleText } from '../../roles/role-text.ts';
import { digestOf } from '../../skills/powers.ts';
import { teamKnowledge } from '../project/knowledge.ts';
import { agentAtStart } from '../project/membership.ts';
import type { Seat } from '../services.ts';
import type { Workplace } from '../work/workplace.ts';
import { describeWorkplace } from '../worktrees/wording.ts';
import { mcpServersFor, type StartContext } from './mcp-servers.ts';
import { roleAtStart } from './role.ts';

export class ToolProcess {
  private conversationId: string | undefined;
  private released: Promise<void> | undefined;

  private constructor(
    public tool: CodingAgent,
    private readonly createTool: () => Promise<CodingAgent>,
    readonly processes: ProcessLedger,
    /** A digest of each skill that is not packaged, by name. */
    readonly skills: Record<string, string>,
    private readonly seat: Seat,
    readonly agent: Agent,
    readonly place: Workplace,
  ) {}

  static async prepare(
    seat: Seat,
    place: Workplace,
    { ask, ...wiring }: Pick<CodingAgentOptions, 'roomTools' | 'approve' | 'beforeWrite'> & StartContext,
  ): Promise<ToolProcess> {
    const { settings, paths, log } = seat.services;
    const processes = seat.services.processes.forOneSession();
    const { folder } = seat.work;
    if (!existsSync(folder)) throw new Error(`The room's folder ${folder} is gone. Put it back, then retry.`);
    const context = { ask, warn: wiring.warn };
    const { agent, team } = await agentAtStart(seat, context);
    const knowledge = team && (await teamKnowledge(seat, agent, team, context));
    // A later Band may allow fewer flags than the one that stored them.
    checkExtraArguments(agent.harness, agent.arguments);
    const defaults = (await settings.read()).codingAgents[agent.harness];
    const logAsAgent = (line: string): void => log(`${agent.name}: ${line}`);
    const { skills, ...role } = await roleAtStart(agent, knowledge?.skills ?? [], {
      ...context,
      folder,
      project: team?.project ?? folder,
      log: logAsAgent,
    });
    const destination = privateFolder(seat);
    await rm(destination, { recursive: true, force: true });
    const copy = { packaged: paths.packagedSkills, destination, role: agent.role, skills };
    const skillsRoot = await copySkills(copy).catch((cause: unknown) => {
      logAsAgent(errorMessage(cause));
      throw new Error("Its skills could not be copied. Band's log, in the Band Output channel, says why.", {
        cause,
      });
    });
    const options: CodingAgentOptions = {
      ...wiring,
      type: agent.harness,
      folder: place.folder,
      projectFolder: place.worktreeOf ? folder : undefined,
      approve: async (request, signal) =>
        request.kind === 'read' && (await seat.work.worktrees.isShared(request.path))
          ? { allow: true }
          : wiring.approve(request, signal),
      environment: seat.environment(),
      command: defaults.command,
      model: agent.model ?? defaults.model,
      effort: agent.effort ?? undefined,
      permission: agent.permission,
      maxTurns: 'maxTurns' in defaults ? defaults.maxTurns : undefined,
      roomTools: [...(wiring.roomTools ?? []), ...(knowledge?.tools ?? [])],
      roleText: [
        roleText({ ...agent, ...role }),
        knowledge?.text,
        place.worktreeOf && describeWorkplace(place.folder, folder),
      ]
        .filter(Boolean)
        .join('\n\n'),
      skillsRoot,
      extraArguments: agent.arguments,
      deniedPaths: paths.denied,
      processes,
      log: logAsAgent,
    };
    // The MCP servers alone are worked out for each process, since their tokens expire while a session idles.
    const createTool = async (): Promise<CodingAgent> =>
      createCodingAgent({
        ...options,
        mcpServers: await mcpServersFor(seat, agent, place.folder, context),
      });
    const digests = Object.fromEntries(skills.map((skill) => [skill.name, digestOf([skill])]));
    return new ToolProcess(await createTool(), createTool, processes, digests, seat, agent, place);
  }

  get isReleased(): boolean {
    return this.released !== undefined;
  }

  /** Ends the process, and keeps all that it was started with for `regain`. */
  release(): Promise<void> {
    return (this.released ??= this.tool.close());
  }

  async regain(): Promise<void> {
    if (!this.released) return;
    await this.released;
    this.tool = await this.createTool();
    this.released = undefined;
  }

  /** Other edits wait for the next Start, but a person who lowers a permission means it now. */
  get exceedsPermission(): boolean {
    const { options } = Permission;
    return options.indexOf(this.agent.permission) > options.indexOf(this.seat.agent().permission);
  }

  /** Makes sure that the tool runs, and says what the model remembers. */
  async start({ willPrompt }: { willPrompt: boolean }): Promise<'warm' | 'start' | 'not-resumed'> {
    const { record } = this.seat;
    const earlier = await record.conversation(this.agent.harness);
    const { sessionId } = await this.tool.start(earlier.id);
    const wasRunning = sessionId === this.conversationId;
    this.conversationId = sessionId;
    if (sessionId === earlier.id) return wasRunning ? 'warm' : 'start';
    // A tool stores no conversation before its first prompt, so until then there is none to resume.
    if (willPrompt) await record.saveConversation(this.agent.harness, sessionId);
    if (wasRunning) return 'warm';
    return earlier.existed ? 'not-resumed' : 'start';
  }

  async close(): Promise<void> {
    await this.tool.close();
    await rm(privateFolder(this.seat), { recursive: true, force: true });
  }
}

/** The same at every Start, because a resumed conversation remembers where its skills were. */
export function privateFolder({ services, roomId, agentId }: Seat): string {
  return join(services.paths.sessions, `${roomId.slice(0, 13)}-${agentId.slice(0, 13)}`);
}
