/** Expected failures. Clients branch on `reason` and show `message`, which names the cause and the fix. */
import * as z from 'zod';

export const RefusalReason = z.enum([
  'invalid-input',
  'too-large',
  'unknown-name',
  'not-found',
  'name-taken',
  'no-agents',
  /** The request needs a window that can host agents, or the one that hosts this room. */
  'not-host',
  'untrusted-folder',
  'wrong-folder',
  'approval-ended',
  'tool-unavailable',
  'bad-settings',
  'busy',
  /** The hub did not answer. The same request, with the same idempotency key, is safe to send again. */
  'offline',
  /** The hub's answer to saving an agent was lost. Look at the agents before you send it again. */
  'unconfirmed',
  'signed-out',
  /** The hub does not let this person do it, or does not offer it. */
  'not-allowed',
  'sign-in-denied',
  'sign-in-unreachable',
  'sign-in-misconfigured',
]);
export type RefusalReason = z.infer<typeof RefusalReason>;

/** The `data` of a JSON-RPC error that is a refusal. */
export const RefusalData = z.object({ reason: RefusalReason });

export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly reason: RefusalReason,
    message: string,
  ) {
    super(message);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const FREE_SOME_SPACE = 'Free some space on that disk, then try again.';

/** As Node, SQLite or git reports it. */
export function isDiskFull(error: unknown): boolean {
  return /ENOSPC|EDQUOT|database or disk is full|No space left on device/i.test(errorMessage(error));
}

/** The message, with the fix added where a full disk is the cause. */
export function withDiskAdvice(error: unknown): string {
  const message = errorMessage(error);
  const lacksAdvice = isDiskFull(error) && !message.includes(FREE_SOME_SPACE);
  return lacksAdvice ? `${message.trimEnd().replace(/\.?$/, '.')} ${FREE_SOME_SPACE}` : message;
}
