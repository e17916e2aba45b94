/** Reads an agent's role and its team's skills at a Start. Paths and contents go to the log, never to the room. */
import { basename, dirname, join, relative, sep } from 'node:path';
import {
  describeRoleProblem,
  errorsAmong,
  linkedSourceOf,
  linkedSourceTitles,
  oneLine,
  Role,
  type Agent,
  type LinkedSource,
  type RoleProblem,
} from '../../protocol/index.ts';
import { CUSTOM_SKILL, customSkill, packagedSkillNames } from '../../roles/private-skills.ts';
import type { RoleTextOptions } from '../../roles/role-text.ts';
import { ProjectTree } from '../../roles/squad/project-tree.ts';
import { TEAM_FILE } from '../../roles/team-file/shape.ts';
import { digestOf, powersOf } from '../../skills/powers.ts';
import type { Skill } from '../../skills/skill.ts';
import type { Reading } from '../../skills/source.ts';
import type { StartContext } from './mcp-servers.ts';

export interface RoleContext extends StartContext {
  /** The room's. */
  folder: string;
  /** The folder that holds the team file, at or above the room's. */
  project: string;
  log: (line: string) => void;
}

export interface RoleAtStart extends Required<Pick<RoleTextOptions, 'prompt' | 'ownSkills' | 'teamSkills'>> {
  /** All that the private copy holds beside packaged skills. */
  skills: Skill[];
}

const BANDS_OWN = [...Role.options.flatMap(packagedSkillNames), CUSTOM_SKILL];

/** Throws when the agent's own source does not pass. A skill of the team that does not is only left out. */
export async function roleAtStart(
  agent: Agent,
  teamFolders: string[],
  context: RoleContext,
): Promise<RoleAtStart> {
  const source = linkedSourceOf(agent);
  const reading = source && (await readOwnSource(agent, source, context));
  const prompt = reading?.text ?? agent.prompt;
  const generated = agent.role === 'custom' && prompt ? [customSkill(prompt, reading?.realPath)] : [];
  let own = [...generated, ...(reading?.skills ?? [])];
  if (agent.project) {
    const written = `${join(agent.project, TEAM_FILE)} (instructions of ${agent.name})`;
    own = await confirmed(own, reading?.realPath ?? written, context);
  }

  const taken = new Set([...BANDS_OWN, ...own.map(({ name }) => name)]);
  const shared: Skill[] = [];
  for (const skill of await teamSkills(teamFolders, context)) {
    if (taken.has(skill.name)) context.log(`${skill.source} is left out: another skill has its name.`);
    else shared.push(skill);
    taken.add(skill.name);
  }
  return {
    prompt,
    ownSkills: source?.kind === 'folder' ? own.map(({ name }) => name) : [],
    teamSkills: shared.map(({ name }) => name),
    skills: [...own, ...shared],
  };
}

async function readOwnSource(agent: Agent, source: LinkedSource, context: RoleContext): Promise<Reading> {
  const { LONG_ROLE_CHARACTERS, readSource } = await import('../../skills/source.ts');
  const reading = await readSource(source, { project: agent.project });
  logProblems(reading.problems, context);
  // A tool may fail on it without saying why, as Copilot does.
  if ((reading.text?.length ?? 0) > LONG_ROLE_CHARACTERS)
    context.warn('Its Markdown file is so long that it may not fit the model. If requests fail, shorten it.');
  if (errorsAmong(reading.problems).length === 0) return reading;
  // This also reaches the hub, as the reason on a receipt.
  throw new Error(
    `Its ${linkedSourceTitles[source.kind]} does not pass Band's check. For the path and the reason, ` +
      `see the Band Output channel or run "band skills check --agent ${agent.name}".`,
  );
}

async function teamSkills(folders: string[], context: RoleContext): Promise<Skill[]> {
  if (folders.length === 0) return [];
  const { readSingleSkills } = await import('../../skills/single-skills.ts');
  // A Squad may keep its state higher up in the project's repository.
  const { root } = await ProjectTree.open(context.project);
  const { skills, failed, problems } = await readSingleSkills(folders, root);
  logProblems(problems, context);
  if (failed.length > 0) {
    const names = oneLine(failed.map((folder) => basename(folder)).join(', '), 300);
    context.warn(`Going on without these skills of the team: ${names}. The Band Output channel says why.`);
  }
  const allowed: Skill[] = [];
  for (const parent of new Set(skills.map(({ source }) => dirname(source)))) {
    const neighbours = skills.filter(({ source }) => dirname(source) === parent);
    allowed.push(...(await confirmed(neighbours, parent, context)));
  }
  return allowed;
}

/** Of a repository's skills, those that only instruct, and with the person's yes the others too. */
async function confirmed(
  skills: Skill[],
  source: string,
  { folder, ask, warn }: RoleContext,
): Promise<Skill[]> {
  const powerful = skills.filter((skill) => powersOf(skill).length > 0);
  if (powerful.length === 0) return skills;
  const ending = await ask({
    kind: 'project-file',
    path: relative(folder, source).replaceAll(sep, '/') || '.',
    effects: powerful.flatMap((skill) => powersOf(skill).map((power) => `Skill ${skill.name}: ${power}`)),
    digest: digestOf(powerful),
  });
  if (ending.type === 'answered' && ending.answer.decision === 'allow') return skills;
  if (ending.type === 'answered' && ending.by === 'policy') {
    warn(
      `Going on without the skills that can run commands (${powerful.map(({ name }) => name).join(', ')}), ` +
        'since nobody is there to confirm them. Confirm them once with --approve ask, or use --approve all.',
    );
  }
  return skills.filter((skill) => !powerful.includes(skill));
}

function logProblems(problems: RoleProblem[], { log }: RoleContext): void {
  for (const problem of problems) log(describeRoleProblem(problem));
}
