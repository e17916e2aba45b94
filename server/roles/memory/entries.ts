/** Tells the entries of a Markdown file of decisions or learnings apart. Models and people write these, in many forms. */
import type { Token } from 'markdown-it';
import { parseMarkdown } from '../squad/markdown.ts';

export interface Entry {
  /** As it was written. */
  text: string;
  /** Sorts as text, and is empty when unknown. */
  time: string;
}

/** A top-level block, or one item of a top-level list. */
interface Block {
  text: string;
  /** 0 for all but a heading. */
  level: number;
}

interface Heading {
  level: number;
  time: string | undefined;
  /** A By, Author or Date line follows it. */
  signed: boolean;
  /** A date, a number or a byline shows that an entry begins here. */
  marked: boolean;
  collects: boolean;
  namesPart: boolean;
}

/** How a line that `remember` wrote begins. */
export const SIGNATURE = /^[-*+] +\d{4}-\d\d-\d\d \d\d:\d\d UTC, \*\*[^*\n]+\*\*: /;

const TIME = /(?<!\d)(\d{4}-[01]\d-[0-3]\d)(?:[T ](\d\d)[:-]?(\d\d)(?:[:-]?(\d\d))?)?/;
const BYLINE = /^[\s>*_-]*(by|author|date|decided by)[*_]*:/im;
const DATE_LINE = /^[\s>*_-]*date[*_]*:.*/im;
const NUMBERED = /^#*\s*[*_]*(\d+[.):]\s|[a-z]{1,4}-\d+\b|decision\b[^:\n]{0,8}:[*_\s]*\w)/i;
/** A heading over many entries. */
const COLLECTION =
  /^\P{L}*(\p{L}+ )?(learnings|decisions|history|updates|governance)\P{L}*$|^\P{L}*(core|project) context/iu;
/** A heading inside one entry. */
const PART =
  /^\P{L}*(context|decision|rationale|why|what|impact|consequences|alternatives|status|summary|problem|outcome|next steps)( \p{L}+)?\P{L}*$/iu;
const [HEAD, TAIL] = [30_000, 120_000];
const LONG_BYTES = 2500;
const DAY = 24 * 60 * 60 * 1000;

/** In the file's order. Parsing holds up the server, so a long file gives only its two ends, where new entries go. */
export async function splitEntries(text: string): Promise<Entry[]> {
  if (text.length <= HEAD + TAIL) return entriesIn(text);
  const [head, tail] = [await entriesIn(text.slice(0, HEAD)), await entriesIn(text.slice(-TAIL))];
  // The entries at the cuts are not whole, and are kept only for want of any other.
  return [...head.slice(0, -1), ...tail.slice(tail.length > 1 ? 1 : 0)];
}

/** An entry with no date is taken to be as old as the one before it. */
async function entriesIn(text: string): Promise<Entry[]> {
  const blocks = await readBlocks(text);
  const groups: { heading?: Heading; texts: string[] }[] = [];
  let open: { heading: Heading; texts: string[] } | undefined;
  for (const [index, block] of blocks.entries()) {
    const heading = block.level > 0 ? readHeading(block, blocks.slice(index + 1, index + 4)) : undefined;
    if (open && (heading ? isPartOf(open.heading, heading) : !SIGNATURE.test(block.text))) {
      open.texts.push(block.text);
      continue;
    }
    open = heading && !heading.collects ? { heading, texts: [block.text] } : undefined;
    if (open || !heading) groups.push(open ?? { texts: [block.text] });
  }

  let time = '';
  return groups
    .flatMap(({ heading, texts }) =>
      heading && (heading.marked || !isLong(texts.join('\n')))
        ? [{ text: texts.join('\n'), own: heading.time }]
        : piecesOf(texts).map((piece) => ({ text: piece, own: timeIn(piece.slice(0, 80)) })),
    )
    .map((entry) => ({ text: entry.text, time: (time = entry.own ?? time) }));
}

/** For a file that is one entry. */
export function wholeEntry(text: string, modified: Date): Entry {
  const trimmed = text.replace(/\r\n?/g, '\n').trim();
  const heading = trimmed.split('\n', 1)[0] ?? '';
  const time = timeIn(heading) ?? timeIn(DATE_LINE.exec(trimmed.slice(0, 1000))?.[0] ?? '');
  return { text: trimmed, time: time ?? modified.toISOString().slice(0, 19) };
}

/** A date that has not come yet is a deadline or a mistake, and would keep its entry first for ever. */
function timeIn(text: string): string | undefined {
  const [, day, hour, minute, second = '00'] = TIME.exec(text) ?? [];
  if (day === undefined || Date.parse(day) > Date.now() + DAY) return undefined;
  return hour === undefined ? day : `${day}T${hour}:${minute}:${second}`;
}

function readHeading({ text, level }: Block, next: Block[]): Heading {
  const end = next.findIndex((block) => block.level > 0 || SIGNATURE.test(block.text));
  const fields = next
    .slice(0, end < 0 ? undefined : end)
    .map((block) => block.text.slice(0, 400))
    .join('\n');
  const time = timeIn(text) ?? timeIn(DATE_LINE.exec(fields)?.[0] ?? '');
  const signed = BYLINE.test(fields);
  const marked = signed || time !== undefined || NUMBERED.test(text);
  const headsOthers = next[0] !== undefined && next[0].level > level && !PART.test(next[0].text);
  const collects = !marked && (level === 1 || headsOthers || COLLECTION.test(text));
  return { level, time, signed, marked, collects, namesPart: PART.test(text) };
}

function isPartOf(entry: Heading, heading: Heading): boolean {
  if (heading.signed || heading.time !== undefined) return false;
  if (heading.level !== entry.level) return heading.level > entry.level;
  // Some write an entry's parts at its own level. Where entries have no byline, only a date or number starts the next.
  return !heading.marked && !heading.collects && (heading.namesPart || (entry.marked && !entry.signed));
}

/** Where nothing marks out entries in a long text, its paragraphs, items or lines stand in for them. */
function piecesOf(texts: string[]): string[] {
  return texts.flatMap((text) => (isLong(text) ? text.split('\n').filter((line) => line.trim()) : text));
}

function isLong(text: string): boolean {
  return Buffer.byteLength(text) > LONG_BYTES;
}

async function readBlocks(text: string): Promise<Block[]> {
  const lines = text.split(/\r\n?|\n/);
  const blocks: Block[] = [];
  for (const token of await parseMarkdown(lines.join('\n'), { inline: false })) {
    if (!token.map || !startsBlock(token)) continue;
    const level = token.type === 'heading_open' ? Number(token.tag.slice(1)) : 0;
    // A fence or comment that somebody left open must not swallow what was appended after it.
    const pieces = lines
      .slice(...token.map)
      .join('\n')
      .split(new RegExp(`\\n(?=${SIGNATURE.source.slice(1)})`));
    for (const piece of pieces.map((each) => each.trimEnd())) {
      if (piece && !/^<!--((?!-->)[^])*-->$/.test(piece.slice(0, 4000))) blocks.push({ text: piece, level });
    }
  }
  return blocks;
}

function startsBlock({ type, level }: Token): boolean {
  if (type === 'list_item_open') return level === 1;
  return level === 0 && !['bullet_list_open', 'ordered_list_open', 'hr'].includes(type);
}
