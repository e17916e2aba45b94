/** The frame: the state of the connection, the tabs, and one pane or two. */
import { useSignalEffect } from '@preact/signals';
import type { VNode } from 'preact';
import { AccountBar } from './account/account-bar.tsx';
import { Banner, Button, Progress } from './controls.tsx';
import { AgentDetail, AgentsScreen } from './screens/agents.tsx';
import { BlockedScreen } from './screens/blocked.tsx';
import { ChatsScreen, NewChatScreen } from './screens/chats.tsx';
import { RoomScreen } from './screens/room.tsx';
import { Tabs } from './screens/tabs.tsx';
import { Toasts } from './screens/toasts.tsx';
import { SessionList, useFreshSessions } from './sessions/session-list.tsx';
import { SessionScreen } from './sessions/session-screen.tsx';
import type { Store } from './state/store.ts';
import './styles/frame.css';

export function App({ store }: { store: Store }): VNode {
  const { transport, navigation, teamSetup, pastSessions } = store;
  useCountInTitle(store);
  useFreshSessions(store);
  const link = store.link.value;
  if (link.state === 'blocked') return <BlockedScreen obstacle={link.obstacle} transport={transport} />;

  const wide = navigation.wide.value;
  const roomId = navigation.shownRoomId.value;
  const tab = navigation.tab.value;
  const opened = { chats: navigation.shownRoomId, agents: teamSetup.draft, sessions: pastSessions.open };
  const hasDetail = opened[tab].value !== null;
  return (
    <main class={wide ? 'app wide' : 'app'}>
      <Connection store={store} />
      <AccountBar store={store} />
      <div class="panes">
        {(wide || !hasDetail) && (
          <Tabs store={store}>
            {tab === 'chats' && <ChatsScreen store={store} />}
            {tab === 'agents' && <AgentsScreen store={store} />}
            {tab === 'sessions' && <SessionList store={store} />}
          </Tabs>
        )}
        {(wide || hasDetail) && (
          <div class="pane detail-pane">
            {tab === 'agents' && <AgentDetail store={store} />}
            {tab === 'sessions' && <SessionScreen store={store} />}
            {tab === 'chats' && !roomId && <NewChatScreen store={store} />}
            {roomId && <RoomScreen store={store} />}
          </div>
        )}
      </div>
      {store.inBrowser.value && <Toasts alerts={store.alerts} />}
    </main>
  );
}

function Connection({ store }: { store: Store }): VNode | null {
  const { transport, overview } = store;
  const link = store.link.value;
  if (link.state === 'connected') {
    // The account's bar says why a hub does not answer, and the lists load again when it does.
    if (!overview.problem.value || !store.hub.isReachable.value) return null;
    return (
      <Banner level="error" text={overview.problem.value}>
        <Button onClick={() => void overview.load(link.folder)}>Try again</Button>
      </Banner>
    );
  }
  if (link.state === 'disconnected') {
    return (
      <Banner level="error" text={link.message}>
        <Button primary onClick={() => transport.act('reconnect')}>
          Reconnect
        </Button>
        {!store.inBrowser.value && <Button onClick={() => transport.act('show-output')}>Show output</Button>}
      </Banner>
    );
  }
  return (
    <>
      <Progress label="Connecting to Band" />
      {overview.rooms.value && (
        <Banner
          level="warning"
          text={
            store.hub.offers('team')
              ? "The connection to Band's server was lost. Reconnecting…"
              : 'Offline. What you type is kept, and Band catches up when the hub answers again.'
          }
        />
      )}
    </>
  );
}

/** A browser tab has no badge, so its title does that job. */
function useCountInTitle({ inBrowser, link, overview }: Store): void {
  useSignalEffect(() => {
    if (!inBrowser.value || link.value.state !== 'connected') return;
    const count = overview.roomsInNeed.value;
    const title = `${link.value.folder.split(/[\\/]/).at(-1) || location.host} – Band`;
    document.title = count > 0 ? `(${count}) ${title}` : title;
  });
}
