/**
 * Changes one setting in the text of a settings file and leaves the rest as the person wrote it.
 * jsonc-parser's own `modify` deletes or moves the comments beside a property, so the edits are made here.
 */
import { type Edit, type Node, applyEdits, createScanner } from 'jsonc-parser';
import { endOf, indentAt, laidOutLike, lineBreakOf } from '../storage/json.ts';
import { type Entry, FORMAT_VERSION, type SettingsDocument, parseDocument } from './document.ts';
import { type SettingValue, comparable } from './table.ts';

/** The new text. An undefined value removes the setting. */
export function withSetting(
  file: string,
  text: string,
  key: string,
  value: SettingValue | undefined,
): string {
  let document = parseDocument(file, text);
  const edit = (edits: Edit[]): void => {
    document = parseDocument(file, applyEdits(document.text, edits));
  };
  const matches = (): Entry[] =>
    document.entries.filter((entry) => comparable(entry.key) === comparable(key));

  if (!document.version) edit(insert(document, 'version', FORMAT_VERSION));
  if (value === undefined) {
    for (let [entry] = matches(); entry; [entry] = matches()) edit(remove(document.text, entry.property));
  } else if (matches().length > 0) {
    edit(matches().map((entry) => replace(entry.value, JSON.stringify(value))));
  } else {
    edit(insert(document, key, value));
  }
  return document.text;
}

/** Adds the key at the end of the deepest group that the file already has for it. */
function insert({ text, root, groups }: SettingsDocument, key: string, value: SettingValue): Edit[] {
  const depth = (group: Entry): number => comparable(group.key).split('.').length;
  const [group] = groups
    .filter((candidate) => comparable(key).startsWith(`${comparable(candidate.key)}.`))
    .sort((first, second) => depth(second) - depth(first));
  const parent = group?.value ?? root;

  const names = key.split('.').slice(group ? depth(group) : 0);
  const nested = names.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);
  const indent = parent ? indentAt(text, parent.offset) : '';
  const object = laidOutLike(text, nested, indent);

  if (!parent) {
    const lineBreak = lineBreakOf(text);
    const separator = /(^|[\r\n])$/.test(text) ? '' : lineBreak;
    return [{ offset: text.length, length: 0, content: separator + object + lineBreak }];
  }
  if (parent.type === 'null') return [replace(parent, object)];

  // The new property goes after any closing comment, and the comma before that comment.
  const end = endOf(parent);
  const contentEnd = text.slice(0, end - 1).trimEnd().length;
  const last = parent.children?.at(-1);
  const needsComma = last && markAfter(text, last, ',') === undefined;
  const start = needsComma ? endOf(last) : contentEnd;
  const content = `${needsComma ? ',' : ''}${text.slice(start, contentEnd)}${object.slice(1)}`;
  return [{ offset: start, length: end - start, content }];
}

/** Removes a property and one comma, and its line when nothing else is on it. */
function remove(text: string, property: Node): Edit[] {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = markAfter(text, property, ',') ?? (previous && markAfter(text, previous, ','));

  let start = property.offset;
  let end = comma === endOf(property) ? comma + 1 : endOf(property);
  const before = indentAt(text, start).length;
  const after = /^[ \t]*(\r\n?|\n)/.exec(text.slice(end))?.[0];
  if (after && /[\r\n]/.test(text.charAt(start - before - 1))) {
    start -= before;
    end += after.length;
  }

  const edits = [{ offset: start, length: end - start, content: commentsInside(text, property) }];
  if (comma !== undefined && comma !== endOf(property)) edits.push({ offset: comma, length: 1, content: '' });
  return edits;
}

/** Any comments between a property's key and its value. */
function commentsInside(text: string, { children: [name, value] = [] }: Node): string {
  const colon = name && markAfter(text, name, ':');
  if (!name || !colon || !value) return '';
  const between = text.slice(endOf(name), colon) + text.slice(colon + 1, value.offset);
  return between.trim() === '' ? '' : between;
}

function replace({ offset, length }: Node, content: string): Edit {
  return { offset, length, content };
}

/** Where the next token after `node` is, if it is `mark`. */
function markAfter(text: string, node: Node, mark: string): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === mark ? scanner.getTokenOffset() : undefined;
}
