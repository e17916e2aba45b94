/** Ties the account to the rest of the app's state. Drafts are left alone: they wait for their account to return. */
import type { Store } from '../state/store.ts';
import { AccountState } from './account-state.ts';

type Parts = Pick<Store, 'transport' | 'link' | 'overview' | 'currentRoom' | 'search'>;

export function connectAccount({ transport, link, overview, currentRoom, search }: Parts): AccountState {
  // While the window is hosting again, its next link loads everything.
  const reload = (): void => {
    const now = link.peek();
    if (now.state !== 'connected') return;
    void overview.load(now.folder);
    if (currentRoom.problem.peek()) void currentRoom.load();
  };
  return new AccountState(transport, {
    onSwitch() {
      currentRoom.show(null);
      search.type('');
      overview.rooms.value = null;
      overview.allAgents.value = null;
      reload();
    },
    onReturn: reload,
  });
}
