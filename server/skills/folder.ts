/** Reads a folder of skills by its rules. Where it holds none, finds the folder that the person may have meant. */
import { lstat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { LINK_REFUSED, listSome } from './disk.ts';
import { MANIFEST } from './manifest.ts';
import type { Problems } from './problems.ts';
import { Budget, isManifest, LIMITS, readSkill, type Skill } from './skill.ts';

const MOST_SUGGESTIONS = 5;
/** Enough for `.claude/skills` and `skills/.curated`. */
const SUGGESTION_DEPTH = 2;
const SUGGESTION_LOOKS = 1000;

/** `folder` is a real path. */
export async function readSkillsFolder(
  folder: string,
  problems: Problems,
): Promise<{ skills: Skill[]; suggestions: string[] }> {
  const budget = new Budget(folder);
  const entries = await budget.list(folder);
  const skills: Skill[] = [];
  for (const entry of entries) {
    if (budget.isExceeded) break;
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) problems.error(path, LINK_REFUSED);
    if (!entry.isDirectory() || !(await problems.attempt(path, () => holdsManifest(path)))) continue;
    const skill = await readSkill(path, budget, problems);
    const namesake = skills.find(({ name }) => name === skill?.name);
    if (namesake) problems.error(path, `It gets the same name as ${namesake.source}. Rename one of them.`);
    else if (skill) skills.push(skill);
  }
  const isOneSkill = entries.some(({ name }) => isManifest(name));
  if (budget.used.skills > 0) {
    if (isOneSkill)
      problems
        .about(folder)
        .warn(`Its own ${MANIFEST} is not loaded. If that is the skill, choose ${dirname(folder)}`);
    // A repository often has a template at its top, and its real skills one level down.
    const inner = join(folder, 'skills');
    const isPassedOver =
      entries.some((entry) => entry.name === 'skills' && entry.isDirectory()) &&
      (await skillsFoldersBelow(inner)).includes(inner);
    if (isPassedOver)
      problems.about(inner).warn('The skills in this subfolder are not loaded. To use them, choose it.');
    return { skills, suggestions: isPassedOver ? [inner] : [] };
  }

  if (isOneSkill) {
    problems.error(
      folder,
      `This is one skill's own folder. Choose the folder that holds it: ${dirname(folder)}`,
    );
    return { skills, suggestions: [dirname(folder)] };
  }
  const suggestions = await skillsFoldersBelow(folder);
  const fix =
    suggestions.length > 0
      ? `Choose ${suggestions.join(' or ')}`
      : `Give each skill a subfolder with a ${MANIFEST} in it.`;
  problems.error(folder, `It holds no skill. ${fix}`);
  return { skills, suggestions };
}

export async function holdsManifest(folder: string): Promise<boolean> {
  if (await lstat(join(folder, MANIFEST)).catch(() => false)) return true;
  return (await listSome(folder, LIMITS.entries)).some(({ name }) => isManifest(name));
}

/** Nearest first. Only a hint, so what cannot be read is passed over. */
async function skillsFoldersBelow(top: string): Promise<string[]> {
  const found = new Set<string>();
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    const entries = await listSome(folder, SUGGESTION_LOOKS).catch(() => []);
    if (entries.some(({ name }) => isManifest(name))) found.add(dirname(folder));
    else if (depth <= SUGGESTION_DEPTH) {
      const below = entries.filter(
        (entry) => entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name),
      );
      for (const { name } of below.slice(0, SUGGESTION_LOOKS - queue.length))
        queue.push({ folder: join(folder, name), depth: depth + 1 });
    }
  }
  return [...found].slice(0, MOST_SUGGESTIONS);
}
