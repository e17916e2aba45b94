/**
 * Writes the person's changes to VS Code's `band.*` settings through to the server. It records what it wrote, so that
 * a change made while disconnected is noticed, and a setting that was left alone never undoes `band config`.
 */
import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { errorMessage, Setting } from '../../server/protocol/index.ts';

type Value = Setting['value'];

/** The values last written to each `BAND_HOME`, by key. */
const Written = z.object({
  version: z.literal(1),
  homes: z.record(z.string(), z.record(z.string(), Setting.shape.value)),
});
type Written = z.infer<typeof Written>;

export interface SettingsWriterOptions {
  /** A file on the server's machine. VS Code's own state would be shared by every remote machine. */
  recordPath: string;
  home: string;
  /** Every key, without `band.`, with the value that the person gave it or else undefined. */
  chosen: () => Record<string, unknown>;
  warn: (problem: string) => void;
}

export class SettingsWriter {
  private last = Promise.resolve();

  constructor(private readonly options: SettingsWriterOptions) {}

  /** Never rejects. What could not be written is reported, and tried again the next time. */
  writeChanges(set: (key: string, value: Value) => Promise<unknown>): Promise<void> {
    this.last = this.last
      .then(() => this.write(set))
      .catch((error) => this.options.warn(`Band could not record its settings: ${errorMessage(error)}`));
    return this.last;
  }

  private async write(set: (key: string, value: Value) => Promise<unknown>): Promise<void> {
    const { home, chosen, warn } = this.options;
    const record = await this.load();
    const written = (record.homes[home] ??= {});
    for (const [key, given] of Object.entries(chosen())) {
      try {
        const value = serverValue(key, given);
        if (value === (written[key] ?? null)) continue;
        await set(key, value);
        written[key] = value;
      } catch (error) {
        warn(`The setting band.${key} was not applied: ${errorMessage(error)}`);
        continue;
      }
      await this.save(record);
    }
  }

  private async load(): Promise<Written> {
    try {
      return Written.parse(JSON.parse(await readFile(this.options.recordPath, 'utf8')));
    } catch {
      return { version: 1, homes: {} };
    }
  }

  /** Whole or not at all, since every window writes it after the same change. */
  private async save(record: Written): Promise<void> {
    const { recordPath } = this.options;
    const temporary = `${recordPath}.${randomUUID()}`;
    await mkdir(dirname(recordPath), { recursive: true });
    await writeFile(temporary, JSON.stringify(record));
    await rename(temporary, recordPath);
  }
}

/** Null restores the default. */
function serverValue(key: string, given: unknown): Value {
  if (given === undefined) return null;
  // Whoever typed something else here wanted quiet, not the default.
  if (key.startsWith('notifications.')) return given === true;
  const { success, data } = Setting.shape.value.safeParse(given);
  if (!success) throw new Error('It must be one value, not a list or an object.');
  return data;
}
