/** Asks before the person takes work that lacks its checks or its review. */
import type { VNode } from 'preact';
import { acceptWork, type Room } from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Sentence } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { withoutCommands } from '../text/without-commands.ts';

export function AcceptWork({
  store,
  room,
  onClose,
}: {
  store: Store;
  room: Room;
  onClose: () => void;
}): VNode {
  return (
    <Confirm
      title="Accept the work as it is?"
      verb="Accept"
      onConfirm={() => store.transport.request(acceptWork, { roomId: room.id })}
      onClose={onClose}
    >
      {room.unverified && <Sentence text={withoutCommands(room.unverified)} />}
      <p>
        Accepted work counts as done, and its result still says what was lacking.
        {room.worktrees?.some(({ hasUnlandedWork }) => hasUnlandedWork) &&
          ' Work in worktrees lands in your folder where it merges cleanly.'}
      </p>
    </Confirm>
  );
}
