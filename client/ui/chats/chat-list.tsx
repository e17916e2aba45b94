/** This folder's rooms, with the archived ones folded away below them. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Room } from '../../../server/protocol/index.ts';
import { Fold } from '../fold.tsx';
import { ItemList } from '../item-list.tsx';
import type { Store } from '../state/store.ts';
import { ChatRow } from './chat-row.tsx';

export function ChatList({ store, rooms }: { store: Store; rooms: Room[] }): VNode {
  const archived = rooms.filter((room) => room.archived);
  const active = rooms.filter((room) => !room.archived);
  return (
    <div class="chat-list">
      {active.length === 0 && (
        <p class="hint spaced">Every chat{store.hub.offers('team') && ' in this folder'} is archived.</p>
      )}
      <ChatRows store={store} label="Chats" rooms={active} />
      {archived.length > 0 && (
        <Fold summary={<span>Archived ({archived.length})</span>}>
          <ChatRows store={store} label="Archived chats" rooms={archived} />
        </Fold>
      )}
    </div>
  );
}

/** While the focus is in the list, its rows keep their places: moving one would end a rename or close its menu. */
export function ChatRows({ store, label, rooms }: { store: Store; label: string; rooms: Room[] }): VNode {
  const held = useSignal(false);
  const places = useRef(new Map<string, number>());
  const placeOf = ({ id }: Room): number => places.current.get(id) ?? -1;
  const ordered = held.value ? [...rooms].sort((first, second) => placeOf(first) - placeOf(second)) : rooms;
  places.current = new Map(ordered.map(({ id }, index) => [id, index]));
  const shownId = store.navigation.shownRoomId.value;
  return (
    <div
      onFocusIn={() => (held.value = true)}
      onFocusOut={({ currentTarget, relatedTarget }) =>
        (held.value = relatedTarget instanceof Node && currentTarget.contains(relatedTarget))
      }
    >
      <ItemList label={label}>
        {ordered.map((room) => (
          <ChatRow key={room.id} store={store} room={room} isShown={room.id === shownId} />
        ))}
      </ItemList>
    </div>
  );
}
