/** The file that says which account is current, so that the server starts without the hub. It holds no secret. */
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { Refusal } from '../protocol/index.ts';
import { writeAtomically } from '../storage/atomic-write.ts';
import { Serial } from '../team/serial.ts';

const FORMAT_VERSION = 1;

export const SignedIn = z.object({
  url: z.string(),
  person: z.object({ id: z.string(), name: z.string() }),
  dialect: z.enum(['team', 'published']),
  features: z.array(z.string()),
  /** What the credential is, where it is, and its name there. */
  credential: z.object({
    kind: z.enum(['key', 'session']),
    keptIn: z.enum(['editor', 'file']),
    name: z.string(),
  }),
});
export type SignedIn = z.infer<typeof SignedIn>;

const Content = z.looseObject({
  version: z.literal(FORMAT_VERSION),
  /** Null on the local account. */
  signedIn: SignedIn.nullable(),
  lastUrl: z.string().optional(),
  /** Credentials that are still to be deleted, from an editor that was closed at the time. */
  discarded: z.array(z.object({ name: z.string(), revoke: z.boolean() })).default([]),
});
type Content = z.infer<typeof Content>;

export class AccountRecord {
  content: Content = { version: FORMAT_VERSION, signedIn: null, discarded: [] };
  /** Why the file could not be used, until it is written again. */
  problem: string | undefined;
  private isNewer = false;
  private readonly writes = new Serial();

  private constructor(private readonly path: string) {}

  /** Never fails: the local account works whatever the file holds. */
  static async load(path: string): Promise<AccountRecord> {
    const record = new AccountRecord(path);
    let json: unknown;
    try {
      json = JSON.parse((await readFile(path, 'utf8')).trim());
      record.content = Content.parse(json);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return record;
      record.isNewer = z.object({ version: z.number().gt(FORMAT_VERSION) }).safeParse(json).success;
      const fault = record.isNewer
        ? 'was written by a newer Band. Update Band.'
        : 'cannot be read. Sign in again.';
      record.problem = `Band is on the local account, because ${path} ${fault}`;
    }
    return record;
  }

  checkWritable(): void {
    if (this.isNewer) throw new Refusal('bad-settings', this.problem ?? '');
  }

  /** `change` is given the content as the writes before it left it. */
  update(change: (content: Content) => Partial<Content>): Promise<void> {
    return this.writes.run(async () => {
      this.checkWritable();
      const next = { ...this.content, ...change(this.content) };
      await writeAtomically(this.path, Buffer.from(`${JSON.stringify(next, null, 2)}\n`));
      this.content = next;
      this.problem = undefined;
    });
  }
}

/** Names one person on one hub, and their folder. */
export function accountKeyOf({ url, person }: Pick<SignedIn, 'url' | 'person'>): string {
  return createHash('sha256')
    .update(JSON.stringify([url, person.id]))
    .digest('hex')
    .slice(0, 24);
}
