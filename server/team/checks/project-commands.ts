/** The commands that a project's team file gives Band to run. */
import { relative } from 'node:path';
import { locateTeamFile } from '../../roles/team-file/locate.ts';

export interface ProjectCommands {
  checks: string[];
  /** Prepares a new worktree. */
  setup: string | undefined;
  /** The way up to the project's folder, for which the commands are written. Empty in that folder itself. */
  directory: string;
}

/** `folder` is a real path. Throws a `Refusal` for a broken file, which must never pass for one with no checks. */
export async function readProjectCommands(folder: string): Promise<ProjectCommands> {
  const location = await locateTeamFile(folder);
  if (!location) return { checks: [], setup: undefined, directory: '' };
  // The YAML parser loads only for a project that has a team file.
  const { readTeamFile } = await import('../../roles/team-file/read.ts');
  const { checks = [], setup } = await readTeamFile(location);
  return { checks, setup, directory: relative(folder, location.project) };
}
