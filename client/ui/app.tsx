/** Chooses the screen. */
import type { VNode } from 'preact';
import { Banner, Button, Progress } from './controls.tsx';
import { BlockedScreen } from './screens/blocked.tsx';
import { ChatsScreen } from './screens/chats.tsx';
import { RoomScreen } from './screens/room.tsx';
import type { Store } from './state/store.ts';

export function App({ store }: { store: Store }): VNode {
  const { transport, currentRoom, overview } = store;
  const link = store.link.value;
  const roomId = currentRoom.id.value;
  if (link.state === 'blocked') return <BlockedScreen obstacle={link.obstacle} transport={transport} />;

  const wasConnected = overview.rooms.value !== null;
  return (
    <main class="app">
      {link.state === 'connecting' && <Progress label="Connecting to Band" />}
      {link.state === 'connecting' && wasConnected && (
        <Banner level="warning" text="The connection to Band's server was lost. Reconnecting…" />
      )}
      {link.state === 'disconnected' && (
        <Banner level="error" text={link.message}>
          <Button primary onClick={() => transport.act('reconnect')}>
            Reconnect
          </Button>
          <Button onClick={() => transport.act('show-output')}>Show output</Button>
        </Banner>
      )}
      {roomId ? <RoomScreen key={roomId} store={store} roomId={roomId} /> : <ChatsScreen store={store} />}
    </main>
  );
}
