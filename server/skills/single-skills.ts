/** Reads skills that a project names one by one, so that one which fails costs only itself. */
import type { RoleProblem } from '../protocol/role-source.ts';
import { locate } from './disk.ts';
import { Problems } from './problems.ts';
import { Budget, readSkill, type Skill } from './skill.ts';

/** Those that load stay, together, within the limits of one skills folder. */
export async function readSingleSkills(
  folders: string[],
  project: string,
): Promise<{ skills: Skill[]; failed: string[]; problems: RoleProblem[] }> {
  const problems = new Problems();
  const skills: Skill[] = [];
  const failed: string[] = [];
  let used: Budget['used'] | undefined;
  for (const folder of folders) {
    const budget = new Budget(folder, used && { ...used });
    const skill = await problems.attempt(folder, async () =>
      readSkill(await locate(folder, project), budget, problems),
    );
    if (skill) {
      skills.push(skill);
      ({ used } = budget);
    } else failed.push(folder);
  }
  return { skills, failed, problems: problems.list };
}
