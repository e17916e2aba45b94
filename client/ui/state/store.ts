/** Puts the app's state together, and fills it again after each connection and each reload. */
import { effect, signal, type ReadonlySignal, type Signal } from '@preact/signals';
import * as z from 'zod';
import { Budget, CheckCommands } from '../../../server/protocol/index.ts';
import type { AccountState } from '../account/account-state.ts';
import { connectAccount } from '../account/connect-account.ts';
import { StagedFiles } from '../attachments/staged-files.ts';
import type { Link } from '../bridge.ts';
import { connectDrafts } from '../composer/connect-drafts.ts';
import { PastSessions } from '../sessions/state.ts';
import type { Transport } from '../transport.ts';
import { isInWebview } from '../webview-transport.ts';
import { AgentDraft } from './agent-draft.ts';
import { Alerts } from './alerts.ts';
import { CurrentRoom } from './current-room.ts';
import { Draft, type Drafts } from './drafts.ts';
import { Hub } from './hub.ts';
import { Navigation } from './navigation.ts';
import { Overview } from './overview.ts';
import { Search } from './search.ts';
import { createStored, type Scope, type Stored } from './stored.ts';
import { TeamSetup } from './team-setup.ts';

export interface Store {
  transport: Transport;
  link: ReadonlySignal<Link>;
  /** The window is no editor: it has no notifications, badge or Output channel of its own. */
  inBrowser: ReadonlySignal<boolean>;
  account: AccountState;
  hub: Hub;
  navigation: Navigation;
  alerts: Alerts;
  search: Search;
  teamSetup: TeamSetup;
  pastSessions: PastSessions;
  stored: <Value>(scope: Scope, key: string, schema: z.ZodType<Value>) => Stored<Value>;
  overview: Overview;
  currentRoom: CurrentRoom;
  drafts: Drafts;
  staged: StagedFiles;
  /** What the person has chosen for the room that the next task starts. */
  newRoomLimits: Signal<RoomLimits>;
}

const RoomLimits = z.object({ checks: CheckCommands.optional(), budget: Budget.optional() });
export type RoomLimits = z.infer<typeof RoomLimits>;

const Saved = z.object({
  version: z.literal(1),
  roomId: z.string().nullable(),
  drafts: z.record(z.string(), Draft),
  agentDraft: AgentDraft.nullable().catch(null),
  newRoomLimits: RoomLimits.catch({}),
});

export function createStore(transport: Transport): Store {
  const saved = Saved.safeParse(transport.load()).data;
  const link = signal<Link>({ state: 'connecting' });
  const stored: Store['stored'] = (scope, key, schema) => createStored(transport, scope, key, schema);
  const hub: Hub = new Hub(() => account.current.value ?? transport.account, link);
  const overview = new Overview(transport, hub);
  const currentRoom = new CurrentRoom(transport, saved?.roomId ?? null);
  const drafts = connectDrafts(transport, saved?.drafts ?? {});
  const staged = new StagedFiles(transport);
  // Until a link names its abilities, the place where the page runs is the only sign of them.
  const inBrowser = signal(!isInWebview());
  const navigation = new Navigation(transport, link, currentRoom);
  const alerts = new Alerts(transport, navigation);
  const search = new Search(transport, link, hub);
  const account = connectAccount({ transport, link, overview, currentRoom, search });
  const teamSetup = new TeamSetup(transport, saved?.agentDraft ?? null);
  const newRoomLimits = signal(saved?.newRoomLimits ?? {});

  transport.onLink((next) => {
    link.value = next;
    if (next.state !== 'connected') return;
    inBrowser.value = !next.abilities.includes('editor');
    void overview.load(next.folder);
    if (hub.offers('team')) teamSetup.refresh();
    void currentRoom.load();
  });
  // The first list may have been asked for before the account was known.
  hub.isShared.subscribe((isShared) => {
    const now = link.peek();
    if (isShared && now.state === 'connected') void overview.load(now.folder);
  });
  effect(() => {
    const state: z.infer<typeof Saved> = {
      version: 1,
      roomId: currentRoom.id.value,
      drafts: drafts.all.value,
      agentDraft: teamSetup.draft.value,
      newRoomLimits: newRoomLimits.value,
    };
    transport.save(state);
  });

  return {
    transport,
    link,
    inBrowser,
    account,
    hub,
    navigation,
    alerts,
    search,
    teamSetup,
    pastSessions: new PastSessions(transport, link),
    stored,
    overview,
    currentRoom,
    drafts,
    staged,
    newRoomLimits,
  };
}
