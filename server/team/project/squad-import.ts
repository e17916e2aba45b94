/** Maps a Squad onto this machine's tools, and onto the team file that would stand for it. */
import { dirname, join } from 'node:path';
import { defaultPermission, type ProjectTeam } from '../../protocol/index.ts';
import { readSquad, type SquadMember } from '../../roles/squad/squad.ts';
import type { NewTeam } from '../../roles/team-file/write.ts';
import { place, type Tools } from './placement.ts';
import { NO_TOOL } from './project-teams.ts';

export interface SquadImport {
  /** The folder that holds the Squad, which is where its team file goes. */
  project: string;
  offer: ProjectTeam;
  file: NewTeam;
}

export async function mapSquad(
  folder: string,
  toolsHere: () => Promise<Tools>,
): Promise<SquadImport | undefined> {
  const squad = await readSquad(folder);
  if (!squad) return undefined;
  const liesHigher = /^\.{0,2}(?:\/|$)/.test(squad.folder);
  if (liesHigher) return dirname(folder) === folder ? undefined : mapSquad(dirname(folder), toolsHere);

  const tools = await toolsHere();
  const working = squad.members.filter(({ skipped }) => !skipped);
  const mapped = await Promise.all(working.map((member) => mapMember(member, tools)));
  const hasTools = mapped.every(({ shown }) => shown.harness);
  return {
    project: folder,
    offer: {
      source: 'squad',
      path: join(folder, squad.folder),
      label: squad.folder,
      members: mapped.map(({ shown }) => shown),
      skipped: squad.members.flatMap(({ name, title, skipped }) =>
        skipped ? { name, title, reason: skipped } : [],
      ),
      notices: [
        ...squad.notices,
        ...mapped.flatMap(({ notices }) => notices),
        ...(hasTools ? [] : [NO_TOOL]),
      ],
    },
    file: { squad: squad.folder, members: mapped.map(({ written }) => written), routing: [] },
  };
}

async function mapMember(
  member: SquadMember,
  tools: Tools,
): Promise<{
  shown: ProjectTeam['members'][number];
  written: NewTeam['members'][number];
  notices: string[];
}> {
  const { name, role, title } = member;
  const { harness, model, notice } = await place({ model: member.model }, tools);
  const isOutside = member.charter?.startsWith('../');
  const charter = isOutside ? undefined : member.charter;
  const permission = defaultPermission(role);
  return {
    shown: {
      name,
      role,
      harness,
      model,
      effort: null,
      permission,
      charter: charter ?? null,
      title,
      changedHere: [],
    },
    written: {
      name,
      role,
      // The Squad's own word and no tool, so that each colleague's machine finds its own match.
      model: member.model?.slice(0, 200),
      charter,
      note: title,
    },
    notices: [
      ...(notice ? [`${name} ${notice}`] : []),
      ...(isOutside ? [`${name}'s charter lies outside this project, and is left out.`] : []),
    ],
  };
}
