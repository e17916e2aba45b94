/** Blanks the parts of a draft that are code, commands, link targets or names. Every offset stays as it was. */

/** Neither a letter nor a space, so what touches blanked text is no word either. */
const FILLER = '\0';
/** Also inside a quotation or a list item. */
const FENCE = /^[\s>]*(?:(?:[-+*]|\d{1,9}[.)])[ \t]+)?(`{3,}|~{3,})/;
const COMMAND = /^\s*(?:\/|->|=>)/;
const LINK_TARGET = /\]\((?:<[^<>\n]*>|\S*)/g;

export function blankMarkup(text: string, names: readonly string[]): string {
  // One character for another, so that a CRLF is a single line break and the offsets hold.
  const lines = text.replaceAll('\r\n', ' \n').replaceAll('\r', '\n');
  const paragraphs = blankLines(lines).split(/(\n[ \t]*\n)/);
  const prose = paragraphs.map(blankCodeSpans).join('');
  return blankNames(prose, names).replace(LINK_TARGET, spaces);
}

export function spaces(text: string): string {
  return ' '.repeat(text.length);
}

/** A fence that is never closed runs to the end, as in Markdown. */
function blankLines(text: string): string {
  let fence: string | undefined;
  return text.replace(/[^\n]+/g, (line) => {
    const [opening = '', marker] = FENCE.exec(line) ?? [];
    const rest = line.slice(opening.length);
    if (fence) {
      const closes = marker ? marker.startsWith(fence) && !rest.trim() : fence === '```' && endsInFence(line);
      if (closes) fence = undefined;
    } else if (marker && !(marker.startsWith('`') && rest.includes('`'))) {
      fence = marker;
    } else if (endsInFence(line)) {
      fence = '```';
      if (!COMMAND.test(line)) return line.replace(/```.*/, spaces);
    } else if (!COMMAND.test(line)) {
      return line;
    }
    return spaces(line);
  });
}

/** People paste code behind their own words, and close it on its last line, though Markdown allows neither. */
function endsInFence(line: string): boolean {
  const [, after, ...more] = line.split('```');
  return after !== undefined && more.length === 0 && /^[\w+#-]*$/.test(after.trimEnd());
}

/** A span that is not closed yet runs to the end of its line, since it is probably still being typed. */
function blankCodeSpans(paragraph: string): string {
  const runs = [...paragraph.matchAll(/`+/g)];
  const ends = new Map<number, number>();
  const nextOfLength = new Map<number, number>();
  for (const { index, 0: run } of runs.toReversed()) {
    const closing = nextOfLength.get(run.length);
    if (closing !== undefined) ends.set(index, closing + run.length);
    nextOfLength.set(run.length, index);
  }
  const lineEnd = /\n|$/g;
  let blanked = '';
  for (const { index } of runs) {
    if (index < blanked.length) continue;
    lineEnd.lastIndex = index;
    const end = ends.get(index) ?? lineEnd.exec(paragraph)?.index ?? paragraph.length;
    blanked += paragraph.slice(blanked.length, index) + FILLER.repeat(end - index);
  }
  return blanked + paragraph.slice(blanked.length);
}

function blankNames(text: string, names: readonly string[]): string {
  if (names.length === 0) return text;
  const patterns = names
    .toSorted((first, second) => second.length - first.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return text.replace(new RegExp(`@(?:${patterns.join('|')})`, 'gi'), ({ length }) => FILLER.repeat(length));
}
