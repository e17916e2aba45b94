/** Opens a shared hub's store, on whichever database it has. */
import type { Store } from '../store/store.ts';
import type { DatabaseAddress } from './address.ts';
import { faultLog, type Logger } from './logger.ts';
import { openSqliteStore } from './sqlite.ts';

/** A command only announces its changes. A store that serves also hears everybody else's. */
export async function openStore(
  address: DatabaseAddress,
  use: 'serve' | 'command',
  logger: Logger,
): Promise<Store> {
  if (address.kind === 'sqlite') return openSqliteStore(address.path, use, faultLog(logger));
  return (await import('./postgres/store.ts')).openPostgresStore(address, use, logger);
}
