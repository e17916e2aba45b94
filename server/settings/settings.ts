/** Reads and changes settings.json, which people edit too. Nothing is cached, so their edits apply at once. */
import { EventEmitter } from 'node:events';
import { watchFile } from 'node:fs';
import { Refusal, errorMessage } from '../protocol/refusal.ts';
import type { Setting } from '../protocol/server.ts';
import { oneLine } from '../protocol/wording.ts';
import { writeAtomically } from '../storage/atomic-write.ts';
import { type Entry, badSettings, parseDocument, valueOf } from './document.ts';
import { withSetting } from './edit.ts';
import { type DecodedText, encodeText } from '../storage/encoding.ts';
import { readSmallTextFile } from '../storage/small-text-file.ts';
import {
  type Definition,
  type SettingValue,
  type Settings,
  assemble,
  convert,
  definitions,
  definitionsBelow,
  findDefinition,
} from './table.ts';

export type { Settings };

const WATCH_MS = 1000;

/** Every failure is a `Refusal`: `invalid-input` for the caller's key or value, `bad-settings` for the file. */
export class SettingsFile {
  /** `changed` fires after `set` has written a key, and for any change to the file once `watch` was called. */
  readonly events = new EventEmitter<{ changed: [key?: string] }>().setMaxListeners(0);
  private lastWrite: Promise<unknown> = Promise.resolve();
  private isWatched = false;

  constructor(readonly path: string) {}

  async read(): Promise<Settings> {
    return assemble(await this.values());
  }

  /** Every setting, or those at or below a dotted key. */
  async list(key?: string): Promise<Setting[]> {
    const chosen = key ? definitionsAt(key) : definitions;
    const values = await this.values();
    return chosen.map((definition) => describe(definition, values.get(definition.key)));
  }

  /** Null, or empty text, restores the default. Other bad values in the file do not stand in the way. */
  async set(key: string, given: Setting['value']): Promise<Setting> {
    const definition = findDefinition(key);
    if (!definition) throw unknownKey(key);
    const { value, expected } = convert(definition, given);
    if (expected) throw new Refusal('invalid-input', wrongValue(definition.key, expected, given));

    const unset = given === null || String(given).trim() === '';
    await this.inTurn(() => this.write(definition.key, unset ? undefined : value));
    this.events.emit('changed', definition.key);
    return describe(definition, value);
  }

  /** For edits by hand. It polls, since editors replace the file, and it keeps no process alive. */
  watch(): void {
    if (!this.isWatched)
      watchFile(this.path, { persistent: false, interval: WATCH_MS }, () => this.events.emit('changed'));
    this.isWatched = true;
  }

  /** For a value that Band found, which must not replace one that the person gave. */
  setUnlessGiven(key: string, value: SettingValue): Promise<void> {
    return this.inTurn(async () => {
      if ((await this.values()).get(key) === undefined) await this.write(key, value);
    });
  }

  /** What in the file has no effect: unknown keys, and settings that a later line gives again. */
  async warnings(): Promise<string[]> {
    const entries = await this.entries();
    const last = new Map(entries.map((entry) => [findDefinition(entry.key), entry]));
    return entries.flatMap((entry) => {
      const definition = findDefinition(entry.key);
      const winner = last.get(definition);
      const place = `${this.path}, line ${entry.line}: ${quoted(entry.key)}`;
      if (!definition) {
        return entry.key === '$schema'
          ? []
          : `${place} is not a setting and is ignored. \`band config get\` lists them.`;
      }
      return winner === entry ? [] : `${place} is ignored, because line ${winner?.line} sets it again.`;
    });
  }

  private inTurn(change: () => Promise<void>): Promise<void> {
    const write = this.lastWrite.then(change);
    this.lastWrite = write.catch(() => undefined);
    return write;
  }

  private async values(): Promise<Map<string, SettingValue | undefined>> {
    const values = new Map<string, SettingValue | undefined>();
    for (const entry of await this.entries()) {
      const definition = findDefinition(entry.key);
      if (!definition) continue;
      const { value, expected } = convert(definition, valueOf(entry));
      if (expected) throw badSettings(this.path, entry.line, wrongValue(entry.key, expected, valueOf(entry)));
      values.set(definition.key, value);
    }
    return values;
  }

  private async entries(): Promise<Entry[]> {
    return parseDocument(this.path, (await this.load()).text).entries;
  }

  private async load(): Promise<DecodedText> {
    const decoded = await readSmallTextFile(this.path).catch((error: unknown) => {
      const fix = 'Correct that, or move it away to use the defaults.';
      throw new Refusal('bad-settings', `Cannot read ${this.path}: ${errorMessage(error)}. ${fix}`);
    });
    if (decoded.invalidLine === undefined) return decoded;
    const fix = `This is not ${decoded.encoding.name.toUpperCase()} text. Save the file as UTF-8.`;
    throw badSettings(this.path, decoded.invalidLine, fix);
  }

  private async write(key: string, value: SettingValue | undefined): Promise<void> {
    const { text, encoding } = await this.load();
    const changed = withSetting(this.path, text, key, value);
    if (changed === text) return;
    try {
      await writeAtomically(this.path, encodeText(changed, encoding));
    } catch (error) {
      const fix = 'Check that the file and its folder can be written, and that the disk has room.';
      throw new Refusal('bad-settings', `Cannot write ${this.path}: ${errorMessage(error)}. ${fix}`);
    }
  }
}

function definitionsAt(key: string): Definition[] {
  const exact = findDefinition(key);
  const found = exact ? [exact] : definitionsBelow(key);
  if (found.length === 0) throw unknownKey(key);
  return found;
}

function describe(definition: Definition, value: SettingValue | undefined): Setting {
  const { key, description } = definition;
  return { key, value: value ?? convert(definition, null).value ?? null, description };
}

function unknownKey(key: string): Refusal {
  const keys = definitions.map((definition) => definition.key).join(', ');
  return new Refusal('invalid-input', `${quoted(key)} is not a setting. The settings are: ${keys}.`);
}

function wrongValue(key: string, expected: string, given: unknown): string {
  return `${key} must be ${expected}, not ${quoted(given)}.`;
}

function quoted(value: unknown): string {
  return oneLine(typeof value === 'number' ? String(value) : JSON.stringify(value), 100);
}
