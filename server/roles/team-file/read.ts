/** Reads a project's team file from the disk. */
import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { Refusal } from '../../protocol/refusal.ts';
import { decodeText } from '../../storage/encoding.ts';
import { exists, locateTeamFile, staysInside, type TeamFileLocation } from './locate.ts';
import { invalid, parseTeamFile, type TeamFilePart } from './parse.ts';
import type { TeamFile } from './shape.ts';

/** A team, with where it was found. */
export interface LoadedTeam extends TeamFile, Pick<TeamFileLocation, 'project' | 'file'> {
  warnings: string[];
}

const MOST_KILOBYTES = 256;

/** The team of `folder`, or of the project that it lies in. Throws a `Refusal` for a broken file. */
export async function findTeamFile(folder: string): Promise<LoadedTeam | undefined> {
  const location = await locateTeamFile(folder);
  return location && readTeamFile(location);
}

/** Its messages hold no absolute path, so they can be shown in a room. */
export async function readTeamFile(
  { project, file, ignored }: TeamFileLocation,
  part?: TeamFilePart,
): Promise<LoadedTeam> {
  if (!(await staysInside(project, file))) {
    throw invalid(file, 'It is a link to nothing, or out of the project. Put the file itself there.');
  }
  const { text, invalidLine } = decodeText(await readBounded(join(project, file), file));
  if (invalidLine)
    throw invalid(`${file}, line ${invalidLine}`, 'This is not UTF-8. Save the file as UTF-8.');
  const { team, warnings, paths } = parseTeamFile(text, file, part);
  for (const { path, where } of paths) {
    if (!(await staysInside(project, path))) {
      throw invalid(where, `${path} is a link to nothing, or out of the project. Copy it into the project.`);
    }
    if (!(await exists(join(project, path)))) {
      warnings.push(`${where}: ${path} does not exist. Paths start at the project's folder.`);
    }
  }
  warnings.push(...ignored.map((other) => `${other} is ignored, because ${file} is there too.`));
  return { ...team, project, file, warnings };
}

async function readBounded(path: string, label: string): Promise<Buffer> {
  try {
    // Without O_NONBLOCK, opening a pipe waits for a writer.
    const handle = await open(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
    try {
      const stats = await handle.stat();
      if (!stats.isFile()) throw invalid(label, 'It is not an ordinary file. Replace it with one.');
      if (stats.size <= MOST_KILOBYTES * 1024) return await handle.readFile();
      const fix = 'Move long instructions into charter files.';
      throw new Refusal('too-large', `${label}: It is over the limit of ${MOST_KILOBYTES} KB. ${fix}`);
    } finally {
      await handle.close();
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw invalid(
      label,
      `It cannot be read (${(error as NodeJS.ErrnoException).code}). Check its permissions.`,
    );
  }
}
