/** Copies a skill that ships with Band into the person's own folder, to start a role from. */
import { mkdir, realpath, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errorMessage, Refusal } from '../protocol/refusal.ts';
import { describeRoleProblem, errorsAmong } from '../protocol/role-source.ts';
import { isWithin } from '../storage/paths.ts';
import { holdsManifest } from './folder.ts';
import { isSkillName, NAME_RULE } from './manifest.ts';
import { writeSkill, type Skill } from './skill.ts';
import { readSource } from './source.ts';

export interface CopyOptions {
  packaged: string;
  name: string;
  /** Absolute. It is made if need be. */
  folder: string;
  newName?: string;
}

export async function packagedSkills(packaged: string): Promise<Skill[]> {
  const { skills, problems } = await readSource({ kind: 'folder', path: packaged });
  const [error] = errorsAmong(problems);
  if (error)
    throw new Error(`Band's own skills are damaged. Install Band again. ${describeRoleProblem(error)}`);
  return skills;
}

/** Returns the new skill's folder. Never overwrites. */
export async function copyPackagedSkill({
  packaged,
  name,
  folder,
  newName = name,
}: CopyOptions): Promise<string> {
  const skills = await packagedSkills(packaged);
  const skill = skills.find((one) => one.name === name);
  if (!skill) {
    const names = skills.map((one) => one.name).join(', ');
    throw new Refusal('unknown-name', `Band has no skill "${name}". It has ${names}.`);
  }
  if (!isSkillName(newName))
    throw new Refusal('invalid-input', `For the name "${newName}", use ${NAME_RULE}.`);
  const target = join(folder, newName);
  const refuse = (error: NodeJS.ErrnoException): never => {
    if (error.code === 'EEXIST' && error.path === target)
      throw new Refusal(
        'name-taken',
        `${target} already exists, and was left as it is. Choose another name.`,
      );
    throw new Refusal(
      'invalid-input',
      `Cannot make ${target}: ${errorMessage(error)}. Choose another folder.`,
    );
  };
  await mkdir(folder, { recursive: true }).catch(refuse);
  if (isWithin(await realpath(packaged), await realpath(folder)))
    throw new Refusal('invalid-input', 'An update replaces that folder. Choose a folder of your own.');
  if (await holdsManifest(folder))
    throw new Refusal('invalid-input', `${folder} is a skill itself. Copy into ${dirname(folder)} instead.`);
  await mkdir(target).catch(refuse);
  try {
    await writeSkill({ ...skill, text: skill.text.replace(/^name: .*/m, `name: "${newName}"`) }, target);
  } catch (error) {
    await rm(target, { recursive: true, force: true });
    throw error;
  }
  return target;
}
