/** Describes, for a model, how a folder differs from an earlier snapshot. */
import { count } from '../protocol/wording.ts';
import { readableOutput } from './pages.ts';
import { type Repository, onlyPath, pathInFolder } from './repository.ts';
import { privateObjects, takeSnapshot } from './snapshot.ts';

interface ChangedFile {
  change: string;
  name: string;
  /** Null for a binary file. */
  lines: { added: number; removed: number } | null;
}

/** For every command that prints a diff: no colour, and no program of the repository's choosing. */
export const PLAIN_DIFF = [
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--submodule=short',
  '--find-renames',
];

const CHANGE_WORDS: Record<string, string> = { A: 'new', D: 'deleted', R: 'renamed' };
const MAX_NOTED_PATHS = 20;

export async function describeChanges(
  repository: Repository,
  objectsFolder: string,
  since: string,
  givenPath: string | undefined,
): Promise<string> {
  const { git, root } = repository;
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(since))
    throw new Error(`"${since}" is not the id of a snapshot.`);
  const scope = await pathInFolder(repository, givenPath);
  const now = await takeSnapshot(repository, objectsFolder);
  const options = { variables: privateObjects(repository, objectsFolder) };

  if ((await git.run(root, ['cat-file', '-e', `${since}^{tree}`], options)).exitCode !== 0) {
    throw new Error('The snapshot to compare with is gone. Use git_history, or read the files directly.');
  }

  // These run at the root: the trees already start at the folder, and git would add its prefix again.
  const compare = ['diff-tree', '-r', ...PLAIN_DIFF, since, now.tree];
  const patchWords = [...compare, '--patch', ...onlyPath(scope)];
  const [summary, patch, folders] = await Promise.all([
    git.text(root, [...compare, '--raw', '--numstat', '-z', ...onlyPath(scope)], options),
    git.run(root, patchWords, options),
    git.run(root, ['ls-tree', '-r', '-d', '-z', now.tree], options),
  ]);

  const files = parseSummary(summary);
  const unseen = unseenNote([...nestedRepositories(folders.output.toString()), ...now.skipped], scope);
  if (files.length > 0) return `${listFiles(files)}${unseen}\n\n${readableOutput(patchWords, patch)}`;
  const where = scope === '.' ? '' : ` in "${scope}". Leave out the path to see the whole folder`;
  return `Nothing has changed${where}. Files that git ignores are not compared.${unseen}`;
}

/** git prints a `:modes ids status` record for every file, then their line counts in the same order. */
function parseSummary(summary: string): ChangedFile[] {
  const fields = summary.split('\0').values();
  const next = (): string => fields.next().value ?? '';
  const files: ChangedFile[] = [];

  let field = next();
  for (; field.startsWith(':'); field = next()) {
    const status = field.charAt(field.lastIndexOf(' ') + 1);
    const name = status === 'R' ? `${shown(next())} -> ${shown(next())}` : shown(next());
    files.push({ change: CHANGE_WORDS[status] ?? 'modified', name, lines: null });
  }
  for (const file of files) {
    const [added, removed] = field.split('\t');
    if (added !== '-') file.lines = { added: Number(added), removed: Number(removed) };
    if (file.change === 'renamed') {
      // Its two names come again.
      next();
      next();
    }
    field = next();
  }
  return files;
}

function listFiles(files: ChangedFile[]): string {
  const total = (side: 'added' | 'removed'): string =>
    count(files.reduce((sum, file) => sum + (file.lines?.[side] ?? 0), 0));
  return [
    `${count(files.length)} ${files.length === 1 ? 'file' : 'files'} changed, +${total('added')} -${total('removed')}`,
    ...files.map(
      ({ change, name, lines }) =>
        `${change}: ${name} (${lines ? `+${lines.added} -${lines.removed}` : 'binary'})`,
    ),
  ].join('\n');
}

function nestedRepositories(treeListing: string): string[] {
  return treeListing
    .split('\0')
    .filter((entry) => entry.startsWith('160000 '))
    .map((entry) => entry.slice(entry.indexOf('\t') + 1));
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
