/** Gets rid of credentials that are no longer the current one, also where their editor was closed at the time. */
import type { Secrets } from '../team/secrets.ts';
import type { PersonCredential } from './credential.ts';
import { describeFault } from './failures.ts';
import { findCredential } from './keyring.ts';
import type { AccountRecord } from './record.ts';

/** The oldest go first: their storage may never come back. */
const MOST_PENDING = 20;

interface Parts {
  secrets: Secrets;
  record: AccountRecord;
  log: (line: string) => void;
}

export function withDiscarded<Entry>(pending: Entry[], entry: Entry): Entry[] {
  return [...pending, entry].slice(-MOST_PENDING);
}

/** Deletes each of the record's `discarded` that can be reached now. It never fails. */
export async function deleteDiscarded(
  { secrets, record, log }: Parts,
  { isRevoked }: { isRevoked: boolean },
): Promise<void> {
  for (const { name, revoke } of record.content.discarded) {
    try {
      const found = await Promise.all(
        (['file', 'editor'] as const).map((keptIn) => findCredential(secrets, { keptIn, name })),
      );
      const holders = found.flatMap((one) => one.holders);
      if (!holders[0]) continue;
      await Promise.all(holders.map(({ store }) => store.set(name, undefined)));
      await record.update(({ discarded }) => ({ discarded: discarded.filter((one) => one.name !== name) }));
      if (revoke && !isRevoked) await revokeQuietly(holders[0].credential, log);
    } catch (error) {
      log(`An old credential is not deleted yet: ${describeFault(error)}`);
    }
  }
}

/** Signing out works offline, so a provider that is away is only logged. A key is the hub's to withdraw. */
export async function revokeQuietly(credential: PersonCredential, log: Parts['log']): Promise<void> {
  if (credential.kind !== 'session') return;
  const { revoke } = await import('./provider.ts');
  await revoke(credential).catch((error: unknown) =>
    log(`The sign-in was deleted here, but not revoked at its provider: ${describeFault(error)}`),
  );
}
