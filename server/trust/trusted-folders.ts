/** The folders in which an editor with no trust of its own may run agents. One file holds them for every account. */
import { join } from 'node:path';
import * as z from 'zod';
import { Refusal, type FolderTrust } from '../protocol/index.ts';
import { writeAtomically } from '../storage/atomic-write.ts';
import { isWithin } from '../storage/paths.ts';
import { readVersionedJson } from '../storage/versioned-json.ts';
import { Serial } from '../team/serial.ts';

const FORMAT_VERSION = 1;
const Content = z.looseObject({
  version: z.literal(FORMAT_VERSION),
  folders: z.array(z.looseObject({ folder: z.string().min(1), at: z.number() })),
});
type Content = z.infer<typeof Content>;

const stores = new Map<string, TrustedFolders>();

/** Every caller in the process gets the same store, so that each hears of the others' changes. */
export function trustedFoldersOf(home: string): TrustedFolders {
  const store = stores.get(home) ?? new TrustedFolders(join(home, 'data', 'trust.json'));
  stores.set(home, store);
  return store;
}

/** Its callers give real paths, so that no link leads trust from one folder into another. */
export class TrustedFolders {
  private readonly listeners = new Set<() => Promise<void>>();
  private readonly writes = new Serial();

  constructor(private readonly path: string) {}

  async list(): Promise<{ folder: string; at: number }[]> {
    return (await this.read()).folders.map(({ folder, at }) => ({ folder, at }));
  }

  async get(folder: string): Promise<FolderTrust> {
    return trustIn(await this.read(), folder);
  }

  /** Resolves once every listener has acted on the change. */
  async set(folder: string, trusted: boolean): Promise<FolderTrust> {
    const trust = await this.writes.run(async () => {
      const content = await this.read();
      const others = content.folders.filter((entry) => entry.folder !== folder);
      const changed = { ...content, folders: trusted ? [...others, { folder, at: Date.now() }] : others };
      const result = trustIn(changed, folder);
      if (result.trusted && !trusted) {
        throw new Refusal(
          'invalid-input',
          `${folder} is trusted as a part of ${result.trustedBy}. Revoke that folder instead.`,
        );
      }
      if (changed.folders.length !== content.folders.length)
        await writeAtomically(this.path, Buffer.from(`${JSON.stringify(changed, null, 2)}\n`));
      return result;
    });
    await Promise.all([...this.listeners].map((listener) => listener()));
    return trust;
  }

  /** Returns a function that ends the calls. */
  onChange(listener: () => Promise<void>): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  /** A file that it does not understand trusts nothing, and is never written over. */
  private read(): Promise<Content> {
    const empty: Content = { version: FORMAT_VERSION, folders: [] };
    return readVersionedJson(this.path, { schema: Content, empty, remedy: 'trust your folders again' });
  }
}

function trustIn({ folders }: Content, folder: string): FolderTrust {
  const [outermost] = folders
    .map((entry) => entry.folder)
    .filter((trusted) => isWithin(trusted, folder))
    .sort((a, b) => a.length - b.length);
  return { folder, trusted: outermost !== undefined, trustedBy: outermost ?? null };
}
