/** Finds the skills that a Squad's members share. */
import path from 'node:path';
import type { Harness } from '../../protocol/vocabulary.ts';
import { LIMITS } from '../../skills/skill.ts';
import { orNotice, type ProjectTree } from './project-tree.ts';
import type { SquadFolder } from './settings.ts';

/** Beside the Squad's folder, in the order that Squad looks after its own. */
const SHARED_FOLDERS = ['.github/skills', '.copilot/skills', '.claude/skills', '.agents/skills'];
const TOOL_FOLDERS: Partial<Record<Harness, string>> = { 'claude-code': '.claude', codex: '.agents' };
const MAX_SKILLS = LIMITS.skills;

/** Absolute paths of single skills, one level deep. Of two with one name, the first counts. */
export async function findSkills({ tree, path: squad, notify }: SquadFolder): Promise<string[]> {
  const base = path.dirname(squad);
  const skills = new Map<string, string>();
  for (const parent of [`${path.basename(squad)}/skills`, ...SHARED_FOLDERS]) {
    for (const folder of (await orNotice(tree.list(base, parent), parent, notify)) ?? []) {
      const name = path.basename(folder).toLowerCase();
      if (skills.has(name) || name.startsWith('.')) continue;
      const label = `The skill ${tree.relative(folder)}`;
      if (!(await orNotice(tree.find(folder, 'SKILL.md'), label, notify))) continue;
      if (skills.size === MAX_SKILLS) {
        notify(`The Squad has over ${MAX_SKILLS} skills. ${label} and those after it are left out.`);
        return [...skills.values()];
      }
      skills.set(name, folder);
    }
  }
  return [...skills.values()];
}

/**
 * Whether the tool, started in `folder`, lists this skill by itself and would list Band's copy a second time. The other
 * three tools keep one skill of each name, and skip some that lack frontmatter, so they always get the copy.
 */
export async function loadsItself(
  harness: Harness,
  skill: string,
  folder: string,
  tree: ProjectTree,
): Promise<boolean> {
  const own = TOOL_FOLDERS[harness];
  if (own === undefined || path.dirname(skill) !== path.join(folder, own, 'skills')) return false;
  const file = await tree.read(skill, 'SKILL.md').catch(() => undefined);
  if (!file || path.basename(file.path) !== 'SKILL.md') return false;
  if (file.encoding.name !== 'utf-8' || file.encoding.byteOrderMark) return false;
  return harness === 'claude-code' || hasSoundFrontmatter(file.text);
}

async function hasSoundFrontmatter(text: string): Promise<boolean> {
  // In the bundle, a CommonJS module has only its default export.
  const { default: yaml } = await import('yaml');
  const fields = yaml.parseDocument(/^---\n([^]{0,4000}?)\n---\n/.exec(text)?.[1] ?? '');
  const fits = (value: unknown, most: number): boolean =>
    typeof value === 'string' && value !== '' && value.length <= most;
  return fields.errors.length === 0 && fits(fields.get('name'), 64) && fits(fields.get('description'), 1024);
}
