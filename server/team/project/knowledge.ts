/** What a session learns from its project at a Start: routing, the team's memory, and a Squad's state and skills. */
import path from 'node:path';
import type { RoomTool } from '../../harness/coding-agent.ts';
import { oneLine, Refusal, type Agent } from '../../protocol/index.ts';
import { describeMemory, type Notes } from '../../roles/memory/extract.ts';
import { DECISIONS_FILE, learningsFile, readNotes } from '../../roles/memory/memory.ts';
import { isFolder, orNotice, ProjectTree, UnusableFile } from '../../roles/squad/project-tree.ts';
import { nameKey } from '../../roles/squad/roster.ts';
import { readRouting } from '../../roles/squad/routing.ts';
import type { SquadFolder } from '../../roles/squad/settings.ts';
import { findSkills, loadsItself } from '../../roles/squad/skills.ts';
import { readMembers, type SquadMember } from '../../roles/squad/squad.ts';
import { readDecisions, readHistory } from '../../roles/squad/state.ts';
import type { LoadedTeam } from '../../roles/team-file/read.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import type { Seat } from '../services.ts';
import type { StartContext } from '../session/mcp-servers.ts';
import { memoryTools, pathFrom } from '../tools/memory-tools.ts';
import { describeRouting } from './routing.ts';

export interface TeamKnowledge {
  /** Follows the role text. */
  text: string;
  /** Absolute paths, inside the project's repository, of single skills that the whole team has. */
  skills: string[];
  tools: RoomTool[];
}

export interface Reader {
  agent: Pick<Agent, 'name' | 'harness'>;
  isLead: boolean;
  /** The room's folder, at or below the project's. */
  folder: string;
  warn: StartContext['warn'];
}

const MAX_NOTICES = 5;

/** What a session is given at its Start in a folder that has a team file. */
export async function teamKnowledge(
  seat: Seat,
  agent: Agent,
  team: LoadedTeam,
  { warn }: StartContext,
): Promise<TeamKnowledge> {
  const { leadId } = await seat.hub.getRoom(seat.roomId);
  return knowledgeFor({ agent, isLead: leadId === seat.agentId, folder: seat.work.folder, warn }, team);
}

/** A file that cannot be used is a notice, and the agent starts without it. */
export async function knowledgeFor(reader: Reader, team: LoadedTeam): Promise<TeamKnowledge> {
  const { agent, folder } = reader;
  const notices = new Set<string>();
  const notify = (notice: string): void => void notices.add(oneLine(notice, 400));
  const tree = await ProjectTree.open(team.project);
  const squad = await openSquad(tree, team.squad, notify);

  const decisions = [
    ...(squad ? await readDecisions(squad) : []),
    await readNotes(tree, DECISIONS_FILE, notify),
  ];
  const member = team.members.find(({ name }) => name.toLowerCase() === agent.name.toLowerCase());
  const charter = member?.charter && path.resolve(tree.folder, member.charter);
  const learnings = [
    ...(squad && member ? await readHistory(squad, [member.name], charter) : []),
    await readNotes(tree, learningsFile(agent.name), notify),
  ];
  const routing = reader.isLead ? await routingFor(folder, team, squad) : '';
  const skills = [];
  for (const skill of squad ? await findSkills(squad) : []) {
    if (!(await loadsItself(agent.harness, skill, folder, tree))) skills.push(skill);
  }

  for (const notice of [...notices].slice(0, MAX_NOTICES)) reader.warn(notice);
  if (notices.size > MAX_NOTICES)
    reader.warn(`${notices.size - MAX_NOTICES} more of the team's files are left out.`);
  const memory = describeMemory(together(decisions, folder), together(learnings, folder));
  return {
    text: [routing, memory].filter(Boolean).join('\n\n'),
    skills,
    tools: memoryTools({ tree, squad, author: agent.name, folder }),
  };
}

function openSquad(
  tree: ProjectTree,
  written: string | undefined,
  notify: SquadFolder['notify'],
): Promise<SquadFolder | undefined> {
  const open = async (): Promise<SquadFolder | undefined> => {
    if (written === undefined) return undefined;
    const found = await tree.find(tree.folder, written);
    if (found === undefined || found === tree.root || !(await isFolder(found)))
      throw new UnusableFile('is not a folder in the project');
    return { tree, path: found, notify };
  };
  return orNotice(open(), 'The Squad that the team file names', notify);
}

async function routingFor(folder: string, team: LoadedTeam, squad: SquadFolder | undefined): Promise<string> {
  const { hints = [], rules = [], paths = [] } = squad ? await readRouting(squad) : {};
  const roster = squad ? await rosterOrNone(squad) : [];
  return describeRouting({
    members: team.members.map((member) => ({ ...member, squadName: squadNameOf(member, roster) })),
    hints: [...team.routing, ...hints],
    rules,
    paths: [path.join(team.project, team.file), ...paths].map((file) => pathFrom(folder, file)),
  });
}

/** The team file says who is on the team by now, so a roster that has broken since costs only the Squad's names. */
async function rosterOrNone(squad: SquadFolder): Promise<SquadMember[]> {
  try {
    return await readMembers({ ...squad, notify: () => undefined });
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** A member that was renamed in the team file is still known by its charter. */
function squadNameOf({ name, charter }: TeamMember, roster: SquadMember[]): string | undefined {
  const match =
    roster.find((member) => nameKey(member.name) === nameKey(name)) ??
    roster.find((member) => charter !== undefined && member.charter === path.posix.normalize(charter));
  return match?.squadName ?? match?.name;
}

function together(notes: Notes[], folder: string): Notes {
  return {
    entries: notes.flatMap(({ entries }) => entries),
    paths: notes.flatMap(({ paths }) => paths.map((file) => pathFrom(folder, file))),
  };
}
