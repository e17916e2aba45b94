/** Asks before a turn is undone, and shows the conflicts if it cannot be. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { undoTurn, type ChangesEntry, type Conflict } from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { FormDialog } from '../form-dialog.tsx';
import type { Store } from '../state/store.ts';
import { revealHidden } from '../text/exact.ts';
import { FileList } from './file-list.tsx';

interface UndoProps {
  store: Store;
  turn: ChangesEntry;
  onClose: () => void;
}

export function UndoTurn({ store, turn: { agent, turnId, place, changes }, onClose }: UndoProps): VNode {
  const conflicts = useSignal<Conflict[]>([]);
  const isRefused = useSignal(false);
  async function undo(): Promise<void> {
    conflicts.value = (await store.transport.request(undoTurn, { turnId })).conflicts;
  }
  if (isRefused.value) return <Conflicts conflicts={conflicts.value} onClose={onClose} />;
  return (
    <Confirm
      title={`Undo these changes by ${agent.name}?`}
      verb="Undo"
      onConfirm={undo}
      // Only once this has closed and handed the focus back, so that the next dialog can do the same.
      onClose={() => (conflicts.value.length > 0 ? (isRefused.value = true) : onClose())}
    >
      <FileList changes={changes} />
      <p>
        Band reverses these changes in{' '}
        {place === 'worktree' ? 'the worktree, or in your folder if they have landed' : 'your folder'}. Later
        edits stay, and the team is told.
      </p>
    </Confirm>
  );
}

function Conflicts({ conflicts, onClose }: { conflicts: Conflict[]; onClose: () => void }): VNode {
  return (
    <FormDialog title="Nothing was undone" onClose={onClose}>
      <p>Later edits are in the way. Undo the later turns first, or change these files yourself.</p>
      {conflicts.map(({ path, reason, excerpt }) => (
        <div key={path} class="conflict">
          <p class="plain">
            <strong>{revealHidden(path)}</strong> <span class="description">{reason}</span>
          </p>
          {excerpt && <pre tabIndex={0}>{revealHidden(excerpt.replaceAll('\r\n', '\n').trimEnd())}</pre>}
        </div>
      ))}
    </FormDialog>
  );
}
