/** Gives each Start its own copy of its skills, so that an update or another agent cannot change them under it. */
import { cp, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { errorMessage } from '../protocol/refusal.ts';
import type { Role } from '../protocol/vocabulary.ts';
import type { Skill } from '../skills/skill.ts';

export interface CopySkillsOptions {
  /** The `skills` folder that ships with Band. */
  packaged: string;
  destination: string;
  role: Role;
  /** Already read and checked. One with a packaged skill's name replaces it whole. */
  skills?: Skill[];
}

export const CUSTOM_SKILL = 'band-custom';

export function packagedSkillNames(role: Role): string[] {
  return role === 'custom' ? ['band-room'] : ['band-room', `band-${role}`];
}

/** The text goes below a frontmatter of Band's, so it can never set a field. */
export function customSkill(prompt: string, source = ''): Skill {
  const fields = { name: CUSTOM_SKILL, description: 'Your role in this Band room, as the person wrote it.' };
  const text = `---\nname: ${fields.name}\ndescription: ${fields.description}\n---\n\n${prompt}\n`;
  return { ...fields, fields, text, source, files: new Map() };
}

/** Returns `<destination>/band`, replacing an earlier copy. Claude Code shows that name before each skill's. */
export async function copySkills({
  packaged,
  destination,
  role,
  skills = [],
}: CopySkillsOptions): Promise<string> {
  const root = path.join(destination, 'band');
  await rm(root, { recursive: true, force: true });
  for (const name of new Set([...packagedSkillNames(role), ...skills.map((skill) => skill.name)])) {
    const folder = path.join(root, 'skills', name);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const skill = skills.find((one) => one.name === name);
    if (skill) await (await import('../skills/skill.ts')).writeSkill(skill, folder);
    else await copyPackaged(path.join(packaged, name), folder);
  }
  return root;
}

async function copyPackaged(from: string, to: string): Promise<void> {
  try {
    await cp(from, to, { recursive: true, dereference: true });
  } catch (cause) {
    const fix = 'If it is missing, install Band again.';
    throw new Error(`Cannot copy the skill ${from}: ${errorMessage(cause)}. ${fix}`, { cause });
  }
}
