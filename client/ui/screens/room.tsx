/** One room: who is in it, what has happened, what waits for the person, and the composer. */
import { useSignal } from '@preact/signals';
import type { RefObject, VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { WaitingApprovals } from '../approvals/waiting.tsx';
import { Composer } from '../composer.tsx';
import { Banner, Button, IconButton, Problem, Progress } from '../controls.tsx';
import { FilterBar, FilterMenu } from '../room/filter.tsx';
import { Panes } from '../room/panes.tsx';
import { peopleOf } from '../room/people.tsx';
import { agentsOf } from '../room/roster.tsx';
import { describeOrigin, worksHere } from '../room/standing.ts';
import { TaskForm } from '../room/task-form.tsx';
import { Timeline } from '../room/timeline.tsx';
import { ApprovalsElsewhere, Resume, wayOn } from '../room/ways-on.tsx';
import type { RoomVisit } from '../state/room-visit.ts';
import type { Store } from '../state/store.ts';
import '../styles/room-panes.css';
import '../styles/timeline.css';
import { useAction } from '../use-action.ts';
import { useWorkDialogs, WorkDialogs, WorkDialogsContext } from '../work/dialogs.ts';
import { OpenWorkDialog, WorkMenu } from '../work/work-menu.tsx';

/** From this width of the room itself, the panes stand beside the conversation. */
const WIDE_PIXELS = 720;

export function RoomScreen({ store }: { store: Store }): VNode | null {
  const visit = store.currentRoom.visit.value;
  const dialogs = useMemo(() => visit && new WorkDialogs(store, visit.roomId), [visit]);
  return (
    visit && (
      <WorkDialogsContext.Provider key={visit.roomId} value={dialogs}>
        <Visit store={store} visit={visit} />
      </WorkDialogsContext.Provider>
    )
  );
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
  // Here and not in the panes, so that what is typed outlasts a lost connection.
  const editing = useSignal<{ task?: protocol.Task } | null>(null);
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

  const isHeldUp = Boolean(useWorkDialogs().shown.value ?? (room && wayOn(room, store.hub.offers('team'))));
  useEffect(() => {
    // A banner goes once the room is under way, and with it the button that had the focus.
    if (!isHeldUp && document.hasFocus() && document.activeElement === document.body) leaveTimeline('after');
  }, [isHeldUp]);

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
        {connected && room && (
          <FilterMenu
            hasTeam={store.hub.offers('team')}
            room={room}
            filter={visit.filter.value}
            onChange={onChange}
          />
        )}
        {connected && room && worksHere(store, room) && <WorkMenu />}
      </header>
      {/* Without a connection, nobody knows what the agents are doing. */}
      {connected && room && (
        <Panes
          {...{ store, room, isWide }}
          tasks={visit.tasks.value ?? []}
          onEditTask={(task) => (editing.value = { task })}
        />
      )}
      {room && editing.value && (
        <TaskForm {...{ store, room }} task={editing.value.task} onClose={() => (editing.value = null)} />
      )}
      {room && <OpenWorkDialog store={store} room={room} />}
      <div class="conversation">
        <Problem text={stopping.problem ?? filterProblem.value} />
        {store.hub.isReachable.value && problem && (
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
            <ApprovalsElsewhere room={room} />
            <Resume key={room.state} store={store} room={room} />
          </>
        )}
        <Composer
          store={store}
          roomId={roomId}
          label="Message"
          placeholder={lead ? `Message ${lead.name}, or @mention someone` : 'Message the team'}
          mentionable={mentionable(store, room)}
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

/** Who else is in the room, and then the person's other agents, which join when they are mentioned. */
function mentionable(
  { hub, overview }: Store,
  room: protocol.Room | undefined,
): { name: string; detail: string }[] {
  const members = room ? agentsOf(room) : [];
  const people = room ? peopleOf(room).filter(({ id }) => !hub.isSelf(id)) : [];
  const others = overview.joinable.value.filter((agent) => !members.some(({ id }) => id === agent.id));
  return [
    ...members.map((agent) => ({ name: agent.name, detail: describeOrigin(agent) })),
    ...people.map(({ name }) => ({ name, detail: 'Person' })),
    ...others.map(({ name }) => ({ name, detail: 'Joins the room' })),
  ];
}
