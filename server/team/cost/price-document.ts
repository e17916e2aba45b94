/** Parses the text of prices.json. Whatever it cannot be sure of is refused with its line. */
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { oneLine, parseRate, type Price, Rates, Refusal } from '../../protocol/index.ts';
import { lineAt } from '../../storage/encoding.ts';
import { modelKey } from './price-table.ts';

export const FORMAT_VERSION = 1;
export const RATE_NAMES = Rates.keyof().options;

const SHAPE = `{ "version": ${FORMAT_VERSION}, "models": { "MODEL": { "input": 2, "output": 10 } } }`;

export interface Field {
  name: string;
  property: Node;
  value: Node;
}

export class PriceDocument {
  /** Missing when the file is empty or holds only comments. */
  readonly root: Node | undefined;
  readonly version: Node | undefined;
  readonly models: Node | undefined;

  /** Checks the structure only, so that a bad price can still be replaced or removed. */
  constructor(
    private readonly file: string,
    readonly text: string,
  ) {
    this.root = this.parse();
    if (this.root && this.root.type !== 'object') throw this.fault(this.root, `Write the file as ${SHAPE}.`);
    // First, because a newer format may have other keys.
    this.version = fieldsOf(this.root).find(({ name }) => spelling(name) === 'version')?.value;
    if (this.version) this.checkVersion(this.version);
    this.models = this.named(this.root, ['version', 'models', '$schema']).get('models');
    if (this.models && this.models.type !== 'object')
      throw this.fault(this.models, `"models" must have a key for each model, as in ${SHAPE}.`);
  }

  prices(): Price[] {
    const seen = new Map<string, Node>();
    return fieldsOf(this.models).map((entry) => {
      const earlier = seen.get(modelKey(entry.name));
      if (earlier) throw this.repeated(entry, earlier);
      seen.set(modelKey(entry.name), entry.property);
      return { model: entry.name.trim(), ...this.ratesOf(entry), source: 'file' };
    });
  }

  entriesFor(model: string): Field[] {
    return fieldsOf(this.models).filter(({ name }) => modelKey(name) === modelKey(model));
  }

  ratesOf({ name, value }: Field): Rates {
    const given = this.rateNodes(value);
    const rate = (key: keyof Rates): number => {
      const node = given.get(key);
      if (!node) throw this.fault(value, `${quoted(name)} needs "${key}", in dollars for a million tokens.`);
      const amount =
        node.type === 'string' ? parseRate(node.value) : Rates.shape[key].safeParse(node.value).data;
      if (amount !== undefined) return amount;
      throw this.fault(node, `"${key}" must be dollars from 0 to 1000000, written like 1.25.`);
    };
    const input = rate('input');
    return {
      input,
      cachedInput: given.has('cachedInput') ? rate('cachedInput') : input,
      output: rate('output'),
    };
  }

  rateNodes(entry: Node): Map<keyof Rates, Node> {
    return this.named(entry, RATE_NAMES);
  }

  /** An unknown key is refused, because a misspelt rate would otherwise give wrong figures in silence. */
  private named<Key extends string>(object: Node | undefined, keys: Key[]): Map<Key, Node> {
    const found = new Map<Key, Node>();
    for (const field of fieldsOf(object)) {
      const key = keys.find((known) => spelling(known) === spelling(field.name));
      if (!key)
        throw this.fault(field.property, `${quoted(field.name)} is not a key here. Use ${keys.join(', ')}.`);
      const earlier = found.get(key);
      if (earlier) throw this.repeated(field, earlier);
      found.set(key, field.value);
    }
    return found;
  }

  private parse(): Node | undefined {
    const errors: ParseError[] = [];
    let root: Node | undefined;
    try {
      root = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw this.fault({ offset: 0 }, 'The brackets are nested too deeply to read. Remove the extra ones.');
    }
    const [error] = errors;
    if (!error) return root;
    const what = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw this.fault(error, `This is not valid JSON (${what}). Check the commas, quotes and braces.`);
  }

  private checkVersion(node: Node): void {
    const version = node.type === 'number' || node.type === 'string' ? Number(node.value) : NaN;
    if (version === FORMAT_VERSION) return;
    throw this.fault(
      node,
      version > FORMAT_VERSION
        ? `A newer Band wrote this file (version ${version}). Update Band.`
        : `"version" must be ${FORMAT_VERSION}.`,
    );
  }

  private repeated({ name, property }: Field, earlier: Node): Refusal {
    const line = lineAt(this.text, earlier.offset);
    return this.fault(property, `${quoted(name)} is already on line ${line}. Remove one of the two.`);
  }

  private fault({ offset }: { offset: number }, fix: string): Refusal {
    return new Refusal('bad-settings', `${this.file}, line ${lineAt(this.text, offset)}: ${fix}`);
  }
}

function fieldsOf(object: Node | undefined): Field[] {
  if (object?.type !== 'object') return [];
  return (object.children ?? []).flatMap((property) => {
    const [name, value] = property.children ?? [];
    return name && value ? [{ name: String(name.value), property, value }] : [];
  });
}

/** `cachedInput`, `cached_input` and `Cached-Input` are one key. */
function spelling(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

function quoted(name: string): string {
  return JSON.stringify(oneLine(name, 100));
}
