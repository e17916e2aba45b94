/** The bus that carries a transaction's changes to the sockets. */
import { describeFault, type Log } from '../refusal.ts';
import type { Change } from './changes.ts';

/** Changes are plain data, so that a bus between replicas can carry them too. */
export interface ChangeBus {
  publish(changes: Change[]): void;
  subscribe(listener: (change: Change) => void): void;
}

export function localChangeBus(log: Log): ChangeBus {
  const listeners: ((change: Change) => void)[] = [];
  return {
    subscribe: (listener) => void listeners.push(listener),
    publish(changes) {
      for (const change of changes) {
        for (const listener of listeners) {
          try {
            listener(change);
          } catch (error) {
            // The change is committed, so its author must still hear that it succeeded.
            log(`The hub could not push ${change.type}: ${describeFault(error)}`);
          }
        }
      }
    },
  };
}
