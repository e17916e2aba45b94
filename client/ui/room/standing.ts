/** How a room stands, and an agent in it, whether that runs on this machine or on another. */
import {
  harnessTitles,
  type Participant,
  type Room,
  type SessionState,
} from '../../../server/protocol/index.ts';
import type { Store } from '../state/store.ts';

/** Changes, checks and budgets exist only on a machine that has the room's folder. */
export function worksHere({ hub }: Store, { folder }: Room): boolean {
  return hub.offers('team') && folder !== null;
}

/** Once the room is at work again, its work is simply not finished. */
export function restsUnverified({ state, unverified }: Room): boolean {
  return unverified !== undefined && state !== 'working' && state !== 'needs-approval';
}

export function nameWithOwner({ name, owner }: Participant): string {
  return owner ? `${name} (${owner.name})` : name;
}

/** Its coding tool if it runs here, or else whose it is. */
export function describeOrigin({ session, owner }: Participant): string {
  if (session) return harnessTitles[session.harness];
  return owner ? `${owner.name}’s` : 'Yours';
}

/** Undefined where nobody knows. */
export function sessionStateOf({ session, remote, stopped }: Participant): SessionState | undefined {
  if (session) return session.state;
  return stopped ? 'stopped' : (remote?.state ?? undefined);
}

/** For an agent on another machine, where a session's own words would mislead. */
export function remoteTitleOf({ session, remote, stopped }: Participant): string | undefined {
  if (session) return undefined;
  if (stopped) return 'Stopped';
  if (remote?.presence === 'disconnected') return 'Offline';
  if (remote?.state === 'needs-approval') return 'Needs approval';
  // The hub has not stopped it, so "Stopped" beside a Stop button would puzzle.
  if (remote?.state === 'stopped') return 'Not running';
  if (remote?.state) return undefined;
  return remote?.presence === 'connected' ? 'Online' : 'Runs elsewhere';
}
