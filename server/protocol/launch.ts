/** What a client and the server process agree on before there is a connection. */
import * as z from 'zod';

/** The contents of `build.json`, which lies beside the bundles. */
export const Build = z.object({ version: z.string(), builtAt: z.number() });
export type Build = z.infer<typeof Build>;

/** Where a running server says how to reach it, below `BAND_HOME`. */
export const SERVER_RECORD_PATH = 'run/server.json';
export const SERVER_LOG_PATH = 'logs/server.log';

export const ServerRecord = z.object({ version: z.literal(1), address: z.string(), pid: z.number() });
export type ServerRecord = z.infer<typeof ServerRecord>;

/** The one line of JSON that a starting server writes to its standard output. */
export const StartReport = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('listening') }),
  z.object({ outcome: z.literal('already-running') }),
  z.object({ outcome: z.literal('failed'), message: z.string() }),
]);
export type StartReport = z.infer<typeof StartReport>;

export function isNewerBuild(build: Build, other: Build): boolean {
  const order = build.version.localeCompare(other.version, 'en', { numeric: true });
  return order === 0 ? build.builtAt > other.builtAt : order > 0;
}
