/** The way on for a message that its agent gave up on, once later turns have left the room looking well. */
import { useComputed } from '@preact/signals';
import type { VNode } from 'preact';
import { isGivenUp, resumeRoom, type Receipt } from '../../../server/protocol/index.ts';
import { Button, Problem } from '../controls.tsx';
import type { RoomVisit } from '../state/room-visit.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';

interface Props {
  store: Store;
  visit: RoomVisit;
  receipts: Receipt[];
}

export function RetryGivenUp({ receipts, ...props }: Props): VNode {
  return (
    <>
      {receipts.filter(isGivenUp).map(({ agent }) => (
        <Retry key={agent.id} {...props} agent={agent} />
      ))}
    </>
  );
}

function Retry({ store, visit, agent }: Omit<Props, 'receipts'> & Pick<Receipt, 'agent'>): VNode | null {
  const retrying = useAction();
  const isOffered = useComputed(() => {
    const room = visit.room.value;
    return room?.state === 'quiet' && room.participants.some(({ id, session }) => id === agent.id && session);
  });
  if (!isOffered.value) return null;
  const retry = (): void => retrying.run(() => store.transport.request(resumeRoom, { roomId: visit.roomId }));
  return (
    <div>
      <Button unavailable={retrying.running} onClick={retry}>
        Retry with {agent.name}
      </Button>
      <Problem text={retrying.problem} />
    </div>
  );
}
