/** Checks the text of a `SKILL.md`, and gives the text for the private copy. */
import { normalized } from '../protocol/normalized.ts';
import { count, oneLine } from '../protocol/wording.ts';
import { readFrontmatter, writeFrontmatter, type Frontmatter } from './frontmatter.ts';
import { Flaw, type Remarks } from './problems.ts';

export interface Manifest {
  name: string;
  description: string;
  /** The whole frontmatter. */
  fields: Record<string, unknown>;
  text: string;
}

export const MANIFEST = 'SKILL.md';
export const NAME_RULE = 'up to 64 lowercase letters, digits and single hyphens';
const DESCRIPTION_CHARACTERS = 1024;
const DERIVED_CHARACTERS = 300;

export function isSkillName(name: string): boolean {
  return name.length <= 64 && /^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name);
}

export function readManifest(source: string, folderName: string, remarks: Remarks): Manifest {
  if (/^\s+---[ \t]*\n/.test(source))
    remarks.mend('Blank space comes before the frontmatter.', 'Band drops it.', 1);
  const { frontmatter, body, bodyLine } = divide(unwrapped(source, remarks), remarks);
  if (body.trim() === '')
    throw new Flaw('The skill has no instructions. Write them below the frontmatter.', { line: bodyLine });
  if (!frontmatter)
    remarks.mend('It has no YAML frontmatter.', 'Band goes by the folder and the first paragraph.', 1);
  const name = nameOf(frontmatter, folderName, remarks);
  const description = descriptionOf(frontmatter, remarks) ?? firstParagraph(body) ?? name;
  const header = writeFrontmatter(name, description, frontmatter ?? { fields: {}, entries: [] });
  const fields = { ...frontmatter?.fields, name, description };
  return { name, description, fields, text: header + (frontmatter ? body : `\n${body}`) };
}

/** Finds frontmatter behind a licence comment, or in a code fence around the whole file. Line numbers stay. */
function unwrapped(source: string, remarks: Remarks): string {
  const [start, fence] = /^\s*(?:<!--[^]*?-->|(`{3,})\w*)[ \t]*\n\s*(?=---[ \t]*\n)/.exec(source) ?? [];
  if (start === undefined) return source;
  const rest = source.slice(start.length);
  const blank = start.replace(/[^\n]/g, '');
  if (fence === undefined) {
    remarks.mend('A comment comes before the frontmatter.', 'Band moves it to the end.', 1);
    return `${blank}${rest.trimEnd()}\n\n${start.trim()}\n`;
  }
  remarks.mend('The whole file is inside a code fence.', 'Band takes it out.', 1);
  const inner = rest.trimEnd();
  return blank + (inner.endsWith(`\n${fence}`) ? inner.slice(0, -fence.length) : rest);
}

function divide(
  source: string,
  remarks: Remarks,
): { frontmatter?: Frontmatter; body: string; bodyLine: number } {
  const lines = source.split('\n');
  const opening = lines.findIndex((line) => line.trim() !== '');
  if (lines[opening]?.trim() !== '---') return { body: source, bodyLine: 1 };
  const closing = lines.findIndex((line, index) => index > opening && /^(?:---|\.\.\.)\s*$/.test(line));
  if (closing < 0)
    throw new Flaw('The frontmatter is never closed. End it with a line of "---".', { line: opening + 1 });
  return {
    frontmatter: readFrontmatter(lines.slice(opening + 1, closing), opening + 2, remarks),
    body: lines.slice(closing + 1).join('\n'),
    bodyLine: closing + 1,
  };
}

/** The folder decides, since it is what the person sees, and what replaces a packaged skill. */
function nameOf(frontmatter: Frontmatter | undefined, folderName: string, remarks: Remarks): string {
  const declared = textOf(frontmatter, 'name');
  const line = lineOf(frontmatter, 'name');
  const name = [folderName, declared].map(asSkillName).find(isSkillName);
  if (name === undefined) throw new Flaw(`Rename the skill's folder: use ${NAME_RULE}.`, { line });
  const remedy = `Band calls the skill "${name}".`;
  if (name !== folderName) remarks.mend(`The name of the skill's folder must be ${NAME_RULE}.`, remedy, line);
  else if (declared === '' && frontmatter) remarks.mend('The frontmatter has no name.', remedy, line);
  else if (declared !== name && frontmatter)
    remarks.mend(`The name "${oneLine(declared, 80)}" is not that of its folder.`, remedy, line);
  return name;
}

function asSkillName(text: string): string {
  const letters = normalized(text, 'NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return letters
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join('-');
}

function descriptionOf(frontmatter: Frontmatter | undefined, remarks: Remarks): string | undefined {
  if (!frontmatter) return undefined;
  const written = textOf(frontmatter, 'description');
  const line = lineOf(frontmatter, 'description');
  if (written === '') {
    remarks.mend('The frontmatter has no description.', 'Band takes the first paragraph.', line);
    return undefined;
  }
  const { length } = Array.from(written);
  if (length > DESCRIPTION_CHARACTERS) {
    const fault = `The description has ${count(length)} characters, and the limit is 1,024.`;
    remarks.mend(fault, 'Band shortens it.', line);
  }
  return oneLine(written, DESCRIPTION_CHARACTERS);
}

function textOf(frontmatter: Frontmatter | undefined, key: string): string {
  const value = frontmatter?.fields[key] ?? '';
  if (typeof value === 'string') return value.trim();
  throw new Flaw(`"${key}" must be text. Write it on one line, in quotes.`, {
    line: lineOf(frontmatter, key),
  });
}

function lineOf(frontmatter: Frontmatter | undefined, key: string): number {
  return frontmatter?.entries.find((entry) => entry.key === key)?.line ?? 1;
}

/** Or the first heading, in a skill that has no prose. */
function firstParagraph(body: string): string | undefined {
  const start = body.slice(0, 8192).replace(/<!--[^]*?-->|^```[^]*?^```|^---\n\w+:[^]*?^---$/gm, '');
  const paragraphs = start.replace(/^#{1,6} .*|^[-=*_]{3,} *$/gm, '').split(/\n\s*\n/);
  const found = paragraphs.find((paragraph) => paragraph.trim() !== '') ?? /^#{1,6} (.*)/m.exec(start)?.[1];
  return oneLine(found?.replace(/^> ?/gm, '') ?? '', DERIVED_CHARACTERS) || undefined;
}
