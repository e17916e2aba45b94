/** What the app stores through `shell/write`. It lives in files, since the browser's storage goes with the port. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';

const VERSION = 1;
const Stored = z.object({ version: z.number(), value: z.unknown().optional() });

/** `project` is null for a value that every folder shares. */
export interface Shelf {
  project: string | null;
  key: string;
}

/** A file for each key, so that two windows never overwrite each other's keys. */
export class Shelves {
  /** Reads and writes keep the order that they were asked in. */
  #latest: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  read(shelf: Shelf): Promise<unknown> {
    return this.#inTurn(() => readValue(this.#pathOf(shelf)));
  }

  write(shelf: Shelf, value: unknown): Promise<void> {
    return this.#inTurn(async () => {
      const path = this.#pathOf(shelf);
      // Refuses to write over what a newer Band stored.
      await readValue(path);
      if (value === null || value === undefined) return rm(path, { force: true });
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const next = `${path}.${randomUUID()}`;
      try {
        await writeFile(next, JSON.stringify({ version: VERSION, ...shelf, value }), {
          mode: 0o600,
          flush: true,
        });
        await rename(next, path);
      } finally {
        await rm(next, { force: true });
      }
    });
  }

  #pathOf({ project, key }: Shelf): string {
    const name = createHash('sha256')
      .update(JSON.stringify([project, key]))
      .digest('hex');
    return join(this.folder, `${name}.json`);
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#latest.then(work);
    this.#latest = result.catch(() => undefined);
    return result;
  }
}

async function readValue(path: string): Promise<unknown> {
  let stored: z.infer<typeof Stored>;
  try {
    stored = Stored.parse(JSON.parse((await readFile(path, 'utf8')).replace(/^\ufeff/, '')));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw new Error(`Band cannot read ${path}. Mend or delete that file.`, { cause });
  }
  if (stored.version > VERSION) throw new Error(`A newer Band wrote ${path}. Update Band to use it.`);
  return stored.value ?? null;
}
