/** What a Start takes from the folder's team file. */
import { join, relative } from 'node:path';
import { defaultPermission, Refusal, type Agent, type Permission } from '../../protocol/index.ts';
import { exists, staysInside } from '../../roles/team-file/locate.ts';
import { isWithin } from '../../storage/paths.ts';
import { memberKey } from '../../roles/team-file/member-key.ts';
import { findTeamFile, type LoadedTeam } from '../../roles/team-file/read.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import type { Seat } from '../services.ts';
import type { StartContext } from '../session/mcp-servers.ts';
import { definitionOf } from './choices.ts';
import { MemberRecords } from './member-records.ts';
import { isRaised, lowerOf, raiseRequest } from './raised-permissions.ts';

/**
 * Reads the team file again, and gives the agent as far as the person has confirmed it.
 * `team.project` may lie above the room's folder.
 */
export async function agentAtStart(
  seat: Seat,
  context: StartContext,
): Promise<{ agent: Agent; team?: LoadedTeam }> {
  const { folder } = seat.work;
  const team = await findTeamFile(folder).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    context.warn(`Going on without the team file. ${error.message}`);
    return undefined;
  });
  const agent = seat.agent();
  const { project } = agent;
  if (project === null) return { agent, team };
  if (!isWithin(project, folder))
    throw new Error("It belongs to another project's team. Remove it from this room.");

  const key = memberKey(agent.name);
  const member =
    team?.project === project ? team.members.find(({ name }) => memberKey(name) === key) : undefined;
  const chosen = (await new MemberRecords(seat.services.database, project).all()).get(key)?.choices
    .permission;
  if (!team || !member) return { agent: await asLastKnown(agent, project, chosen, context), team };
  const permission = lowerOf(agent.permission, chosen ?? (await confirmed(member, team, folder, context)));
  return { agent: { ...agent, ...definitionOf(member, project), permission }, team };
}

async function confirmed(
  member: TeamMember,
  team: LoadedTeam,
  folder: string,
  { ask, warn }: StartContext,
): Promise<Permission> {
  const usual = defaultPermission(member.role);
  if (!isRaised(member)) return member.permission ?? usual;
  const ending = await ask(raiseRequest(team, folder));
  if (ending.type === 'withdrawn') return usual;
  if (ending.answer.decision === 'allow') return member.permission;
  const fix = ending.by === 'policy' ? ' Confirm it once with --approve ask, or use --approve all.' : '';
  warn(
    `Its permission stays ${usual}: ${member.permission}, which ${team.file} asks for, is not confirmed.${fix}`,
  );
  return usual;
}

/** A member that has left the file, as on another branch, carries on in its rooms with nothing that needs a yes. */
async function asLastKnown(
  agent: Agent,
  project: string,
  chosen: Permission | undefined,
  { warn }: StartContext,
): Promise<Agent> {
  const permission = chosen ?? lowerOf(agent.permission, defaultPermission(agent.role));
  const source = agent.promptFile ?? agent.skillsFolder;
  const path = source && relative(project, source);
  const isGone = path && !((await exists(join(project, path))) && (await staysInside(project, path)));
  const without = isGone ? `, and without ${path}, which is gone` : '';
  warn(`It is not in the team file now, so it runs as it last did, with permission ${permission}${without}.`);
  return { ...agent, permission, ...(isGone && { promptFile: null, skillsFolder: null }) };
}
