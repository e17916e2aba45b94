/**
 * Records of files that are uploaded and not yet sent, so that their chips outlast the window. Each has a file of
 * its own, since windows share the folder. They are tiny, and synchronous so that no change overtakes another.
 */
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { StagedFile } from '../../ui/shell.ts';

const VERSION = 1;

const KeptUpload = z.object({
  version: z.literal(VERSION),
  pickedAt: z.number(),
  // The id becomes part of a path.
  file: StagedFile.required({ attachment: true }).extend({ id: z.uuid() }),
});
type KeptUpload = z.infer<typeof KeptUpload>;

export class KeptUploads {
  constructor(private readonly folder: string) {}

  /** Passes over a record that is damaged, or that a newer Band wrote, and leaves it alone. */
  read(roomId: string): KeptUpload[] {
    const folder = this.#folderOf(roomId);
    return (attempt(() => readdirSync(folder)) ?? []).flatMap(
      (name) => attempt(() => KeptUpload.parse(JSON.parse(readFileSync(join(folder, name), 'utf8')))) ?? [],
    );
  }

  /** False if the disk refuses. The file can still be sent from this window. */
  keep(roomId: string, file: StagedFile, pickedAt: number): boolean {
    try {
      mkdirSync(this.#folderOf(roomId), { recursive: true, mode: 0o700 });
      const record = JSON.stringify({ version: VERSION, pickedAt, file });
      writeFileSync(this.#pathOf(roomId, file.id), record, { mode: 0o600 });
      return true;
    } catch {
      return false;
    }
  }

  forget(roomId: string, id: string): void {
    attempt(() => rmSync(this.#pathOf(roomId, id), { force: true }));
  }

  #pathOf(roomId: string, id: string): string {
    return join(this.#folderOf(roomId), `${id}.json`);
  }

  #folderOf(roomId: string): string {
    return join(this.folder, createHash('sha256').update(roomId).digest('hex'));
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
