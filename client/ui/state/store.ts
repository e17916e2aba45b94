/** Puts the app's state together, and fills it again after each connection and each reload. */
import { effect, signal, type ReadonlySignal } from '@preact/signals';
import * as z from 'zod';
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
}

const Saved = z.object({
  version: z.literal(1),
  roomId: z.string().nullable(),
  drafts: z.record(z.string(), Draft),
  agentDraft: AgentDraft.nullable().catch(null),
});

export function createStore(transport: Transport): Store {
  const saved = Saved.safeParse(transport.load()).data;
  const link = signal<Link>({ state: 'connecting' });
  const stored: Store['stored'] = (scope, key, schema) => createStored(transport, scope, key, schema);
  const overview = new Overview(transport);
  const currentRoom = new CurrentRoom(transport, saved?.roomId ?? null);
  const drafts = connectDrafts(transport, saved?.drafts ?? {});
  const staged = new StagedFiles(transport);
  // Until a link names its abilities, the place where the page runs is the only sign of them.
  const inBrowser = signal(!isInWebview());
  const navigation = new Navigation(transport, link, currentRoom);
  const alerts = new Alerts(transport, navigation);
  const search = new Search(transport, link);
  const teamSetup = new TeamSetup(transport, saved?.agentDraft ?? null);

  transport.onLink((next) => {
    link.value = next;
    if (next.state !== 'connected') return;
    inBrowser.value = !next.abilities.includes('editor');
    void overview.load(next.folder);
    teamSetup.refresh();
    void currentRoom.load();
  });
  effect(() => {
    const state: z.infer<typeof Saved> = {
      version: 1,
      roomId: currentRoom.id.value,
      drafts: drafts.all.value,
      agentDraft: teamSetup.draft.value,
    };
    transport.save(state);
  });

  return {
    transport,
    link,
    inBrowser,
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
  };
}
