/** The check of a role source that the person has picked or typed. */
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { checkRoleSource } from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import type { Feature } from '../feature.ts';

export const serveRoles: Feature = () => (client) => {
  client.handle(checkRoleSource, async ({ kind, path: typed }) => {
    const { readSource, reportOn } = await import('../../skills/source.ts');
    const path = fullPath(typed, client);
    return reportOn(path, await readSource({ kind, path }));
  });
};

/** Windows puts quotes around a path that it copies. */
function fullPath(typed: string, { window }: Client): string {
  const path = typed.trim().replace(/^(["'])(.+)\1$/, '$2');
  if (/^~(?:[/\\]|$)/.test(path)) return join(homedir(), path.slice(1));
  return isAbsolute(path) || window ? resolve(window?.folder ?? '', path) : path;
}
