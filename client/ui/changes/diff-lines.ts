/** Where each line of a unified diff lies in its file. */

export interface LinePlace {
  /** A removed line exists only `before`. */
  side: 'before' | 'after';
  line: number;
}

/** One for each line; undefined for those that are in no file, such as a hunk's header. */
export function placeLines(lines: string[]): (LinePlace | undefined)[] {
  let [before, after] = [0, 0];
  return lines.map((text) => {
    const header = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(text);
    if (header) [before, after] = [Number(header[1]), Number(header[2])];
    if (header || text.startsWith('\\')) return undefined;
    if (text.startsWith('-')) return { side: 'before', line: before++ };
    if (!text.startsWith('+')) before++;
    return { side: 'after', line: after++ };
  });
}
