/** The Chats tab: this folder's rooms, the search across them, and the composer that starts one. */
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { ProjectTeamProblem, useProjectTeam, useSquadOffer } from '../agents/project-team.tsx';
import { ChatList } from '../chats/chat-list.tsx';
import { OutsideRuns } from '../chats/outside-runs.tsx';
import { SearchField, SearchResults } from '../chats/search.tsx';
import { Composer } from '../composer.tsx';
import { Icon, Progress } from '../controls.tsx';
import { NEW_ROOM, type Draft } from '../state/drafts.ts';
import type { Store } from '../state/store.ts';
import '../styles/chats.css';
import { NewRoomLimits } from '../work/new-room-limits.tsx';
import { FirstRun } from './first-run.tsx';

export function ChatsScreen({ store }: { store: Store }): VNode {
  const { overview, search } = store;
  const rooms = overview.rooms.value;
  const wide = store.navigation.wide.value;
  const isLoading = !rooms && store.link.value.state === 'connected' && !overview.problem.value;
  const hasRooms = !!rooms?.length;
  const isSearching = hasRooms && search.words.value.length > 0;
  useProjectTeam(store);
  const squadOffer = useSquadOffer(store);
  const showsIntroduction =
    !wide && !squadOffer && !isSearching && (!hasRooms || overview.agents.value?.length === 0);
  return (
    <>
      {isLoading && <Progress label="Loading the chats" />}
      <OutsideRuns store={store} />
      <ProjectTeamProblem store={store} problem={overview.teamFileProblem.value} />
      {hasRooms && <SearchField search={search} />}
      <div class="scroll">
        {!isSearching && squadOffer}
        {showsIntroduction && <Introduction store={store} />}
        {wide && rooms && !hasRooms && (
          <p class="hint spaced">No chats{store.hub.offers('team') && ' in this folder'} yet.</p>
        )}
        {hasRooms &&
          (isSearching ? (
            <SearchResults store={store} rooms={rooms} />
          ) : (
            <ChatList store={store} rooms={rooms} />
          ))}
      </div>
      {!wide && <TaskComposer store={store} />}
    </>
  );
}

/** Beside the list, in a wide window with no room open. */
export function NewChatScreen({ store }: { store: Store }): VNode {
  return (
    <div class="new-chat">
      <Introduction store={store} />
      <TaskComposer store={store} />
    </div>
  );
}

function Introduction({ store }: { store: Store }): VNode | null {
  const agents = store.overview.agents.value;
  if (!store.hub.offers('team')) return store.overview.rooms.value && <HubIntroduction />;
  if (!agents || !store.overview.rooms.value) return null;
  if (agents.length === 0) return <FirstRun store={store} />;
  return (
    <section class="empty-state" aria-label="Team">
      <Icon name="comment-discussion" />
      <h1>Start a chat</h1>
      <p>
        Describe a task, and the whole team takes it on. Type <kbd>@</kbd> to choose who joins, or to talk to
        one agent.
      </p>
    </section>
  );
}

function HubIntroduction(): VNode {
  return (
    <section class="empty-state" aria-label="Team">
      <Icon name="comment-discussion" />
      <h1>Start a chat</h1>
      <p>
        Type <kbd>@</kbd> to bring in people, or agents of your own. An agent runs on its owner's machine, and
        works once the chat is started there.
      </p>
    </section>
  );
}

function TaskComposer({ store }: { store: Store }): VNode {
  const { overview, navigation, transport, newRoomLimits } = store;
  async function startRoom(draft: Draft): Promise<void> {
    await overview.ensureTeam();
    const { room } = await transport.request(protocol.createRoom, { ...draft, ...newRoomLimits.value });
    newRoomLimits.value = {};
    navigation.go({ target: 'room', roomId: room.id });
  }
  const hasTeam = store.hub.offers('team');
  const people = overview.people.value.map(({ name }) => ({ name, detail: 'Person' }));
  const mentionable = [...overview.joinable.value, ...people];
  useEffect(() => {
    if (hasTeam) return undefined;
    // Where the connection is gone, the next one loads them.
    const refresh = (): void => void overview.loadProfiles().catch(() => undefined);
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [hasTeam, overview]);
  return (
    <Composer
      store={store}
      roomId={NEW_ROOM}
      label="Task"
      placeholder={hasTeam ? 'Give the team a task' : 'Start a chat: @mention who joins'}
      mentionable={mentionable}
      tools={hasTeam && <NewRoomLimits store={store} />}
      deliver={startRoom}
    />
  );
}
