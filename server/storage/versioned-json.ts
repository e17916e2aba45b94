/** Reads a small JSON store of Band's own, whose `version` names its format. */
import type * as z from 'zod';
import { Refusal } from '../protocol/refusal.ts';
import { readSmallTextFile } from './small-text-file.ts';

export interface JsonFormat<Content> {
  schema: z.ZodType<Content>;
  /** What a missing or empty file stands for. */
  empty: Content;
  /** What to do after deleting a damaged file, such as "sign in again". */
  remedy: string;
}

/** Refuses a file that it does not understand, so that none is written over. A parser's message would quote it. */
export async function readVersionedJson<Content extends { version: number }>(
  path: string,
  { schema, empty, remedy }: JsonFormat<Content>,
): Promise<Content> {
  const { text } = await readSmallTextFile(path).catch((error: unknown) => {
    throw new Refusal('bad-settings', `${path} cannot be read: ${(error as Error).message}.`);
  });
  if (text.trim() === '') return empty;
  let version: unknown;
  try {
    const json = JSON.parse(text) as { version?: unknown };
    version = json.version;
    return schema.parse(json);
  } catch {
    const isNewer = typeof version === 'number' && version > empty.version;
    const fault = isNewer
      ? 'was written by a newer Band. Update Band.'
      : `is damaged. Delete it, then ${remedy}.`;
    throw new Refusal('bad-settings', `${path} ${fault}`);
  }
}
