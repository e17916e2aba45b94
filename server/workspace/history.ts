/** Answers a model's log, show and blame questions. Only commit ids and checked paths reach git's options. */
import { PLAIN_DIFF } from './changes.ts';
import { readableOutput, requireCount } from './pages.ts';
import { type Repository, fileInFolder, onlyPath, pathInFolder } from './repository.ts';

export interface HistoryQuery {
  action: 'log' | 'show' | 'blame';
  /** A commit, branch or tag. `log` also takes a range, `a..b`; `show` also takes `commit:file`. */
  revision?: string;
  path?: string;
  /** For `log`: how many commits. */
  limit?: number;
  /** For `blame`. */
  startLine?: number;
  endLine?: number;
  page?: number;
}

const DEFAULT_COMMITS = 20;
const MAX_COMMITS = 1000;
const PLAIN_COMMITS = ['--no-show-signature', '--no-color', '--encoding=UTF-8'];

export async function describeHistory(repository: Repository, query: HistoryQuery): Promise<string> {
  for (const name of ['limit', 'startLine', 'endLine'] as const) requireCount(name, query[name]);
  // Models often fill an optional field with empty text.
  const revision = query.revision?.trim() || undefined;
  if (!revision && !(await findCommit(repository, 'HEAD'))) return 'This branch has no commits yet.';
  return { log, show, blame }[query.action](repository, { ...query, revision });
}

async function log(
  repository: Repository,
  { revision = 'HEAD', path, limit }: HistoryQuery,
): Promise<string> {
  const scope = await pathInFolder(repository, path);
  const [, from, dots, to] = /^(.*?)(\.{2,3})(.*)$/.exec(revision) ?? [];
  const commits = dots
    ? `${await commitId(repository, from || 'HEAD')}${dots}${await commitId(repository, to || 'HEAD')}`
    : await commitId(repository, revision);
  const shown = Math.min(limit ?? DEFAULT_COMMITS, MAX_COMMITS);
  // With no path, a log at the top also lists merges and empty commits.
  const paths = scope === '.' && repository.prefix === '' ? ['--'] : onlyPath(scope);
  const format = ['--date=short', '--format=%h %ad %an: %s', `--max-count=${shown + 1}`];

  const text = await read(repository, ['log', ...PLAIN_COMMITS, ...format, commits, ...paths]);
  if (text === '') return `No commit in ${revision} changes ${nameOf(scope)}.`;
  const lines = text.split('\n');
  if (lines.length <= shown) return text;
  const more = `[Older commits exist. Raise limit (at most ${MAX_COMMITS}), or start from an older revision.]`;
  return [...lines.slice(0, shown), more].join('\n');
}

async function show(repository: Repository, { revision = 'HEAD', path }: HistoryQuery): Promise<string> {
  const [, name, file] = /^([^:]+):(.+)$/.exec(revision) ?? [];
  if (name && file) {
    const object = `${await commitId(repository, name)}:./${await pathInFolder(repository, file)}`;
    const text = await read(repository, ['cat-file', 'blob', object]);
    return text.includes('\0') ? `"${file}" is a binary file.` : text || `"${file}" is empty.`;
  }

  const scope = await pathInFolder(repository, path);
  const commit = await commitId(repository, revision);
  const header = ['log', ...PLAIN_COMMITS, '--max-count=1', '--format=medium', '--date=iso', commit, '--'];
  // A merge is shown as what it brought to its first parent.
  const parent = await findCommit(repository, `${commit}^`);
  const sides = parent ? [parent, commit] : ['--root', '--no-commit-id', commit];
  const diff = ['diff-tree', '-r', ...PLAIN_DIFF, '--relative', '--stat=200', '--patch', ...sides];
  const [message, patch] = await Promise.all([
    read(repository, header),
    read(repository, [...diff, ...onlyPath(scope)]),
  ]);
  const unchanged = `This commit does not change ${nameOf(scope)}. To read a file as it was, use revision "${revision}:<file>".`;
  return `${message}\n\n${patch || unchanged}`;
}

async function blame(repository: Repository, query: HistoryQuery): Promise<string> {
  const { revision, path, startLine = 1, endLine } = query;
  if (!path) throw new Error('blame needs the path of a file.');
  if (endLine !== undefined && endLine < startLine)
    throw new Error('endLine must not be less than startLine.');
  const file = await fileInFolder(repository, path);
  const lines = startLine > 1 || endLine ? [`-L${startLine},${endLine ?? ''}`] : [];
  const commit = revision ? [await commitId(repository, revision)] : [];
  const words = ['blame', '--no-textconv', '--date=short', '--encoding=UTF-8', ...lines, ...commit];
  const git = repository.git.configured(['blame.coloring=none']);

  const text = await read({ ...repository, git }, [...words, '--', `./${file}`]);
  return text.includes('\0') ? `"${file}" is a binary file.` : text || `"${file}" is empty.`;
}

/** Only commits pass: a tree or a blob could lie outside the folder. */
async function commitId(repository: Repository, revision: string): Promise<string> {
  const commit = /^[-^]|[:\p{Cc}]/u.test(revision) ? undefined : await findCommit(repository, revision);
  if (commit) return commit;
  throw new Error(
    `"${revision}" names no commit. Give a branch, a tag, an id from the log, or a form like HEAD~2.`,
  );
}

async function findCommit({ git, folder }: Repository, revision: string): Promise<string | undefined> {
  const found = await git.run(folder, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`]);
  const id = found.output.toString().trim();
  return found.exitCode === 0 && /^[0-9a-f]+$/.test(id) ? id : undefined;
}

async function read({ git, folder }: Repository, words: string[]): Promise<string> {
  return readableOutput(words, await git.run(folder, words));
}

function nameOf(scope: string): string {
  return scope === '.' ? 'this folder' : `"${scope}"`;
}
