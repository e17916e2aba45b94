/** What an answer of "for the session" or "always in this folder" covers, and the store of the latter. */
import { randomBytes } from 'node:crypto';
import { join, relative } from 'node:path';
import { isOrdinaryEdit } from '../../harness/permissions.ts';
import { Refusal, type ApprovalRequest, type ApprovalRule } from '../../protocol/index.ts';
import { isWithin } from '../../storage/paths.ts';
import type { TeamDatabase } from '../store/database.ts';
import { shownPath } from './presentation.ts';

export interface Grant {
  /** Stored, so its form never changes. */
  key: string;
  covers: string;
}

/**
 * A request passes without asking once every one of its grants is held. With none, it always asks.
 * `place` is where the agent works. A worktree stands for the folder, so one rule holds for all of them.
 */
export function grantsFor(request: ApprovalRequest, folder: string, place = folder): Grant[] {
  const inFolder = (path: string): string =>
    place !== folder && isWithin(place, path) ? join(folder, relative(place, path)) : path;
  switch (request.kind) {
    case 'command': {
      // The whole text must match: a prefix would let `npm test && …` through.
      const directory = shownPath(request.directory ?? place, place);
      const where = directory === '.' ? '' : ` in ${directory}`;
      return [grant(['command', directory, request.command], `the exact command ${request.command}${where}`)];
    }
    case 'edit': {
      const grants = request.changes.flatMap((change) =>
        isOrdinaryEdit(change, place)
          ? grant(['edits'], 'edits to files in this folder')
          : [change.path, ...(change.movedTo ? [change.movedTo] : [])].map((path) =>
              grant(['edit', inFolder(path)], `edits to ${shownPath(path, place)}`),
            ),
      );
      return [...new Map(grants.map((one) => [one.key, one])).values()];
    }
    case 'read':
      return [grant(['read', request.path], `reading ${request.path}`)];
    case 'web': {
      if (request.action === 'search') return [grant(['search'], 'web searches')];
      const origin = URL.canParse(request.target) ? new URL(request.target).origin : 'null';
      return origin === 'null' ? [] : [grant(['fetch', origin], `fetching from ${origin}`)];
    }
    case 'other':
      return request.isModelTool ? [grant(['tool', request.tool], `every use of ${request.tool}`)] : [];
    case 'question':
    case 'plan':
    case 'consent':
    case 'project-file':
      return [];
  }
}

export class FolderRules {
  constructor(private readonly database: TeamDatabase) {}

  async keysIn(folder: string): Promise<Set<string>> {
    const rows = await this.database
      .selectFrom('approval_rules')
      .select('key')
      .where('folder', '=', folder)
      .execute();
    return new Set(rows.map(({ key }) => key));
  }

  async add(folder: string, grants: Grant[]): Promise<void> {
    await this.database
      .insertInto('approval_rules')
      .values(grants.map((one) => ({ ...one, id: randomBytes(4).toString('hex'), folder, at: Date.now() })))
      .onConflict((conflict) => conflict.columns(['folder', 'key']).doNothing())
      .execute();
  }

  list(): Promise<ApprovalRule[]> {
    return this.database
      .selectFrom('approval_rules')
      .select(['id', 'folder', 'covers', 'at'])
      .orderBy('at')
      .execute();
  }

  async revoke(id: string): Promise<ApprovalRule> {
    const rule = await this.database
      .deleteFrom('approval_rules')
      .where('id', '=', id.toLowerCase())
      .returning(['id', 'folder', 'covers', 'at'])
      .executeTakeFirst();
    if (!rule)
      throw new Refusal('not-found', `No rule has the id ${id}. "band approvals --rules" lists them.`);
    return rule;
  }
}

function grant(key: string[], covers: string): Grant {
  return { key: JSON.stringify(key), covers };
}
