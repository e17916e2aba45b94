/** Tells a hub that is away from one that refuses. */
import { HubError } from '../hub/client/hub.ts';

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
