/** Finds what is left of a conflict, so that none of it lands. */
import { oneLine, type Conflict } from '../../protocol/index.ts';
import { FOLDER_LABEL, type Contents, type Worktree } from './worktree.ts';

/** In these, a line of seven equals signs can underline a heading. */
const PROSE = /\.(?:md|markdown|rst|txt|adoc)$/i;
const ANY_MARKER = '^(<{7,} |>{7,} |[|]{7,} |={7}\r?$)';
const EXCERPT_LINES = 10;

/** Only after a conflict, since a project may hold such lines on purpose, as in a test of a merge tool. */
export async function standingConflicts(worktree: Worktree, { whole, own }: Contents): Promise<Conflict[]> {
  const { conflict, origin } = worktree.state;
  if (!conflict) return [];
  // A binary or deleted file shows no marker, so the author must at least have had the chance to look.
  if (whole === conflict.tree && !conflict.authorHadTurn) return conflict.conflicts;

  const trees = await worktree.trees();
  const [before, after] = await Promise.all([trees.partOf(origin), trees.partOf(own)]);
  const clashed = new Set(conflict.conflicts.map(({ path }) => path));
  const labels = [FOLDER_LABEL, worktree.record.agent.name];
  const isMarker = (path: string, line: string): boolean => {
    const label = /^(?:<{7,}|>{7,}|\|{7,}) (.*)/.exec(line)?.[1];
    // The author may have moved the lines to another file.
    if (!clashed.has(path)) return labels.some((each) => label?.startsWith(each));
    return label !== undefined || (line === '=======' && !PROSE.test(path));
  };

  const standing: Conflict[] = [];
  for (const [path, lines] of await trees.addedLines(before, after, ANY_MARKER)) {
    const markers = lines.filter((line) => isMarker(path, line));
    const excerpt = markers
      .slice(0, EXCERPT_LINES)
      .map((line) => oneLine(line, 200))
      .join('\n');
    if (markers.length > 0) standing.push({ path, reason: 'It still holds conflict markers.', excerpt });
  }
  return standing;
}
