/** Tells a hub that is away from one that refuses. */
import { Outage } from '../hub/client/answers.ts';
import { HubError } from '../hub/client/hub.ts';
import { Refusal } from '../protocol/index.ts';

export function isOutage(error: unknown): boolean {
  return error instanceof HubError && [0, 429, 502, 503, 504].includes(error.status);
}

export function isSignInRefused(error: unknown): boolean {
  return error instanceof HubError && error.status === 401;
}

/** For a `catch` after work that is made up for once the hub is back, or the person has signed in again. */
export function ignoreOutage(error: unknown): undefined {
  if (!isOutage(error) && !isSignInRefused(error)) throw error;
  return undefined;
}

/** For a `catch` after saving an agent, where a repeat could make a second one or replace a key. */
export function refuseIfUnconfirmed(error: unknown): never {
  if (!(error instanceof Outage && error.mayHaveActed)) throw error;
  throw new Refusal(
    'unconfirmed',
    `The hub may have saved the agent, so look at "band agent list" before you try again. ${error.message}`,
  );
}
