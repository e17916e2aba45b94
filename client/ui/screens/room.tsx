/** One room: who is in it, what has happened, what waits for the person, and the composer. */
import { useSignal } from '@preact/signals';
import type { RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { WaitingApprovals } from '../approvals/waiting.tsx';
import { Composer } from '../composer.tsx';
import { Banner, Button, IconButton, Problem, Progress } from '../controls.tsx';
import { FilterBar, FilterMenu } from '../room/filter.tsx';
import { Panes } from '../room/panes.tsx';
import { agentsOf } from '../room/roster.tsx';
import { Timeline } from '../room/timeline.tsx';
import type { RoomVisit } from '../state/room-visit.ts';
import type { Store } from '../state/store.ts';
import '../styles/room-panes.css';
import '../styles/timeline.css';
import { useAction } from '../use-action.ts';

/** From this width of the room itself, the panes stand beside the conversation. */
const WIDE_PIXELS = 720;

const waysOn: Partial<Record<protocol.RoomState, { button: string; text: string }>> = {
  paused: { button: 'Continue', text: 'The team is paused.' },
  failed: { button: 'Retry', text: 'A turn failed. Its messages are kept.' },
  interrupted: { button: 'Start', text: 'The team was stopped before it finished.' },
  waiting: { button: 'Start', text: 'Messages are waiting for the team to start.' },
};

export function RoomScreen({ store }: { store: Store }): VNode | null {
  const visit = store.currentRoom.visit.value;
  return visit && <Visit key={visit.roomId} store={store} visit={visit} />;
}

function Visit({ store, visit }: { store: Store; visit: RoomVisit }): VNode {
  const { currentRoom, transport } = store;
  const { roomId } = visit;
  const room = visit.room.value;
  const problem = currentRoom.problem.value;
  const connected = store.link.value.state === 'connected';
  const screen = useRef<HTMLDivElement>(null);
  const isWide = useIsWide(screen);
  const stopping = useAction();
  const filterProblem = useSignal<string | null>(null);
  const lead = room?.participants.find(({ id }) => id === room.leadId);
  const canStop = room?.participants.some(({ session }) => session && session.state !== 'stopped');

  /** The person has taken over from the notification or the search that brought them here. */
  function endArrival(): void {
    visit.readMark.resume();
    currentRoom.focusApprovalId.value = null;
  }

  function onChange(filter: protocol.TimelineFilter): void {
    filterProblem.value = null;
    currentRoom.setFilter(filter).catch((error: unknown) => {
      filterProblem.value = `The filter will not be remembered. ${protocol.errorMessage(error)}`;
    });
  }

  function leaveTimeline(side: 'before' | 'after'): void {
    const header = screen.current?.querySelector('.room-header');
    const editor = screen.current?.querySelector('.composer-editor')?.shadowRoot;
    (side === 'before' ? header : editor)?.querySelector<HTMLElement>('button, [contenteditable]')?.focus();
  }

  return (
    <div
      class={isWide ? 'room panes-beside' : 'room'}
      ref={screen}
      onKeyDownCapture={endArrival}
      onPointerDown={endArrival}
      onWheel={endArrival}
    >
      <header class="room-header">
        <IconButton icon="arrow-left" label="Back to chats" onClick={() => currentRoom.show(null)} />
        <h1 class="clip grow" title={room?.title}>
          {room?.title ?? store.overview.rooms.value?.find(({ id }) => id === roomId)?.title ?? 'Chat'}
        </h1>
        {connected && canStop && (
          <IconButton
            icon={stopping.running ? 'loading' : 'stop-circle'}
            label="Stop the agents"
            unavailable={stopping.running}
            onClick={() => stopping.run(() => transport.request(protocol.stopRooms, { roomId }))}
          />
        )}
        {connected && room && <FilterMenu room={room} filter={visit.filter.value} onChange={onChange} />}
      </header>
      {/* Without a connection, nobody knows what the agents are doing. */}
      {connected && room && <Panes {...{ store, room, isWide }} tasks={visit.tasks.value ?? []} />}
      <div class="conversation">
        <Problem text={stopping.problem ?? filterProblem.value} />
        {connected && problem && (
          <Banner level="error" text={problem}>
            <Button onClick={() => void currentRoom.load()}>Try again</Button>
          </Banner>
        )}
        {connected && !room && !problem && <Progress label="Opening the room" />}
        {room && <FilterBar room={room} filter={visit.filter.value} onChange={onChange} />}
        <Timeline store={store} visit={visit} onLeave={leaveTimeline} />
        {connected && room && (
          <>
            <WaitingApprovals
              store={store}
              view={{ room, approvals: visit.approvals.value ?? [] }}
              focusApprovalId={currentRoom.focusApprovalId.value}
            />
            <Resume key={room.state} store={store} room={room} />
          </>
        )}
        <Composer
          store={store}
          roomId={roomId}
          label="Message"
          placeholder={lead ? `Message ${lead.name}, or @mention someone` : 'Message the team'}
          mentionable={mentionable(room, store.overview.agents.value ?? [])}
          attach
          deliver={async (draft) => {
            await transport.request(protocol.sendMessage, { roomId, ...draft });
            visit.showLatest();
          }}
        />
      </div>
    </div>
  );
}

function useIsWide(screen: RefObject<HTMLElement | null>): boolean {
  const isWide = useSignal(false);
  useLayoutEffect(() => {
    const measure = (): void => void (isWide.value = (screen.current?.offsetWidth ?? 0) >= WIDE_PIXELS);
    const observer = new ResizeObserver(measure);
    if (screen.current) observer.observe(screen.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return isWide.value;
}

/** The room's agents, and then the person's others, which join when they are mentioned. */
function mentionable(
  room: protocol.Room | undefined,
  own: protocol.Agent[],
): { name: string; detail: string }[] {
  const members = room ? agentsOf(room) : [];
  const others = own.filter((agent) => !members.some(({ id }) => id === agent.id));
  return [
    ...members.map(({ name, session }) => ({
      name,
      detail: session ? protocol.harnessTitles[session.harness] : 'Runs elsewhere',
    })),
    ...others.map(({ name }) => ({ name, detail: 'Joins the room' })),
  ];
}

function Resume({ store, room }: { store: Store; room: protocol.Room }): VNode | null {
  const resuming = useAction();
  const way = waysOn[room.state];
  if (!way) return null;
  const resume = (): void =>
    resuming.run(() => store.transport.request(protocol.resumeRoom, { roomId: room.id }));
  return (
    <Banner
      level={room.state === 'failed' || resuming.problem ? 'error' : 'warning'}
      text={resuming.problem ?? room.detail ?? way.text}
    >
      <Button primary unavailable={resuming.running} onClick={resume}>
        {way.button}
      </Button>
    </Banner>
  );
}
