/** Drafts a project's first team file from the person's agents, with nothing in it that is only theirs. */
import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { defaultPermission, type Agent, type Role } from '../../protocol/index.ts';
import { isWithin } from '../../storage/paths.ts';
import type { NewTeam } from '../../roles/team-file/write.ts';

export type Founder = Pick<Agent, 'name' | 'role'> & Partial<Agent>;

const USUAL_WORK: [Role, string, string][] = [
  ['architect', 'Design and review', 'planning a feature, reviewing a change'],
  ['engineer', 'Code and tests', 'fixing a bug, adding a test'],
  ['consultant', 'Research and second opinions', 'comparing two libraries'],
];

export async function draftTeam(
  project: string,
  agents: Founder[],
): Promise<{ file: NewTeam; notices: string[] }> {
  const notices: string[] = [];
  const members: NewTeam['members'] = [];
  for (const agent of agents) {
    const { name, role, harness, permission, promptFile, skillsFolder } = agent;
    const source = promptFile ?? skillsFolder;
    const path = source ? await pathIn(project, source) : undefined;
    if (source && !path) {
      const key = promptFile ? 'charter' : 'skills';
      notices.push(`${name}'s role lies outside the project. Copy it in, and name it under "${key}".`);
    }
    if (agent.arguments?.length) {
      notices.push(
        `${name}'s additional arguments were left out. Set them for this machine by editing ${name}.`,
      );
    }
    members.push({
      name,
      role,
      harness,
      model: agent.model ?? undefined,
      effort: agent.effort ?? undefined,
      permission: permission === defaultPermission(role) ? undefined : permission,
      instructions: agent.prompt ?? undefined,
      ...(promptFile ? { charter: path } : { skills: path }),
    });
  }
  const routing = USUAL_WORK.flatMap(([role, work, examples]) => {
    const to = members.filter((member) => member.role === role).map(({ name }) => name);
    return to.length > 0 ? { work, to, examples } : [];
  });
  return { file: { members, routing }, notices };
}

async function pathIn(project: string, source: string): Promise<string | undefined> {
  const real = await realpath(source).catch(() => undefined);
  return real && isWithin(project, real) ? relative(project, real).replaceAll(sep, '/') || '.' : undefined;
}
