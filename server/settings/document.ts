/** Parses the text of a settings file into entries, however its keys are nested or spelled. */
import { type Node, type ParseError, getNodeValue, parseTree, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from '../protocol/refusal.ts';
import { lineAt } from '../storage/encoding.ts';
import { comparable, definitionsBelow } from './table.ts';

export const FORMAT_VERSION = 1;

export interface Entry {
  /** The dotted key, as the file spells it. */
  key: string;
  line: number;
  property: Node;
  value: Node;
}

export interface SettingsDocument {
  text: string;
  /** Missing when the file is empty or holds only comments. */
  root?: Node;
  version?: Entry;
  /** Properties such as `agents`, which hold other settings. Each is an object or null. */
  groups: Entry[];
  /** Every other property, known or not, in file order. */
  entries: Entry[];
}

const BACKSLASH_FIX = 'A backslash starts an escape here. Write each \\ of a path as \\\\, or use /.';
const SYNTAX_FIXES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'This is not JSON. Put keys and text in straight double quotes, and start comments with //.',
  InvalidNumberFormat: 'Write the number in plain digits, such as 30.',
  PropertyNameExpected: 'A key in double quotes is missing. Add it, or remove the extra comma.',
  ValueExpected: 'A value is missing. Add one, or remove the key.',
  ColonExpected: 'Add a colon after the key.',
  CommaExpected: 'Add a comma before this entry.',
  CloseBraceExpected: 'Add the closing }.',
  CloseBracketExpected: 'Add the closing ].',
  EndOfFileExpected: 'Put every setting inside one pair of { }.',
  UnexpectedEndOfComment: 'Close the comment with */.',
  UnexpectedEndOfString: 'Close the text with a double quote on the same line.',
  InvalidUnicode: BACKSLASH_FIX,
  InvalidEscapeCharacter: BACKSLASH_FIX,
};

/** Refuses a file whose structure or version Band cannot be sure of. Values are not checked here. */
export function parseDocument(file: string, text: string): SettingsDocument {
  const root = parseJson(file, text);
  const document: SettingsDocument = { text, root, groups: [], entries: [] };
  if (!root) return document;
  if (root.type !== 'object') {
    throw badSettings(file, lineAt(text, root.offset), 'Put every setting inside one pair of { }.');
  }

  const top = entriesOf(text, root, '');
  // First, because a newer format may give the other keys another shape.
  for (const entry of top.filter(isVersion)) checkVersion(file, entry);
  document.version = top.find(isVersion);

  const visit = (entry: Entry): void => {
    const [example] = definitionsBelow(entry.key);
    if (!example && !(comparable(entry.key) === 'band' && entry.value.type === 'object')) {
      document.entries.push(entry);
      return;
    }
    if (entry.value.type !== 'object' && entry.value.type !== 'null') {
      const fix = `"${entry.key}" is a group of settings. Give it a { } or use a whole key, such as "${example?.key}".`;
      throw badSettings(file, entry.line, fix);
    }
    document.groups.push(entry);
    entriesOf(text, entry.value, `${entry.key}.`).forEach(visit);
  };
  top.filter((entry) => !isVersion(entry)).forEach(visit);
  return document;
}

export function valueOf(entry: Entry): unknown {
  return getNodeValue(entry.value);
}

export function badSettings(file: string, line: number, fix: string): Refusal {
  return new Refusal('bad-settings', `${file}, line ${line}: ${fix}`);
}

function parseJson(file: string, text: string): Node | undefined {
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw badSettings(file, 1, 'The brackets are nested too deeply to read. Remove the extra ones.');
  }
  const [error] = errors;
  if (!error) return root;
  const fix =
    SYNTAX_FIXES[printParseErrorCode(error.error)] ?? 'This is not JSON. Remove the stray character.';
  throw badSettings(file, lineAt(text, error.offset), fix);
}

function entriesOf(text: string, object: Node, keyPrefix: string): Entry[] {
  let line = lineAt(text, object.offset);
  let offset = object.offset;
  return (object.children ?? []).flatMap((property) => {
    line += lineAt(text.slice(offset, property.offset), Infinity) - 1;
    offset = property.offset;
    const [name, value] = property.children ?? [];
    return name && value ? [{ key: `${keyPrefix}${name.value}`, line, property, value }] : [];
  });
}

function isVersion(entry: Entry): boolean {
  return comparable(entry.key) === 'version';
}

function checkVersion(file: string, entry: Entry): void {
  const { type, value } = entry.value;
  const version = type === 'number' || type === 'string' ? Number(value) : NaN;
  if (version === FORMAT_VERSION) return;
  const fix =
    version > FORMAT_VERSION
      ? `A newer Band wrote this file (version ${version}; this Band reads version ${FORMAT_VERSION}). Update Band.`
      : `"${entry.key}" must be ${FORMAT_VERSION}. Correct it or remove it.`;
  throw badSettings(file, entry.line, fix);
}
