/** What the command's exit code says. */
import { constants } from 'node:os';
import { Refusal } from '../../server/protocol/refusal.ts';

export const exitCodes = { finished: 0, failed: 1, refused: 2, needsPerson: 3 } as const;

export function exitCodeOf(error: unknown): number {
  const isAboutInput =
    error instanceof Refusal &&
    !['tool-unavailable', 'busy', 'offline', 'unconfirmed'].includes(error.reason);
  return isAboutInput ? exitCodes.refused : exitCodes.failed;
}

/** As shells report a process that the signal ended. Windows has no number for SIGPIPE. */
export function exitCodeAfter(signal: NodeJS.Signals): number {
  return 128 + (signal === 'SIGPIPE' ? 13 : constants.signals[signal]);
}

export function wrongUsage(message: string): Refusal {
  return new Refusal('invalid-input', message);
}
