/** Describes, for a model, how a folder differs from an earlier snapshot. */
import type { ChangedFile } from '../protocol/changes.ts';
import { count } from '../protocol/wording.ts';
import { compareTrees } from './compare.ts';
import { textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { readableOutput } from './pages.ts';
import { onlyPath, pathInFolder } from './repository.ts';
import { takeSnapshot } from './snapshot.ts';
import { GITLINK, listTree, requireTrees } from './trees.ts';

export interface ChangesQuery {
  /** An id from `snapshot`. */
  since: string;
  /** Another id, in place of the present files. */
  until?: string;
  path?: string;
}

/** For every command that prints a diff: no colour, and no program of the repository's choosing. */
export const PLAIN_DIFF = [
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--submodule=short',
  '--find-renames',
];

const MAX_NOTED_PATHS = 20;

export async function describeChanges(store: ObjectStore, query: ChangesQuery): Promise<string> {
  const { since, until } = query;
  await requireTrees(store, until === undefined ? [since] : [since, until]);
  const scope = await pathInFolder(store.repository, query.path);
  const now = until === undefined ? await takeSnapshot(store) : { tree: until, skipped: [] };

  const patchWords = ['diff-tree', '-r', ...PLAIN_DIFF, since, now.tree, '--patch', ...onlyPath(scope)];
  const [files, patch, folders] = await Promise.all([
    compareTrees(store, since, now.tree, scope),
    store.run(patchWords),
    listTree(store, now.tree, ['-d']),
  ]);

  const nested = [...folders].flatMap(([name, { mode }]) => (mode === GITLINK ? textOf(name) : []));
  const unseen = unseenNote([...nested, ...now.skipped], scope);
  if (files.length > 0) return `${listFiles(files)}${unseen}\n\n${readableOutput(patchWords, patch)}`;
  const where = scope === '.' ? '' : ` in "${scope}". Leave out the path to see the whole folder`;
  return `Nothing has changed${where}. Files that git ignores are not compared.${unseen}`;
}

function listFiles(files: ChangedFile[]): string {
  const total = (side: 'added' | 'removed'): string =>
    count(files.reduce((sum, file) => sum + (file.lines?.[side] ?? 0), 0));
  return [
    `${count(files.length)} ${files.length === 1 ? 'file' : 'files'} changed, +${total('added')} -${total('removed')}`,
    ...files.map(({ change, from, path, lines }) => {
      const name = from === undefined ? shown(path) : `${shown(from)} -> ${shown(path)}`;
      const size = lines ? `+${lines.added} -${lines.removed}` : 'binary';
      return `${change === 'added' ? 'new' : change}: ${name} (${size})`;
    }),
  ].join('\n');
}

/** Without this a reviewer would take silence about these paths to mean that they are unchanged. */
function unseenNote(paths: string[], scope: string): string {
  const inScope = paths.filter(
    (name) => scope === '.' || `${name}/`.startsWith(`${scope}/`) || scope.startsWith(`${name}/`),
  );
  if (inScope.length === 0) return '';
  const names = inScope.slice(0, MAX_NOTED_PATHS).map(shown).join(', ');
  const more = inScope.length > MAX_NOTED_PATHS ? ` and ${count(inScope.length - MAX_NOTED_PATHS)} more` : '';
  return `\nNot compared, being a nested repository or unreadable: ${names}${more}`;
}

/** A name with a line break must not pass for two entries. */
function shown(name: string): string {
  return /\p{Cc}/u.test(name) ? JSON.stringify(name) : name;
}
