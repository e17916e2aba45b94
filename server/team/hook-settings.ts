/** Installs and removes Band's hooks in the settings file that belongs to Claude Code and to the person. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, realpath, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../harness/coding-agent.ts';
import { hookCommand, hooksFolder, writeLauncher } from '../harness/hooks/launcher.ts';
import {
  inspectHooks,
  settingsFile,
  SettingsMistake,
  withHooks,
  withoutHooks,
} from '../harness/hooks/settings-text.ts';
import { errorMessage, type HooksState, Refusal } from '../protocol/index.ts';
import { writeAtomically } from '../storage/atomic-write.ts';
import { badSettings } from '../settings/document.ts';
import { type DecodedText, decodeText, encodeText, lineAt } from '../storage/encoding.ts';
import { Serial } from './serial.ts';

const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** Stands in for a file that is blank or missing. */
const NO_SETTINGS = '{}\n';

/** What removal cannot tell from the file. It is no copy, since settings may hold keys. */
const Receipt = z.object({
  version: z.literal(1),
  empties: z.record(z.string(), z.string()),
  /** The white space that the file consisted of. */
  blank: z.string().optional(),
  created: z.enum(['file', 'folder']).optional(),
});
type Receipt = z.infer<typeof Receipt>;

type Loaded = DecodedText & { before: Pick<Receipt, 'blank' | 'created'> };
type Change = HooksState & { changed: boolean };

export class HookSettings {
  private readonly changes = new Serial();
  private readonly command: string;

  /** `prepare` makes sure of the launcher that the hooks run. */
  constructor(
    private readonly home: string,
    private readonly prepare = writeLauncher,
  ) {
    this.command = hookCommand(home);
  }

  async state(environment: Environment): Promise<HooksState> {
    const file = settingsFile(environment);
    try {
      const { text } = await load(file);
      const { state, disabled } = explained(file, text, () => inspectHooks(text, this.command));
      const problem = `${file} sets "disableAllHooks", so Claude Code runs no hook. Remove that setting.`;
      return { installed: state === 'installed', state, file, ...(disabled && { problem }) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { installed: false, state: 'unreadable', file, problem: error.message };
    }
  }

  install(environment: Environment): Promise<Change> {
    return this.change(environment, (file) => this.addTo(file));
  }

  remove(environment: Environment): Promise<Change> {
    return this.change(environment, (file) => this.removeFrom(file));
  }

  private change(environment: Environment, edit: (file: string) => Promise<boolean>): Promise<Change> {
    return this.changes.run(async () => {
      const changed = await edit(settingsFile(environment));
      return { ...(await this.state(environment)), changed };
    });
  }

  private async addTo(file: string): Promise<boolean> {
    this.prepare(this.home);
    const { text, encoding, before } = await load(file);
    const { state } = explained(file, text, () => inspectHooks(text, this.command));
    if (state === 'installed') return false;

    const added = withHooks(text, this.command);
    const earlier = state === 'partial' ? await this.readReceipt(file) : undefined;
    const empties = { ...added.empties, ...earlier?.empties };
    const receipt: Receipt = { version: 1, ...before, ...earlier, empties };
    await writeAtomically(this.receiptFile(file), Buffer.from(JSON.stringify(receipt)));
    // Claude Code writes this file too, and may have done so while the receipt went to disk.
    if ((await load(file)).text !== text) return this.addTo(file);
    await writing(file, () => writeAtomically(file, encodeText(added.text, encoding)));
    return true;
  }

  private async removeFrom(file: string): Promise<boolean> {
    const { empties = {}, blank, created } = (await this.readReceipt(file)) ?? {};
    const { text, encoding } = await load(file);
    const rest = explained(file, text, () => withoutHooks(text, empties));
    if (rest === text) return false;

    await writing(file, async () => {
      if (rest !== NO_SETTINGS || !created) {
        return writeAtomically(file, encodeText(rest === NO_SETTINGS ? (blank ?? rest) : rest, encoding));
      }
      // The target, so that a link which led nowhere stays.
      await rm(await realpath(file));
      if (created === 'folder') await rmdir(dirname(file)).catch(() => undefined);
    });
    await rm(this.receiptFile(file), { force: true });
    return true;
  }

  private async readReceipt(file: string): Promise<Receipt | undefined> {
    try {
      return Receipt.parse(JSON.parse(await readFile(this.receiptFile(file), 'utf8')));
    } catch {
      return undefined;
    }
  }

  private receiptFile(file: string): string {
    const name = createHash('sha256').update(file).digest('hex').slice(0, 16);
    return join(hooksFolder(this.home), 'installs', `${name}.json`);
  }
}

async function load(file: string): Promise<Loaded> {
  if (!isAbsolute(file)) {
    const fix = 'Set CLAUDE_CONFIG_DIR to an absolute path.';
    throw new Refusal('bad-settings', `${file} names another file in every folder. ${fix}`);
  }
  let bytes = Buffer.alloc(0);
  let created: Receipt['created'];
  try {
    const found = await stat(file);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > MAX_FILE_BYTES) throw new Error('it is larger than 8 MB');
    bytes = await readFile(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') {
      throw new Refusal(
        'bad-settings',
        `Cannot read ${file}: ${errorMessage(error)}. Correct that and try again.`,
      );
    }
    created = existsSync(dirname(file)) ? 'file' : 'folder';
  }
  const { text, encoding, invalidLine } = decodeText(bytes);
  if (invalidLine !== undefined) {
    throw badSettings(
      file,
      invalidLine,
      `This is not ${encoding.name.toUpperCase()} text. Save the file as UTF-8.`,
    );
  }
  if (text.trim() !== '') return { text, encoding, before: {} };
  return { text: NO_SETTINGS, encoding, before: { blank: text, created } };
}

function explained<Result>(file: string, text: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError)
      throw badSettings(file, 1, 'The brackets are nested too deeply to read.');
    if (!(error instanceof SettingsMistake)) throw error;
    throw badSettings(file, lineAt(text, error.offset), `${error.message} Band has left the file as it is.`);
  }
}

async function writing(file: string, write: () => Promise<void>): Promise<void> {
  try {
    // The system would let root write it, and anyone delete it.
    const mode = (await stat(file).catch(() => undefined))?.mode;
    if (mode !== undefined && (mode & 0o222) === 0) throw new Error('it is read-only');
    await write();
  } catch (error) {
    const fix = 'Make the file and its folder writable, and try again.';
    throw new Refusal('bad-settings', `Cannot change ${file}: ${errorMessage(error)}. ${fix}`);
  }
}
