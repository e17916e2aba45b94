/** Whose team file counts for a client. */
import { toolEnvironment } from '../team/coding-tools.ts';
import { realFolder } from '../team/hosting.ts';
import type { Place } from '../team/project/project-teams.ts';
import type { Client } from './client.ts';

/** Undefined where no team file counts: in an untrusted window, and for a client that names no folder. */
export async function placeOf({ window, environment }: Client, folder?: string): Promise<Place | undefined> {
  if (window) return window.trusted ? window : undefined;
  if (folder === undefined) return undefined;
  return { folder: await realFolder(folder), environment: toolEnvironment(environment) };
}
