/** One room: who is in it, what has happened, what waits for the person, and the composer. */
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { WaitingApprovals } from '../approvals/waiting.tsx';
import { Composer } from '../composer.tsx';
import { Banner, Button, IconButton, Problem, Progress } from '../controls.tsx';
import { OpenTasks, Roster } from '../room/roster.tsx';
import { Timeline } from '../room/timeline.tsx';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';

const waysOn: Partial<Record<protocol.RoomState, { button: string; text: string }>> = {
  paused: { button: 'Continue', text: 'The team is paused.' },
  failed: { button: 'Retry', text: 'A turn failed. Its messages are kept.' },
  interrupted: { button: 'Start', text: 'The team was stopped before it finished.' },
  waiting: { button: 'Start', text: 'Messages are waiting for the team to start.' },
};

export function RoomScreen({ store, roomId }: { store: Store; roomId: string }): VNode {
  const { currentRoom, transport } = store;
  const view = currentRoom.view.value;
  const problem = currentRoom.problem.value;
  const connected = store.link.value.state === 'connected';
  const stopping = useAction();
  const room = view?.room;
  const lead = room?.participants.find(({ id }) => id === room.leadId);
  const canStop = room?.participants.some(({ session }) => session && session.state !== 'stopped');

  return (
    <>
      <header class="room-header">
        <IconButton icon="arrow-left" label="Back to chats" onClick={() => currentRoom.show(null)} />
        <h1 class="clip grow" title={room?.title}>
          {room?.title}
        </h1>
        {connected && canStop && (
          <IconButton
            icon={stopping.running ? 'loading' : 'debug-stop'}
            label="Stop the agents"
            unavailable={stopping.running}
            onClick={() => stopping.run(() => transport.request(protocol.stopRooms, { roomId }))}
          />
        )}
      </header>
      <Problem text={stopping.problem ?? (connected ? problem : null)} />
      {view ? (
        <>
          {/* Without a connection, nobody knows what the agents are doing. */}
          <div class="room-summary" hidden={!connected}>
            <Roster room={view.room} />
            <OpenTasks tasks={view.tasks} />
          </div>
          <Timeline view={view} loadEarlier={() => currentRoom.loadEarlier()} />
          {connected && <WaitingApprovals store={store} view={view} />}
          {connected && <Resume key={view.room.state} store={store} room={view.room} />}
        </>
      ) : (
        <div class="scroll">{connected && !problem && <Progress label="Opening the room" />}</div>
      )}
      <Composer
        store={store}
        roomId={roomId}
        label="Message"
        placeholder={lead ? `Message ${lead.name}, or @mention someone` : 'Message the team'}
        deliver={(draft) => transport.request(protocol.sendMessage, { roomId, ...draft })}
      />
      {room && (room.cost.tokens > 0 || room.cost.knownUsd > 0) && (
        <footer class="cost description">Cost: {protocol.describeCost(room.cost)}</footer>
      )}
    </>
  );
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
