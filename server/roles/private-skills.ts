/** Gives each Start its own copy of its skills, so that an update or another agent cannot change them under it. */
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { errorMessage } from '../protocol/refusal.ts';
import type { Role } from '../protocol/vocabulary.ts';

export interface CopySkillsOptions {
  /** The `skills` folder that ships with Band. */
  packaged: string;
  destination: string;
  role: Role;
  prompt?: string | null;
}

const CUSTOM_SKILL = 'band-custom';
const CUSTOM_FRONTMATTER = `---
name: ${CUSTOM_SKILL}
description: Your role in this Band room, as the person wrote it.
---`;

export function skillNames(role: Role, prompt?: string | null): string[] {
  return role === 'custom' && !prompt?.trim() ? ['band-room'] : ['band-room', `band-${role}`];
}

/** Returns `<destination>/band`, replacing an earlier copy. Claude Code shows that name before each skill's. */
export async function copySkills({
  packaged,
  destination,
  role,
  prompt,
}: CopySkillsOptions): Promise<string> {
  const root = path.join(destination, 'band');
  await rm(root, { recursive: true, force: true });
  for (const name of skillNames(role, prompt)) {
    const folder = path.join(root, 'skills', name);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if (name === CUSTOM_SKILL) {
      await writeFile(path.join(folder, 'SKILL.md'), `${CUSTOM_FRONTMATTER}\n\n${prompt}\n`);
    } else {
      await copyPackaged(path.join(packaged, name), folder);
    }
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
