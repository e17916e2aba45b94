/** The bus that carries a transaction's changes to the sockets, and knows which replicas are on it. */
import { describeFault, type Log } from '../refusal.ts';
import type { Change } from './changes.ts';
import type { Database } from './tables.ts';

export interface Subscriber {
  onChange(change: Change): void;
  /** Changes may be missed from now on. */
  onGap(): void;
}

/** Changes are plain data, so that a bus between replicas can carry them too. */
export interface ChangeBus {
  /** Inside the transaction, as its last step. */
  stage(transaction: Database, changes: Change[]): Promise<void>;
  /** After the commit. Ends once this replica's subscribers have the changes, and never fails. */
  publish(changes: Change[]): Promise<void>;
  subscribe(subscriber: Subscriber): void;
  /** Waits for all that is committed so far, and answers with this replica's id. Refuses during a gap. */
  catchUp(): Promise<number>;
  liveReplicas(database: Database): Promise<Set<number>>;
  close(): Promise<void>;
}

const ONLY_REPLICA = 0;

/** For a hub that is one process. */
export function localChangeBus(log: Log): ChangeBus {
  const subscribers: Subscriber[] = [];
  return {
    stage: () => Promise.resolve(),
    publish: async (changes) => deliver(changes, subscribers, log),
    subscribe: (subscriber) => void subscribers.push(subscriber),
    catchUp: () => Promise.resolve(ONLY_REPLICA),
    liveReplicas: () => Promise.resolve(new Set([ONLY_REPLICA])),
    close: () => Promise.resolve(),
  };
}

export function deliver(changes: Change[], subscribers: Subscriber[], log: Log): void {
  for (const change of changes) {
    for (const subscriber of subscribers) {
      try {
        subscriber.onChange(change);
      } catch (error) {
        // The change is committed, so its author must still hear that it succeeded.
        log(`The hub could not push ${change.type}: ${describeFault(error)}`);
      }
    }
  }
}
