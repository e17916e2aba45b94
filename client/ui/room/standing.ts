/** Words for how an agent stands in a room, whether it runs on this machine or on another. */
import { harnessTitles, type Participant, type SessionState } from '../../../server/protocol/index.ts';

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
