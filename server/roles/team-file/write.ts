/** Writes a new team file, with comments for whoever edits it next. */
import { randomUUID } from 'node:crypto';
import { constants, copyFile, lstat, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Document, isMap } from 'yaml';
import { Harness, Permission, Role } from '../../protocol/vocabulary.ts';
import { oneLine } from '../../protocol/wording.ts';
import { exists, staysInside } from './locate.ts';
import { invalid, parseTeamFile } from './parse.ts';
import { SCHEMA_NAME, teamSchemaText } from './schema.ts';
import { TEAM_FILE, type RoutingHint, type TeamMember } from './shape.ts';

export interface NewTeam {
  squad?: string;
  /** A `note` becomes a comment above its member. */
  members: (TeamMember & { note?: string })[];
  routing: RoutingHint[];
  checks?: string[];
  setup?: string;
}

const HEADING = `# yaml-language-server: $schema=./${SCHEMA_NAME}
# This project's team. Commit it, and whoever clones the project gets these agents, on the coding tools they have.`;

const MEMBERS = `# A member needs a name and a role: ${Role.options.join(', ')}. It can also have:
#   harness       ${Harness.options.join(', ')}
#   model, effort as \`band agent options TOOL\` lists them
#   permission    ${Permission.options.join(', ')}; each person confirms one above the role's default
# and one of these, with paths from the project's folder:
#   charter       a Markdown file
#   skills        a folder of skills
#   instructions  the text itself`;

const CHECKS = '# Band runs these, in order. Work that changed files is done only when they pass.';
const SETUP = '# Prepares each new worktree, in a room with several writers.';

function teamFileText({ squad, members, routing, checks = [], setup }: NewTeam): string {
  const listed = new Document({ members: members.map((member) => ({ ...member, note: undefined })) });
  for (const [index, { note }] of members.entries()) {
    const node: unknown = listed.getIn(['members', index]);
    if (note && isMap(node)) node.commentBefore = ` ${oneLine(note.replace(/\p{Cc}/gu, ' '), 300)}`;
  }
  const section = (comment: string, document: Document): string =>
    `${comment}\n${document.toString({ lineWidth: 0 })}`;
  const aboutSquad =
    '# Routing, decisions, histories and skills come from this Squad. New decisions go to its inbox.';
  return [
    section(HEADING, new Document({ version: 1 })),
    ...(squad ? [section(aboutSquad, new Document({ squad }))] : []),
    section(MEMBERS, listed),
    ...(routing.length > 0
      ? [
          section(
            '# Hints for the lead on who takes which work. Make them your own.',
            new Document({ routing }),
          ),
        ]
      : []),
    checks.length > 0 ? section(CHECKS, new Document({ checks })) : `${CHECKS}\n# checks:\n#   - make test\n`,
    ...(setup ? [section(SETUP, new Document({ setup }))] : []),
  ].join('\n');
}

/** Never writes a file that would not load. It replaces only `replaced`, a path from the project's folder. */
export async function writeTeamFile(project: string, team: NewTeam, replaced?: string): Promise<void> {
  const text = teamFileText(team);
  parseTeamFile(text, `The new ${TEAM_FILE}`);
  if (!(await staysInside(project, '.band'))) {
    throw invalid('.band', 'It is a link to nothing, or out of the project. Make it a folder.');
  }
  try {
    await mkdir(join(project, '.band'), { recursive: true });
    const written = join(project, replaced ? `${replaced}.${randomUUID()}.tmp` : TEAM_FILE);
    await writeFile(written, text, { flag: 'wx' });
    if (replaced) await rename(written, join(project, replaced)).finally(() => rm(written, { force: true }));
    await writeFile(join(project, '.band', SCHEMA_NAME), teamSchemaText(), { flag: 'wx' }).catch(unlessThere);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw invalid(
      TEAM_FILE,
      `It cannot be written (${code}). Check that .band is a folder that you can write to.`,
    );
  }
}

/** Copies a team file that is about to be replaced, over no earlier copy. Both paths start at the project's folder. */
export async function keepCopy(project: string, file: string): Promise<string | undefined> {
  const isFile = (await lstat(join(project, file))).isFile();
  if (!isFile || !(await staysInside(project, file))) return undefined;
  let copy = `${file}.old`;
  for (let number = 2; await exists(join(project, copy)); number++) copy = `${file}.old${number}`;
  await copyFile(join(project, file), join(project, copy), constants.COPYFILE_EXCL);
  return copy;
}

function unlessThere(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EEXIST') throw error;
}
