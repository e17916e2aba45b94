/**
 * Changes one price in the text of prices.json and leaves the rest as the person wrote it.
 * jsonc-parser's own `modify` deletes or moves the comments beside a property.
 */
import { applyEdits, createScanner, type Edit, type Node } from 'jsonc-parser';
import type { Rates } from '../../protocol/index.ts';
import { type Field, FORMAT_VERSION, PriceDocument, RATE_NAMES } from './price-document.ts';

export const TEMPLATE = `// Your prices, in US dollars for a million tokens. They go before Band's built-in ones, which
// "band prices" lists, and apply where a coding tool reports tokens and no cost. Saving this file
// also corrects the estimates of past turns.
{
  "version": ${FORMAT_VERSION},
  "models": {
    // "my-model": { "input": 2, "cachedInput": 0.2, "output": 10 },
  }
}
`;

export function withPrice(file: string, text: string, model: string, rates: Rates): string {
  const document = new PriceDocument(file, text);
  const again = (...edits: Edit[]): string => withPrice(file, applyEdits(text, edits), model, rates);
  const lineBreak = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const { root, version, models } = document;
  if (!root) {
    const content = (text ? `\n${TEMPLATE}` : TEMPLATE).replaceAll('\n', lineBreak);
    return again({ offset: text.length, length: 0, content });
  }
  if (!models) return again(prepend(root, `${lineBreak}  "models": {${lineBreak}  }`));
  if (!version) return again(prepend(root, `${lineBreak}  "version": ${FORMAT_VERSION}`));

  const whole = `{ ${RATE_NAMES.map((name) => `"${name}": ${rates[name]}`).join(', ')} }`;
  const [entry, repeat] = document.entriesFor(model);
  if (repeat) return again(...removal(text, repeat));
  if (!entry)
    return applyEdits(text, [prepend(models, `${lineBreak}    ${JSON.stringify(model)}: ${whole}`)]);
  if (!isReadable(document, entry)) return applyEdits(text, [replace(entry.value, whole)]);
  const nodes = document.rateNodes(entry.value);
  const edits = RATE_NAMES.map((name) => {
    const node = nodes.get(name);
    return node ? replace(node, String(rates[name])) : prepend(entry.value, ` "${name}": ${rates[name]}`);
  });
  return applyEdits(text, edits);
}

export function withoutPrice(file: string, text: string, model: string): string {
  const [entry] = new PriceDocument(file, text).entriesFor(model);
  return entry ? withoutPrice(file, applyEdits(text, removal(text, entry)), model) : text;
}

function isReadable(document: PriceDocument, entry: Field): boolean {
  try {
    document.ratesOf(entry);
    return true;
  } catch {
    return false;
  }
}

function prepend(object: Node, property: string): Edit {
  return { offset: object.offset + 1, length: 0, content: property + (object.children?.length ? ',' : '') };
}

function replace({ offset, length }: Node, content: string): Edit {
  return { offset, length, content };
}

/** Takes one comma along, and the line if nothing else is on it. */
function removal(text: string, { property }: Field): Edit[] {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous));
  const isAttached = comma === property.offset + property.length;
  const end = property.offset + property.length + Number(isAttached);
  const lineStart = /(\r\n?|\n)[ \t]*$/.exec(text.slice(0, property.offset))?.index;
  const isAlone = lineStart !== undefined && /^[ \t]*[\r\n]/.test(text.slice(end));
  const offset = isAlone ? lineStart : property.offset;
  const edits = [{ offset, length: end - offset, content: '' }];
  return comma === undefined || isAttached ? edits : [...edits, { offset: comma, length: 1, content: '' }];
}

function commaAfter(text: string, { offset, length }: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset + length);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}
