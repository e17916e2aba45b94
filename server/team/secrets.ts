/** The places where the server can keep a secret: a file of its own, and the storage of each connected editor. */
import { chmod } from 'node:fs/promises';
import * as z from 'zod';
import { writeAtomically } from '../storage/atomic-write.ts';
import { ignoreMissing } from '../storage/files.ts';
import { readVersionedJson } from '../storage/versioned-json.ts';
import { Serial } from './serial.ts';

const FORMAT_VERSION = 1;
const Content = z.looseObject({
  version: z.literal(FORMAT_VERSION),
  secrets: z.record(z.string(), z.string()),
});

/** A key starts with its feature, as in `mcp/…`. */
export interface SecretStore {
  readonly kind: 'editor' | 'file';
  keys(): Promise<string[]>;
  get(key: string): Promise<string | undefined>;
  /** Undefined deletes it. */
  set(key: string, value: string | undefined): Promise<void>;
}

export class Secrets {
  readonly file: SecretStore;
  private readonly editors = new Set<SecretStore>();

  constructor(path: string) {
    this.file = new SecretFile(path);
  }

  /** Those that can be reached now. Two windows may stand for one storage. */
  get stores(): SecretStore[] {
    return [...this.editors, this.file];
  }

  /** Returns a function that withdraws it. */
  offer(store: SecretStore): () => void {
    this.editors.add(store);
    return () => void this.editors.delete(store);
  }
}

/** Not encrypted: only its owner can read it. */
class SecretFile implements SecretStore {
  readonly kind = 'file';
  private readonly writes = new Serial();

  constructor(private readonly path: string) {}

  async keys(): Promise<string[]> {
    return Object.keys((await this.read()).secrets);
  }

  async get(key: string): Promise<string | undefined> {
    const { secrets } = await this.read();
    return Object.hasOwn(secrets, key) ? secrets[key] : undefined;
  }

  set(key: string, value: string | undefined): Promise<void> {
    return this.writes.run(async () => {
      const content = await this.read();
      if (content.secrets[key] === value) return;
      // A copy from a backup may have come back readable, and a write keeps the mode that it finds.
      await chmod(this.path, 0o600).catch(ignoreMissing);
      const changed = { ...content, secrets: { ...content.secrets, [key]: value } };
      await writeAtomically(this.path, Buffer.from(`${JSON.stringify(changed, null, 2)}\n`));
    });
  }

  private read(): Promise<z.infer<typeof Content>> {
    const empty: z.infer<typeof Content> = { version: FORMAT_VERSION, secrets: {} };
    return readVersionedJson(this.path, { schema: Content, empty, remedy: 'sign in again' });
  }
}
