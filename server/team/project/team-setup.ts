/** Gives a project its team file: from the person's agents, or from its Squad. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal, type ProjectTeam } from '../../protocol/index.ts';
import { locateTeamFile, type TeamFileLocation } from '../../roles/team-file/locate.ts';
import { memberKey } from '../../roles/team-file/member-key.ts';
import { findTeamFile, readTeamFile } from '../../roles/team-file/read.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import { keepCopy, writeTeamFile, type NewTeam } from '../../roles/team-file/write.ts';
import { isWithin } from '../../storage/paths.ts';
import { suggestChecks } from '../checks/suggestions.ts';
import { firstTeam } from '../first-team.ts';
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
  if (present && !(await holdsOnlyCommands(present, place.folder)))
    throw existsAlready(present, 'Edit that file, or delete it to start again.');
  const own = team.agents.own();
  const { file, notices } = await draftTeam(place.folder, own.length > 0 ? own : await founders(team, place));
  if (present) return saved(team, place, [...notices, ...(await rewrite(present, file))]);
  const checks = (await suggestChecks(place.folder)).map(({ command }) => command);
  await writeTeamFile(place.folder, { ...file, checks });
  const guessed = `Its checks are a guess from the project's files: ${checks.join(', ')}. Make them your own.`;
  return saved(team, place, checks.length > 0 ? [...notices, guessed] : notices);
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
  if (present && !replace && !(await holdsOnlyCommands(present, project))) {
    const fix = 'To write it anew from the Squad, run `band team import --replace`.';
    if (!(await isImported(found))) throw existsAlready(present, `It differs from the Squad. ${fix}`);
    return saved(team, place, ['The team file has this mapping already, and is left as it is.']);
  }
  if (onlyHere && project !== place.folder) {
    const fix = `Open ${project}, or run \`band team import\`.`;
    throw new Refusal('wrong-folder', `The Squad lies above this window's folder. ${fix}`);
  }
  if (present?.project === project)
    return saved(team, place, [...offer.notices, ...(await rewrite(present, file))]);
  await writeTeamFile(project, file);
  const hidden =
    present &&
    `${join(present.project, present.file)} no longer counts here. Copy its checks, if it has any.`;
  return saved(team, place, hidden ? [...offer.notices, hidden] : offer.notices);
}

/** Such a file is no team yet, and can be given one. */
async function holdsOnlyCommands(present: TeamFileLocation, project: string): Promise<boolean> {
  return (
    present.project === project && (await readTeamFile(present).catch(() => undefined))?.members.length === 0
  );
}

/** Keeps the file's checks and set-up command, and answers with notices. */
async function rewrite(present: TeamFileLocation, file: NewTeam): Promise<string[]> {
  const commands = await readTeamFile(present, 'commands').catch(() => undefined);
  const copy = await keepCopy(present.project, present.file);
  await writeTeamFile(
    present.project,
    { ...file, checks: commands?.checks, setup: commands?.setup },
    present.file,
  );
  return [
    ...(copy ? [`The earlier file is now ${copy}. Take what you need from it, then delete it.`] : []),
    ...(commands ? [] : ['The earlier file could not be read, so the new one has no checks.']),
  ];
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
  const mappingOf = (members: TeamMember[]): string[] =>
    members.map(({ name, role, model, charter }) => JSON.stringify([memberKey(name), role, model, charter]));
  if (!present || present.squad !== file.squad) return false;
  // A member that the person added has no charter in the Squad, and is no difference.
  const names = file.members.map(({ name }) => memberKey(name));
  const imported = present.members.filter(
    ({ name, charter }) => names.includes(memberKey(name)) || charter?.startsWith(`${file.squad}/`),
  );
  return isDeepStrictEqual(new Set(mappingOf(imported)), new Set(mappingOf(file.members)));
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
