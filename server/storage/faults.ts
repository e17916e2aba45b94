/** Words the faults of a disk or a database that only the person can mend. */
import { errorMessage, FREE_SOME_SPACE, isDiskFull } from '../protocol/refusal.ts';

export class StorageFault extends Error {}

/** Any other error comes back as it is. */
export function explainFault(path: string, cause: unknown): unknown {
  if (cause instanceof StorageFault) return cause;
  const advice = adviceOn(cause);
  if (advice === undefined) return cause;
  return new StorageFault(`Cannot use ${path}: ${errorMessage(cause)}. ${advice}`, { cause });
}

/** By its text, which is SQLite's own and so the same on both engines. */
export function adviceOn(error: unknown): string | undefined {
  if (isDiskFull(error)) return FREE_SOME_SPACE;
  const reason = errorMessage(error);
  if (/not a database|disk image is malformed|malformed database schema/.test(reason))
    return 'The file is damaged: run "band server stop", then restore a backup, or move it away to start afresh.';
  // SQLite also says this when a quota is used up, or a full disk has no room for its shared memory.
  if (/disk I\/O error|unable to open database file|readonly database/.test(reason))
    return 'Check that the disk is not full and that the file can be written, then try again.';
  return undefined;
}
