/** Puts the permissions that a team file raises to the person, who must confirm them. */
import { createHash } from 'node:crypto';
import { join, relative, sep } from 'node:path';
import { defaultPermission, Permission, type ProjectFileRequest } from '../../protocol/index.ts';
import type { LoadedTeam } from '../../roles/team-file/read.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import type { Confirmations } from '../store/confirmations.ts';

const MEANINGS: Record<Permission, string> = {
  'read-only': 'only read',
  ask: 'edit files and run commands, each with your approval',
  edit: 'edit files in the folder without asking',
  full: 'edit files and run any command without asking',
};

export function lowerOf(first: Permission, second: Permission): Permission {
  return Permission.options.indexOf(first) <= Permission.options.indexOf(second) ? first : second;
}

export function isRaised(member: TeamMember): member is TeamMember & { permission: Permission } {
  const { permission, role } = member;
  return permission !== undefined && lowerOf(permission, defaultPermission(role)) !== permission;
}

/** One question for the whole team. Nothing else in the file, nor its order, counts as a change. */
export function raiseRequest(team: LoadedTeam, folder: string): ProjectFileRequest {
  const raised = team.members.filter(isRaised);
  const content = raised.map(({ name, role, permission }) => `${name} ${role} ${permission}`).sort();
  return {
    kind: 'project-file',
    path: relative(folder, join(team.project, team.file)).replaceAll(sep, '/'),
    effects: raised.map(
      ({ name, role, permission }) =>
        `${name}: ${MEANINGS[permission]} (permission ${permission}, in place of ${defaultPermission(role)})`,
    ),
    digest: createHash('sha256').update(content.join('\n')).digest('hex'),
  };
}

/** The members whose permission waits for a yes in this folder. */
export async function unconfirmedIn(
  folder: string,
  team: LoadedTeam,
  confirmations: Confirmations,
): Promise<TeamMember[]> {
  const { path, digest } = raiseRequest(team, folder);
  return (await confirmations.acceptedIn(folder)).get(path) === digest ? [] : team.members.filter(isRaised);
}
