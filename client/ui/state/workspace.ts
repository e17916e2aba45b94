/** The status of the window's folder, kept current by the server's notifications. */
import { effect, signal, type ReadonlySignal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Store } from './store.ts';

type Status = protocol.WorkspaceStatus | null;

/** A transport keeps its listeners for good, so there is one follower however often the view is drawn. */
const followed = new WeakMap<Store, ReadonlySignal<Status>>();

/** Null while there is no connection, or no answer. */
export function workspaceStatus(store: Store): ReadonlySignal<Status> {
  const status = followed.get(store) ?? follow(store);
  followed.set(store, status);
  return status;
}

function follow({ transport, link, hub }: Store): ReadonlySignal<Status> {
  const status = signal<Status>(null);
  const show = (next: protocol.WorkspaceStatus): void => {
    const now = link.peek();
    if (now.state === 'connected' && now.folder === next.folder) status.value = next;
  };
  transport.onNotification(protocol.workspaceStatusChanged, show);
  effect(() => {
    const now = link.value;
    status.value = null;
    if (now.state !== 'connected' || !hub.offers('team')) return;
    // An older server knows no outside runs, which leaves nothing to show.
    transport.request(protocol.getWorkspaceStatus, { folder: now.folder }).then(show, () => undefined);
  });
  return status;
}
