/** Puts the app's state together, and fills it again after each connection and each reload. */
import { effect, signal, type ReadonlySignal } from '@preact/signals';
import * as z from 'zod';
import type { Link } from '../bridge.ts';
import type { Transport } from '../transport.ts';
import { CurrentRoom } from './current-room.ts';
import { Draft, Drafts } from './drafts.ts';
import { Overview } from './overview.ts';
import { createStored, type Scope, type Stored } from './stored.ts';

export interface Store {
  transport: Transport;
  link: ReadonlySignal<Link>;
  stored: <Value>(scope: Scope, key: string, schema: z.ZodType<Value>) => Stored<Value>;
  overview: Overview;
  currentRoom: CurrentRoom;
  drafts: Drafts;
}

const Saved = z.object({
  version: z.literal(1),
  roomId: z.string().nullable(),
  drafts: z.record(z.string(), Draft),
});

export function createStore(transport: Transport): Store {
  const saved = Saved.safeParse(transport.load()).data;
  const link = signal<Link>({ state: 'connecting' });
  const stored: Store['stored'] = (scope, key, schema) => createStored(transport, scope, key, schema);
  const overview = new Overview(transport);
  const currentRoom = new CurrentRoom(transport, saved?.roomId ?? null);
  const drafts = new Drafts(saved?.drafts ?? {});

  transport.onLink((next) => {
    link.value = next;
    if (next.state !== 'connected') return;
    void overview.load(next.folder);
    void currentRoom.load();
  });
  effect(() => {
    const state: z.infer<typeof Saved> = {
      version: 1,
      roomId: currentRoom.id.value,
      drafts: drafts.all.value,
    };
    transport.save(state);
  });

  return { transport, link, stored, overview, currentRoom, drafts };
}
