/**
 * The files that checks write and git does not ignore, such as logs. While one is byte for byte as a check left it, a
 * version has it as that check found it. So a run changes no version, and hides nobody's edit.
 */
import { isDeepStrictEqual } from 'node:util';
import type { EntriesByPath } from '../../workspace/entries.ts';
import type { Entry } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { TeamDatabase } from '../store/database.ts';

/** Only names that no source file has, since the person may save a file while the checks run. */
const OUTPUT_NAMES = [
  /\.(?:log|pyc|tsbuildinfo|lcov|profraw|gcda|trx)$/,
  /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.nyc_output|\.gradle|htmlcov|lcov-report)\//,
  /(?:^|\/)(?:\.coverage|\.eslintcache|lcov\.info|junit\.xml|clover\.xml|cover(?:age)?\.(?:out|xml))$/,
  /(?:^|\/)coverage-(?:final|summary|[\d-]+)\.json$/,
];

/** SQLite binds a limited number of values in one statement. */
const ROWS_AT_ONCE = 1000;

export function hasOutputName(path: string): boolean {
  return OUTPUT_NAMES.some((name) => name.test(path));
}

export class CheckOutputs {
  constructor(
    private readonly services: { database: TeamDatabase },
    private readonly roomId: string,
  ) {}

  /** The tree, less what checks wrote in any of the room's places. It costs no git command if they wrote nothing. */
  async leaveOut(workspace: Workspace, tree: string): Promise<string> {
    const asFound = await this.asFoundIn(workspace, tree);
    // Content that has been pruned since only makes these files count again.
    return asFound.size === 0 ? tree : workspace.withEntries(tree, asFound).catch(() => tree);
  }

  /** The files that are as a check left them. With `since`, only those that nothing else has changed since that tree. */
  async untouchedIn(workspace: Workspace, tree: string, since?: string): Promise<string[]> {
    const asFound = await this.asFoundIn(workspace, tree);
    const paths = [...asFound.keys()];
    if (since === undefined || paths.length === 0) return paths;
    const then = await workspace.entries(await this.leaveOut(workspace, since), paths);
    return paths.filter((path) => isDeepStrictEqual(then.get(path), asFound.get(path)));
  }

  /** Notes that a run took these files from one version to another. Returns whether they are the room's first. */
  async note(workspace: Workspace, paths: string[], before: string, after: string): Promise<boolean> {
    const { database } = this.services;
    const [found, left, earlier] = await Promise.all([
      workspace.entries(before, paths),
      workspace.entries(after, paths),
      database
        .selectFrom('check_outputs')
        .select('path')
        .where('room_id', '=', this.roomId)
        .limit(1)
        .execute(),
    ]);
    const rows = paths
      .filter((path) => left.get(path))
      .map((path) => ({
        room_id: this.roomId,
        path,
        as_left: JSON.stringify(left.get(path)),
        as_found: JSON.stringify(found.get(path)),
      }));
    for (let start = 0; start < rows.length; start += ROWS_AT_ONCE) {
      await database
        .insertInto('check_outputs')
        .values(rows.slice(start, start + ROWS_AT_ONCE))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
    return earlier.length === 0 && rows.length > 0;
  }

  /** Of every room in the folder, since a later room finds such a file there already. */
  async knownPaths(folder: string): Promise<string[]> {
    const rows = await this.services.database
      .selectFrom('check_outputs')
      .innerJoin('rooms', 'rooms.id', 'check_outputs.room_id')
      .select('path')
      .distinct()
      .where('rooms.folder', '=', folder)
      .execute();
    return rows.map(({ path }) => path);
  }

  private async asFoundIn(workspace: Workspace, tree: string): Promise<EntriesByPath> {
    const rows = await this.services.database
      .selectFrom('check_outputs')
      .selectAll()
      .where('room_id', '=', this.roomId)
      .execute();
    if (rows.length === 0) return new Map();
    const present = await workspace.entries(tree, [...new Set(rows.map(({ path }) => path))]);
    return new Map(
      rows
        .filter(({ path, as_left }) => JSON.stringify(present.get(path)) === as_left)
        .map(({ path, as_found }) => [path, JSON.parse(as_found) as Entry | null]),
    );
  }
}
