/** Words for an account. */
import type { Account } from '../../sdk/index.ts';
import { printableLine } from './text.ts';

export function accountLines({ kind, person, hubUrl, state, detail }: Account): string[] {
  const who =
    kind === 'local'
      ? 'On the local account, whose rooms stay on this machine.'
      : `Signed in as ${person.name} at ${hubUrl}${state === 'online' ? '' : ` (${state})`}.`;
  return [who, ...(detail ? [detail] : [])].map(printableLine);
}

/** Commands reach only the current account, so the person is told of agents that they would miss. */
export function localSessionsNote({ localSessions }: Account): string | undefined {
  if (!localSessions) return undefined;
  return (
    `${localSessions === 1 ? '1 session still runs' : `${localSessions} sessions still run`} on the local account. ` +
    'Set BAND_ACCOUNT=local to reach it, as in "BAND_ACCOUNT=local band approvals".'
  );
}
