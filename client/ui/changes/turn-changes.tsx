/** What one turn changed, as a line of the timeline that opens to its files. */
import type { VNode } from 'preact';
import { describeTurnChanges, type ChangesEntry, type ChangeScope } from '../../../server/protocol/index.ts';
import { IconButton } from '../controls.tsx';
import { Fold } from '../fold.tsx';
import { useWorkDialogs } from '../work/dialogs.ts';
import { FileList, keepCountsWhole } from './file-list.tsx';

export function TurnChanges({ turn }: { turn: ChangesEntry }): VNode {
  const dialogs = useWorkDialogs();
  const scope: ChangeScope = { of: 'turn', turnId: turn.turnId };
  return (
    <div class="turn-changes">
      <Fold summary={<span class="plain grow">{keepCountsWhole(describeTurnChanges(turn))}</span>}>
        <FileList changes={turn.changes} scope={scope} />
      </Fold>
      <IconButton
        icon="diff-multiple"
        label="View these changes"
        onClick={() => dialogs.showChanges(scope)}
      />
      <IconButton
        icon="discard"
        label={turn.undone ? 'Undone' : 'Undo these changes'}
        unavailable={turn.undone}
        onClick={() => dialogs.show({ type: 'undo', turn })}
      />
    </div>
  );
}
