/** Reads and changes prices.json, which people edit too. */
import { EventEmitter } from 'node:events';
import { watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { errorMessage, oneLine, type Price, type Rates, Refusal } from '../../protocol/index.ts';
import { writeAtomically } from '../../storage/atomic-write.ts';
import { type DecodedText, encodeText } from '../../storage/encoding.ts';
import { readSmallTextFile } from '../../storage/small-text-file.ts';
import { Serial } from '../serial.ts';
import { PriceDocument, RATE_NAMES } from './price-document.ts';
import { TEMPLATE, withoutPrice, withPrice } from './price-edits.ts';
import { PriceTable } from './price-table.ts';

const POLL_MILLISECONDS = 1000;

export class PriceFile {
  /** `changed` fires when a read finds other prices than the read before it. */
  readonly events = new EventEmitter<{ changed: [] }>();
  private readonly access = new Serial();
  private nextRead: Promise<PriceTable> | undefined;
  private last: { text: string | undefined; table: PriceTable } | undefined;

  constructor(readonly path: string) {}

  /** Never fails: a broken file gives the built-in prices and a `problem`. The rooms of a list share one read. */
  table(): Promise<PriceTable> {
    this.nextRead ??= this.access.run(() => {
      this.nextRead = undefined;
      return this.read();
    });
    return this.nextRead;
  }

  /** Polls, because a watcher misses a file that is made later, replaced on saving, or behind a link. */
  watch(): void {
    watchFile(this.path, { interval: POLL_MILLISECONDS, persistent: false }, () => void this.table());
  }

  /** A rate that is left out stays, but cached input is never left dearer than input. */
  set(model: string, given: Partial<Rates>): Promise<Price> {
    return this.access.run(async () => {
      const table = await this.read();
      // The rates to keep may be in the part of the file that cannot be read.
      if (table.problem && RATE_NAMES.some((name) => given[name] === undefined))
        throw new Refusal('bad-settings', table.problem);
      const present = table.find(model);
      const [input, output] = [given.input ?? present?.input, given.output ?? present?.output];
      if (input === undefined || output === undefined) {
        const fix = 'Give both its input and its output price.';
        throw new Refusal('invalid-input', `${oneLine(model, 100)} has no price yet. ${fix}`);
      }
      const cachedInput = given.cachedInput ?? Math.min(present?.cachedInput ?? input, input);
      const rates = { input, cachedInput, output };
      await this.rewrite((text) => withPrice(this.path, text, model, rates));
      return { model, ...rates, source: 'file' };
    });
  }

  unset(model: string): Promise<void> {
    return this.access.run(async () => {
      if (await this.rewrite((text) => withoutPrice(this.path, text, model))) return;
      const fix = '"band prices" lists yours first; a built-in one can only be set to another.';
      throw new Refusal('not-found', `You have set no price for ${oneLine(model, 100)}. ${fix}`);
    });
  }

  /** Leaves a file alone that holds anything, readable or not. */
  ensure(): Promise<void> {
    return this.access.run(async () => {
      const found = await stat(this.path).catch(() => undefined);
      if (!found || (found.isFile() && found.size === 0)) await this.rewrite((text) => text || TEMPLATE);
    });
  }

  private async read(): Promise<PriceTable> {
    const before = this.last;
    let text: string | undefined;
    let table: PriceTable;
    try {
      ({ text } = await this.load());
      if (before && before.text === text) return before.table;
      table = new PriceTable(new PriceDocument(this.path, text).prices());
    } catch (error) {
      table = new PriceTable([], `${errorMessage(error)} Until then, only the built-in prices apply.`);
    }
    this.last = { text, table };
    if (before && (before.text !== text || before.table.problem !== table.problem))
      this.events.emit('changed');
    return table;
  }

  private async load(): Promise<DecodedText> {
    const decoded = await readSmallTextFile(this.path).catch((error: unknown) => {
      const fix = 'Correct that.';
      throw new Refusal('bad-settings', `Cannot read ${this.path}: ${errorMessage(error)}. ${fix}`);
    });
    if (decoded.invalidLine === undefined) return decoded;
    const fix = `This is not ${decoded.encoding.name.toUpperCase()} text. Save the file as UTF-8.`;
    throw new Refusal('bad-settings', `${this.path}, line ${decoded.invalidLine}: ${fix}`);
  }

  /** Resolves to whether the text changed. */
  private async rewrite(change: (text: string) => string): Promise<boolean> {
    const { text, encoding } = await this.load();
    const changed = change(text);
    if (changed === text) return false;
    try {
      await writeAtomically(this.path, encodeText(changed, encoding));
    } catch (error) {
      const fix = 'Check that the file and its folder can be written, and that the disk has room.';
      throw new Refusal('bad-settings', `Cannot write ${this.path}: ${errorMessage(error)}. ${fix}`);
    }
    await this.read();
    return true;
  }
}
