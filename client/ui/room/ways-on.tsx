/** Says what holds a room up, and offers the way on where this window has one. */
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Banner, Button } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { withoutCommands } from '../text/without-commands.ts';
import { useAction } from '../use-action.ts';
import { hasReachedBudget } from '../work/budget-use.tsx';
import { useWorkDialogs } from '../work/dialogs.ts';
import { restsUnverified } from './standing.ts';

interface Way {
  text: string;
  button?: string;
  level?: 'info' | 'error';
}

const waysOn: Partial<Record<protocol.RoomState, Way>> = {
  paused: { button: 'Continue', text: 'The team is paused.' },
  failed: { button: 'Retry', text: 'A turn failed. Its messages are kept.', level: 'error' },
  interrupted: { button: 'Start', text: 'The team was stopped before it finished.' },
  waiting: { button: 'Start', text: 'Messages are waiting for the team to start.' },
};

export function Resume({ store, room }: { store: Store; room: protocol.Room }): VNode | null {
  const resuming = useAction();
  const dialogs = useWorkDialogs();
  const way = wayOn(room, store.hub.offers('team'));
  if (!way) return null;
  const isOverBudget = hasReachedBudget(room.budgets);
  const resume = (): void =>
    resuming.run(() => store.transport.request(protocol.resumeRoom, { roomId: room.id }));
  return (
    <Banner
      level={resuming.problem ? 'error' : (way.level ?? 'warning')}
      text={resuming.problem ?? withoutCommands(way.text)}
    >
      {isOverBudget && (
        <Button primary onClick={() => dialogs.show({ type: 'budget' })}>
          Raise budget
        </Button>
      )}
      {way.button && !room.budgets?.room?.reached && (
        <Button primary={!isOverBudget} unavailable={resuming.running} onClick={resume}>
          {way.button}
        </Button>
      )}
      {restsUnverified(room) && (
        <Button onClick={() => dialogs.show({ type: 'accept' })}>Accept as it is</Button>
      )}
    </Banner>
  );
}

/** The hub never learns what an agent asks for, so all that can be said is that it waits. */
export function ApprovalsElsewhere({ room }: { room: protocol.Room }): VNode {
  const waiting = room.participants.filter(
    ({ remote, stopped }) => remote?.state === 'needs-approval' && !stopped,
  );
  return (
    <>
      {waiting.map(({ id, name, owner }) => (
        <Banner
          key={id}
          level="warning"
          text={`${name} waits for approval. Only ${owner?.name ?? 'you'} can answer, on the machine that runs it.`}
        />
      ))}
    </>
  );
}

export function wayOn(room: protocol.Room, hasTeam: boolean): Way | undefined {
  // The result card above says why, and so does the question that Accept asks.
  if (room.state === 'quiet' && room.unverified)
    return { button: 'Continue', text: 'The work is not verified.' };
  const usual = waysOn[room.state];
  const way = usual && { ...usual, text: room.detail ?? usual.text };
  if (room.folder !== null || room.state === 'paused') return way;
  if (hasTeam && room.participants.some(({ session }) => session)) {
    const text =
      'This room has not been started on this machine. Start it, and your agents work in this folder.';
    return { text, button: 'Start', level: 'info' };
  }
  return way && { ...way, button: undefined };
}
