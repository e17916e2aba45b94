/**
 * The files that checks write and git does not ignore, such as logs. While one is byte for byte as a check left it, it is
 * no part of a version. Once anybody else changes it, it is.
 */
import type { Workspace } from '../../workspace/workspace.ts';
import type { Services } from '../services.ts';
import type { Workplace } from '../work/workplace.ts';
import { placeKeyOf } from './check-records.ts';

interface Left {
  paths: string[];
  tree: string;
}

/** Only names that no source file has, since the person may save a file while the checks run. */
const OUTPUT_NAMES = [
  /\.(?:log|pyc|tsbuildinfo|lcov|profraw|gcda|trx)$/,
  /(?:^|\/)(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.nyc_output|\.gradle|htmlcov|lcov-report)\//,
  /(?:^|\/)(?:\.coverage|\.eslintcache|lcov\.info|junit\.xml|clover\.xml|cover(?:age)?\.(?:out|xml))$/,
  /(?:^|\/)coverage-(?:final|summary|[\d-]+)\.json$/,
];

export function hasOutputName(path: string): boolean {
  return OUTPUT_NAMES.some((name) => name.test(path));
}

export class CheckOutputs {
  constructor(
    private readonly services: Pick<Services, 'database' | 'records'>,
    private readonly roomId: string,
  ) {}

  /** The tree, less what checks wrote. It costs no git command in a room whose checks write nothing. */
  async leaveOut(workspace: Workspace, tree: string): Promise<string> {
    return this.putBack(workspace, tree, await this.untouchedIn(workspace, tree));
  }

  /** The tree, with these paths as the room first found them, so that none of them looks changed or deleted. */
  async putBack(workspace: Workspace, tree: string, paths: string[]): Promise<string> {
    if (paths.length === 0) return tree;
    const first = (await this.services.records.find(this.roomId))?.firstTree;
    return first ? workspace.overlay(tree, first, paths) : workspace.without(tree, paths);
  }

  async knownPaths(): Promise<Set<string>> {
    return new Set((await this.allLeft()).flatMap(({ paths }) => paths));
  }

  /** Notes that a run has just written these. */
  async note(place: Workplace, written: string[]): Promise<void> {
    const tree = await place.workspace.snapshot();
    if (tree === null) return;
    const paths = new Set([...(await this.untouchedIn(place.workspace, tree)), ...written]);
    const content = { paths: JSON.stringify([...paths]), tree };
    await this.services.database
      .insertInto('check_outputs')
      .values({ room_id: this.roomId, place: placeKeyOf(place), ...content })
      .onConflict((conflict) => conflict.columns(['room_id', 'place']).doUpdateSet(content))
      .execute();
  }

  /** Every place's run counts, because a worktree starts with a copy of the folder's files. */
  private async untouchedIn(workspace: Workspace, tree: string): Promise<string[]> {
    const untouched = new Set<string>();
    for (const left of await this.allLeft()) {
      // A tree that is lost, as with a repository made anew, only makes its files count again.
      const changes =
        left.tree === tree ? [] : await workspace.compare(left.tree, tree).catch(() => undefined);
      if (!changes) continue;
      const touched = new Set(changes.flatMap(({ path, from }) => [path, from]));
      for (const path of left.paths) if (!touched.has(path)) untouched.add(path);
    }
    return [...untouched];
  }

  private async allLeft(): Promise<Left[]> {
    const rows = await this.services.database
      .selectFrom('check_outputs')
      .select(['paths', 'tree'])
      .where('room_id', '=', this.roomId)
      .execute();
    return rows.map(({ paths, tree }) => ({ paths: JSON.parse(paths) as string[], tree }));
  }
}
