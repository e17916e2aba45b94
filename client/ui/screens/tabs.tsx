/** The Chats, Agents and Sessions tabs, over the list that belongs to the chosen one. */
import type { ComponentChildren, VNode } from 'preact';
import { SignInButton } from '../account/account-bar.tsx';
import { IconButton } from '../controls.tsx';
import { indexAfterKey } from '../keys.ts';
import { blankDraft } from '../state/agent-draft.ts';
import type { Tab } from '../state/navigation.ts';
import type { Store } from '../state/store.ts';

const allTabs: { tab: Tab; title: string }[] = [
  { tab: 'chats', title: 'Chats' },
  { tab: 'agents', title: 'Agents' },
  { tab: 'sessions', title: 'Sessions' },
];
const asVertical: Record<string, string> = {
  ArrowLeft: 'ArrowUp',
  ArrowRight: 'ArrowDown',
  Home: 'Home',
  End: 'End',
};

export function Tabs({ store, children }: { store: Store; children: ComponentChildren }): VNode {
  const { navigation, overview, teamSetup, pastSessions } = store;
  const chosen = navigation.tab.value;
  const tabs = store.hub.offers('team') ? allTabs : allTabs.slice(0, 1);
  const counts = {
    chats: overview.roomsInNeed.value,
    agents: teamSetup.saves.unconfirmed.value.length,
    sessions: 0,
  };

  function onKeyDown(event: KeyboardEvent, index: number): void {
    const next = tabs[indexAfterKey(asVertical[event.key] ?? '', index, tabs.length) ?? -1];
    if (!next) return;
    event.preventDefault();
    navigation.tab.value = next.tab;
    document.getElementById(`tab-${next.tab}`)?.focus();
  }

  return (
    <div class="pane list-pane">
      <div class="tab-bar">
        <div role="tablist" aria-label="Band">
          {tabs.map(({ tab, title }, index) => (
            <button
              key={tab}
              id={`tab-${tab}`}
              type="button"
              role="tab"
              aria-selected={tab === chosen}
              aria-controls="tab-panel"
              tabIndex={tab === chosen ? 0 : -1}
              title={counts[tab] > 0 ? `${counts[tab]} waiting for you` : undefined}
              onClick={() => (navigation.tab.value = tab)}
              onKeyDown={(event) => onKeyDown(event, index)}
            >
              {title}
              {counts[tab] > 0 && (
                <span class="count-badge" aria-hidden="true">
                  {counts[tab]}
                </span>
              )}
            </button>
          ))}
        </div>
        {chosen === 'chats' && <SignInButton store={store} />}
        {chosen === 'agents' && (
          <IconButton
            icon="add"
            label="Add agent"
            onClick={() => teamSetup.open(blankDraft(teamSetup.firstReadyHarness))}
          />
        )}
        {chosen === 'sessions' && (
          <IconButton icon="refresh" label="Refresh the sessions" onClick={() => pastSessions.refresh()} />
        )}
        {chosen === 'chats' && navigation.wide.value && (
          <IconButton icon="add" label="New chat" onClick={() => navigation.go({ target: 'chats' })} />
        )}
      </div>
      <div id="tab-panel" class="pane" role="tabpanel" aria-labelledby={`tab-${chosen}`}>
        {children}
      </div>
    </div>
  );
}
