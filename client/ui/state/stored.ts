/** A value that the window keeps for the app across reloads and restarts. */
import * as z from 'zod';
import { readStored, writeStored } from '../shell.ts';
import type { Transport } from '../transport.ts';

export type Scope = z.infer<typeof readStored.params>['scope'];

export interface Stored<Value> {
  /** Null when nothing is stored, or nothing that this version of the app understands. */
  read(): Promise<Value | null>;
  /** Resolves once it is stored. Null removes it. */
  write(value: Value | null): Promise<void>;
}

const VERSION = 1;

export function createStored<Value>(
  transport: Transport,
  scope: Scope,
  key: string,
  schema: z.ZodType<Value>,
): Stored<Value> {
  const envelope = z.object({ version: z.literal(VERSION), value: schema });
  return {
    async read() {
      const { value } = await transport.request(readStored, { scope, key });
      return envelope.safeParse(value).data?.value ?? null;
    },
    async write(value) {
      const wrapped = value === null ? null : { version: VERSION, value };
      await transport.request(writeStored, { scope, key, value: wrapped });
    },
  };
}
