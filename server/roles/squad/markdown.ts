/** Reads a Markdown file as sections with tables and lines of plain text, whatever decorates them. */
import type { Token } from 'markdown-it';

export interface Cell {
  /** Without emphasis, emoji or markup. */
  text: string;
  /** Link targets, then code spans: the places where a path survives whole. */
  paths: string[];
  /** All of its text is struck through. */
  struck: boolean;
}

export interface Table {
  /** In lower case. */
  headers: string[];
  rows: Cell[][];
}

export interface Section {
  /** The titles from the outermost heading down to its own. Empty before the first heading. */
  titles: string[];
  tables: Table[];
  /** Each paragraph or list item outside its tables, with its line breaks. */
  paragraphs: string[];
}

const EMOJI =
  /(?![©®™])\p{Extended_Pictographic}|\p{Regional_Indicator}|\p{Emoji_Modifier}|[#*\d]\ufe0f?\u20e3|(?<!\w):[a-z][a-z\d_+-]*:(?!\w)/gu;
const INVISIBLE = /\p{Variation_Selector}|\p{Cf}/gu;
const MAX_PARSED = 200_000;
const MAX_TEXT = 2000;
const DELIMITER_ROW = /^[\s|:-]+$/;

/** Without `inline`, only the blocks are found, which is much quicker. */
export async function parseMarkdown(text: string, { inline = true } = {}): Promise<Token[]> {
  const { default: MarkdownIt } = await import('markdown-it');
  return new MarkdownIt({ html: true }).disable(inline ? [] : ['inline']).parse(text, {});
}

/** Parsing holds up the server, so it stops at ten times the length of a long roster, charter or routing file. */
export async function readSections(text: string): Promise<Section[]> {
  const tokens = await parseMarkdown(withWholeTables(text.slice(0, MAX_PARSED)));
  let section: Section = { titles: [], tables: [], paragraphs: [] };
  const sections = [section];
  let headings: { tag: string; title: string }[] = [];
  for (const [index, token] of tokens.entries()) {
    const table = section.tables.at(-1);
    if (token.type === 'table_open') section.tables.push({ headers: [], rows: [] });
    if (token.type === 'tr_open' && table?.headers.length) table.rows.push([]);
    const opener = tokens[index - 1];
    if (token.type !== 'inline' || !opener) continue;
    const cell = readCell(token);
    if (opener.type === 'th_open') table?.headers.push(cell.text.toLowerCase());
    else if (opener.type === 'td_open') table?.rows.at(-1)?.push(cell);
    else if (opener.type !== 'heading_open') section.paragraphs.push(cell.text);
    else {
      headings = [...headings.filter(({ tag }) => tag < opener.tag), { tag: opener.tag, title: cell.text }];
      section = { titles: headings.map(({ title }) => title), tables: [], paragraphs: [] };
      sections.push(section);
    }
  }
  return sections;
}

/** The cell under the first header that matches. */
export function cellUnder({ headers }: Table, row: Cell[], header: RegExp): Cell | undefined {
  return row[headers.findIndex((each) => header.test(each))];
}

/** The value of the first line such as `Role: Tester`. */
export function fieldIn(sections: Section[], key: RegExp): string | undefined {
  for (const line of sections.flatMap(({ paragraphs }) => paragraphs.flatMap((each) => each.split('\n')))) {
    const colon = line.indexOf(':');
    if (colon > 0 && key.test(line.slice(0, colon).trim())) return line.slice(colon + 1).trim();
  }
  return undefined;
}

export function withoutEmoji(text: string): string {
  return text
    .replace(EMOJI, ' ')
    .replace(INVISIBLE, '')
    .split('\n')
    .map((line) => line.replace(/[\s\p{Cc}]+/gu, ' ').trim())
    .join('\n')
    .trim();
}

function readCell({ children }: Token): Cell {
  const links = [];
  const code = [];
  let [text, kept, isStruck] = ['', '', false];
  for (const child of children ?? []) {
    if (child.type === 's_open' || child.type === 's_close') isStruck = child.type === 's_open';
    if (child.type === 'link_open') links.push(linkPath(String(child.attrGet('href'))));
    if (child.type === 'code_inline') code.push(child.content.trim());
    const piece = textOf(child);
    text += piece;
    if (!isStruck) kept += piece;
  }
  const struck = withoutEmoji(kept) === '' && withoutEmoji(text) !== '';
  return {
    text: withoutEmoji((struck ? text : kept).slice(0, MAX_TEXT)),
    paths: [...links, ...code].slice(0, 4),
    struck,
  };
}

function textOf({ type, content }: Token): string {
  if (type === 'softbreak' || type === 'hardbreak') return '\n';
  if (type === 'html_inline') return /^<br\b/i.test(content) ? ' ' : '';
  return type === 'text' || type === 'code_inline' ? content : '';
}

function linkPath(href: string): string {
  const target = href.replace(/[#?].*/, '');
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** Mends two slips that break a table: a row added after a blank line or comment, and a column added to the header alone. */
function withWholeTables(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const kept: string[] = [];
  let lastRow: number | undefined;
  for (const [index, line] of lines.entries()) {
    const trimmed = line.trim();
    if (trimmed.startsWith('|')) {
      const next = lines[index + 1] ?? '';
      const isHeader =
        lastRow !== kept.length && next.includes('-') && next.includes('|') && DELIMITER_ROW.test(next);
      if (lastRow !== undefined && !isHeader) kept.length = lastRow;
      if (isHeader) {
        const columns = trimmed.replace(/^\||\|$/g, '').split(/(?<!\\)\|/).length;
        lines[index + 1] = `${line.slice(0, line.indexOf('|'))}|${'-|'.repeat(columns)}`;
      }
      lastRow = kept.length + 1;
    } else if (trimmed !== '' && !/^<!--.*-->$/.test(trimmed)) lastRow = undefined;
    kept.push(line);
  }
  return kept.join('\n');
}
