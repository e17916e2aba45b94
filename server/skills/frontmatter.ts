/** Reads a skill's YAML frontmatter as people write it, and writes it so that every coding tool reads the same. */
import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, parseDocument, visit, type Document } from 'yaml';
import { oneLine } from '../protocol/wording.ts';
import { Flaw, type Remarks } from './problems.ts';

export interface Frontmatter {
  fields: Record<string, unknown>;
  entries: Entry[];
}

/** One top-level field with the lines below it. What comes before the first has no key. */
interface Entry {
  key: string;
  line: number;
  text: string;
}

/** Far above any real one, and small enough to parse at once. */
const MOST_CHARACTERS = 65_536;
const ENTRY_START = /^(?:["']?([\p{L}_][\p{L}\p{N}_.-]*)["']?[ \t]*:(?=\s|$)|(name|description):)/iu;
const NESTED_FIELD = /^( +(?:- )?[\w.-]+: +)(\S.*)$/;
/** Parsers differ on which characters end a line, and some tools end the frontmatter at any `---`. */
const READ_UNALIKE = /(?![\t\n])[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]|(?<=--)-/gu;
/** As in `#12`, which YAML takes for the start of a comment, also on a wrapped line. */
const HASH_IN_WORDS = /[ \t]#[^\s#]/;
const OWN_KEYS = ['name', 'description'];
/** Some tools skip a skill in which one of these is not text. */
const TEXT_KEYS = [...OWN_KEYS, 'argument-hint'];

/** `firstLine` is the number that the first of `lines` has in the file. */
export function readFrontmatter(lines: string[], firstLine: number, remarks: Remarks): Frontmatter {
  if (lines.join('\n').length > MOST_CHARACTERS) {
    const reason = 'The frontmatter is longer than 65,536 characters. Move text into the body.';
    throw new Flaw(reason, { line: firstLine });
  }
  const entries = withoutRepeats(split(lines, firstLine), remarks).map((entry) =>
    mend(quotePatterns(entry, remarks), remarks),
  );
  const source = entries.map(({ text }) => text).join('\n');
  const document = parse(source);
  const lineAt = (offset: number): number => {
    let rest = source.slice(0, offset).split('\n').length - 1;
    for (const { line, text } of entries) {
      const height = text.split('\n').length;
      if (rest < height) return line + rest;
      rest -= height;
    }
    return firstLine;
  };
  const [error] = document.errors;
  if (error) {
    const reason = `The frontmatter is not valid YAML: ${oneLine(error.message, 200)}. Correct it, or quote the value.`;
    throw new Flaw(reason, { line: lineAt(error.pos[0]) });
  }
  if (document.contents === null) return { fields: {}, entries };
  if (!isMap(document.contents))
    throw new Flaw('The frontmatter must hold fields, such as "name: my-skill".', { line: firstLine });
  try {
    // The round trip also refuses an alias that holds itself.
    const expanded = JSON.stringify(document.toJS({ maxAliasCount: 100 }));
    return { fields: JSON.parse(expanded) as Record<string, unknown>, entries };
  } catch {
    const reason =
      'The frontmatter has YAML aliases that lead nowhere or expand too far. Write the values out.';
    throw new Flaw(reason, { line: lineAt(Math.max(0, source.search(/[\s[,]\*\S/) + 1)) });
  }
}

/** Other fields stay as written. The description goes last, because Copilot drops a skill that ends on a nested one. */
export function writeFrontmatter(
  name: string,
  description: string,
  { fields, entries }: Frontmatter,
): string {
  const others = Object.fromEntries(Object.entries(fields).filter(([key]) => !OWN_KEYS.includes(key)));
  const asWritten = entries
    .filter(({ key }) => !OWN_KEYS.includes(key))
    .map(({ text }) => `${text}\n`)
    .join('');
  const around = (middle: string): string =>
    `name: ${quoteIfNeeded(name)}\n${middle}description: ${quote(description)}\n`;
  // Aliases, merges and braces do not survive the new order, and not every tool reads them.
  const survives =
    asWritten.search(READ_UNALIKE) < 0 &&
    isDeepStrictEqual(plainValueOf(around(asWritten)), { ...others, name, description });
  const rewritten = Object.entries(others).map(([key, value]) => `${quoteIfNeeded(key)}: ${quote(value)}\n`);
  return `---\n${around(survives ? asWritten : rewritten.join(''))}---\n`;
}

/** Models write `<example>` blocks into a description, with lines such as `user: …` at the margin. */
function split(lines: string[], firstLine: number): Entry[] {
  const entries: Entry[] = [];
  let isInExample = false;
  for (const [index, text] of lines.entries()) {
    const start = ENTRY_START.exec(text);
    const last = entries.at(-1);
    if (last && (!start || isInExample)) last.text += `\n${text}`;
    else entries.push({ key: start?.[1] ?? start?.[2] ?? '', line: firstLine + index, text });
    const [opened, closed] = [text.lastIndexOf('<example>'), text.lastIndexOf('</example>')];
    if (opened !== closed) isInExample = opened > closed && /^description$/i.test(entries.at(-1)?.key ?? '');
  }
  return entries;
}

/** YAML reads a file pattern such as `*.ts` as an alias. No real alias has a dot, a slash or a second star. */
function quotePatterns(entry: Entry, remarks: Remarks): Entry {
  const document = parse(entry.text);
  if (document.errors.length > 0) return entry;
  const ranges: [number, number][] = [];
  visit(document, {
    Alias(_, { source, range }) {
      if (range && /[./*]/.test(source)) ranges.unshift([range[0], range[1]]);
    },
  });
  if (ranges.length === 0) return entry;
  remarks.mend(`YAML reads the pattern in "${entry.key}" as an alias.`, 'Band quotes it.', entry.line);
  const text = ranges.reduce(
    (rest, [start, end]) => rest.slice(0, start) + quote(rest.slice(start, end)) + rest.slice(end),
    entry.text,
  );
  return { ...entry, text };
}

function withoutRepeats(entries: Entry[], remarks: Remarks): Entry[] {
  const seen = new Map<string, Entry>();
  for (const entry of entries) {
    const { key, line, text } = entry;
    const earlier = seen.get(key);
    if (!earlier) seen.set(key, entry);
    else if (earlier.text.trim() === text.trim())
      remarks.mend(`"${key}" is given twice.`, 'Band keeps one.', line);
    else throw new Flaw(`"${key}" is also on line ${earlier.line}, with another value. Keep one.`, { line });
  }
  return [...seen.values()];
}

function mend(entry: Entry, remarks: Remarks): Entry {
  const { key, line, text } = entry;
  if (key === '') return entry;
  const lowered = key.toLowerCase();
  if (key !== lowered && OWN_KEYS.includes(lowered)) {
    remarks.mend(`"${key}" must be in lower case.`, `Band reads it as "${lowered}".`, line);
    return mend({ key: lowered, line, text: text.replace(key, lowered) }, remarks);
  }
  const [first = '', ...below] = text.slice(text.indexOf(':') + 1).split('\n');
  const asText = (): Entry => {
    const parts = [first.replace(/^\s*[|>][+-]?\s*$/, ''), ...below.filter((one) => !one.startsWith('#'))];
    return { key, line, text: `${key}: ${quote(unwrap(oneLine(parts.join(' '), Infinity)))}` };
  };
  const isTextKey = TEXT_KEYS.includes(key);
  const isList = first.trim() === '' && /^\s*- /.test(below[0] ?? '');
  const document = parse(text);
  if (isSound(document)) {
    const value = document.get(key, true);
    const isText = isScalar(value) && (typeof value.value === 'string' || value.value === null);
    if (!isTextKey || isList) return entry;
    if (isText && value.type === 'PLAIN' && key === 'description') {
      if (HASH_IN_WORDS.test(text.replace(/\n#.*/g, ''))) {
        remarks.warn('YAML would end the description at its "#". Band quotes it.', line);
        return asText();
      }
      if (/^[ \t]*[^\s#].*[ \t]#/m.test(text))
        remarks.warn(
          'The description ends at its "#". If the rest is no comment, put it all in quotes.',
          line,
        );
    }
    if (isText || (/^\s*\*[\w-]+\s*$/.test(first) && below.join('').trim() === '')) return entry;
    const fault = `YAML does not read the value of "${key}" as text.`;
    if (OWN_KEYS.includes(key)) remarks.mend(fault, 'Band quotes it.', line);
    else remarks.warn(`${fault} Band quotes it.`, line);
    return isScalar(value) ? { key, line, text: `${key}: ${quote(value.source ?? '')}` } : asText();
  }

  const fault = `The value of "${key}" is not valid YAML, which needs quotes around colons and brackets, and no tabs.`;
  const indented = [text.split('\n')[0], ...below.map(mendNestedLine)].join('\n');
  const isNested = first.trim() === '' && (!isTextKey || isList);
  if (isNested && !isSound(parse(indented))) return entry;
  // Below an ordinary value, a line at the margin may as well be a misspelt field.
  if (!isNested && !isTextKey && below.some((one) => /^[^\s#]/.test(one))) return entry;
  remarks.mend(fault, isNested ? 'Band mends its lines.' : 'Band reads it as text.', line);
  return isNested ? { key, line, text: indented } : asText();
}

function mendNestedLine(line: string): string {
  const spaced = line.replace(/^\s+/, (margin) => margin.replaceAll('\t', '  '));
  const [, start, value] = NESTED_FIELD.exec(spaced) ?? [];
  return value === undefined || isSound(parse(`key: ${value}`))
    ? spaced
    : `${start}${quote(unwrap(value.trim()))}`;
}

/** Takes off quotes that go around the whole, as in `'It's mine'`, and not those of `"this" or "that"`. */
function unwrap(text: string): string {
  const [, mark = '', inner] = /^(["'])(.*)\1$/.exec(text) ?? [];
  if (inner === undefined) return text;
  return !inner.includes(mark) || /\w/.test(inner.charAt(inner.indexOf(mark) + 1)) ? inner : text;
}

/** As JSON, which is YAML too. */
function quote(value: unknown): string {
  return JSON.stringify(value).replace(
    READ_UNALIKE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function quoteIfNeeded(word: string): string {
  return /^(?!(?:true|false|null|yes|no|on|off)$)[a-z](?:-?\w)*$/i.test(word) ? word : quote(word);
}

function parse(source: string, merge = true): Document {
  return parseDocument(source, { prettyErrors: false, logLevel: 'error', merge });
}

function isSound({ errors, warnings, contents }: Document): boolean {
  return errors.length === 0 && warnings.length === 0 && isMap(contents);
}

function plainValueOf(source: string): unknown {
  const document = parse(source, false);
  try {
    return isSound(document) ? document.toJS({ maxAliasCount: 0 }) : undefined;
  } catch {
    return undefined;
  }
}
