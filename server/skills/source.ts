/** Reads a linked role source. The check on picking, on saving and at Start is this one function. */
import { type LinkedSource, type RoleProblem, type RoleSourceReport } from '../protocol/role-source.ts';
import { count } from '../protocol/wording.ts';
import { admitMarkdown, locate, readOnce } from './disk.ts';
import { readSkillsFolder } from './folder.ts';
import { Flaw, Problems } from './problems.ts';
import type { Skill } from './skill.ts';
import { decodeMarkdown } from './text.ts';

export interface Reading {
  /** Where the source really lies. */
  realPath: string;
  /** Of a Markdown file. */
  text?: string;
  /** Those that pass. */
  skills: Skill[];
  problems: RoleProblem[];
  suggestions: string[];
}

export interface ReadOptions {
  /** Makes an error of each broken rule that would be mended. */
  strict?: boolean;
  /** The folder that the source must lie in. */
  project?: string | null;
}

/** The most that can be typed as a prompt. */
export const LONG_ROLE_CHARACTERS = 100_000;

export async function readSource({ kind, path }: LinkedSource, options: ReadOptions = {}): Promise<Reading> {
  const problems = new Problems(options.strict);
  const reading: Reading = { realPath: path, skills: [], problems: problems.list, suggestions: [] };
  await problems.attempt(path, async () => {
    reading.realPath = await locate(path, options.project);
    if (kind === 'file') reading.text = await readRoleFile(path, reading.realPath, problems);
    else Object.assign(reading, await readSkillsFolder(reading.realPath, problems));
  });
  return reading;
}

/** Holds nothing of a file's text. */
export function reportOn(path: string, { skills, problems, suggestions }: Reading): RoleSourceReport {
  return {
    path,
    skills: skills.map(({ name, description }) => ({ name, description })),
    problems,
    suggestions,
  };
}

async function readRoleFile(path: string, realPath: string, problems: Problems): Promise<string> {
  // By its real name, or a link called charter.md could hand a model the project's .env.
  if (!/\.(?:md|markdown)$/i.test(realPath))
    throw new Flaw('It is not a Markdown file. Choose a file that ends in .md.');
  const remarks = problems.about(path);
  const text = decodeMarkdown((await readOnce(realPath, admitMarkdown)).content, remarks).trim();
  if (text === '') throw new Flaw('It is empty. Write what the agent should do.', { line: 1 });
  if (text.length > LONG_ROLE_CHARACTERS) {
    remarks.warn(
      `Its ${count(text.length)} characters go into every request, and may not fit the model. A skills folder loads on demand.`,
    );
  }
  return text;
}
