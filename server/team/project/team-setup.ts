/** Gives a project its team file: from the person's agents, or from its Squad. */
import { join } from 'node:path';
import { Refusal, type ProjectTeam } from '../../protocol/index.ts';
import { isWithin, locateTeamFile, type TeamFileLocation } from '../../roles/team-file/locate.ts';
import { memberKey } from '../../roles/team-file/member-key.ts';
import { findTeamFile } from '../../roles/team-file/read.ts';
import { writeTeamFile } from '../../roles/team-file/write.ts';
import { firstTeam } from '../coding-tools.ts';
import type { Team } from '../team.ts';
import { draftTeam, type Founder } from './first-file.ts';
import type { Place } from './project-teams.ts';
import { mapSquad, type SquadImport } from './squad-import.ts';

export function findSquad(
  { projects }: Team,
  { folder, environment }: Place,
): Promise<SquadImport | undefined> {
  return mapSquad(folder, () => projects.survey.toolsIn(environment));
}

export async function initTeamFile(team: Team, place: Place): Promise<ProjectTeam> {
  const present = await locateTeamFile(place.folder);
  if (present) throw existsAlready(present, 'Edit that file, or delete it to start again.');
  const own = team.agents.own();
  const { file, notices } = await draftTeam(place.folder, own.length > 0 ? own : await founders(team, place));
  await writeTeamFile(place.folder, file);
  return saved(team, place, notices);
}

/** A Squad can lie above the folder. With `onlyHere`, nothing is written up there. */
export async function importSquad(
  team: Team,
  place: Place,
  { onlyHere, replace }: { onlyHere: boolean; replace: boolean },
): Promise<ProjectTeam> {
  const found = await findSquad(team, place);
  if (!found) {
    const fix = 'To start a team without one, run `band team init`.';
    throw new Refusal('not-found', `This project has no .squad or .ai-team folder. ${fix}`);
  }
  const { project, file, offer } = found;
  const present = await locateTeamFile(place.folder);
  if (present && !isWithin(present.project, project))
    throw existsAlready(present, 'It would hide the Squad. Delete it first.');
  if (present && !replace) {
    const fix = 'To write it anew from the Squad, run `band team import --replace`.';
    if (!(await isImported(found))) throw existsAlready(present, fix);
    return saved(team, place, [`This Squad was imported before, and the file is left as it is. ${fix}`]);
  }
  if (onlyHere && project !== place.folder) {
    const fix = `Open ${project}, or run \`band team import\`.`;
    throw new Refusal('wrong-folder', `The Squad lies above this window's folder. ${fix}`);
  }
  await writeTeamFile(project, file, present?.project === project ? present.file : undefined);
  return saved(team, place, offer.notices);
}

async function founders({ services }: Team, { environment }: Place): Promise<Founder[]> {
  try {
    return await firstTeam(services, environment);
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== 'tool-unavailable') throw error;
    return [
      { name: 'Architect', role: 'architect' },
      { name: 'Engineer', role: 'engineer' },
    ];
  }
}

async function isImported({ project, file }: SquadImport): Promise<boolean> {
  const present = await findTeamFile(project).catch(() => undefined);
  const names = present?.members.map(({ name }) => memberKey(name)) ?? [];
  return present?.squad === file.squad && file.members.every(({ name }) => names.includes(memberKey(name)));
}

function existsAlready({ project, file }: TeamFileLocation, fix: string): Refusal {
  return new Refusal('invalid-input', `${join(project, file)} exists already. ${fix}`);
}

async function saved({ projects }: Team, place: Place, notices: string[]): Promise<ProjectTeam> {
  await projects.sync(place);
  const described = await projects.describe(place);
  if (!described)
    throw new Refusal('not-found', 'The team file is not found from this folder. Go to its project.');
  return { ...described, notices: [...new Set([...notices, ...described.notices])] };
}
