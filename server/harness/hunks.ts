/** The diff of two texts, for an approval whose tool supplies none. */
import { structuredPatch, type StructuredPatchHunk } from 'diff';

/** The search for the shortest diff is quadratic. Past this many changed lines, all of the text counts as replaced. */
const maxEditLength = 2000;

export function hunks(before: string, after: string): string {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength });
  return (patch?.hunks ?? [wholeReplacement(before, after)])
    .map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@\n${lines.join('\n')}\n`,
    )
    .join('');
}

/** An empty range is numbered by the line before it. */
function range(start: number, lines: number): string {
  return `${lines === 0 ? start - 1 : start},${lines}`;
}

function wholeReplacement(before: string, after: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map((line) => mark + line);
  const [removed, added] = [marked('-', before), marked('+', after)];
  return {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
}
