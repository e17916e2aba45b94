/** Leads from the roster to the work that waits in an agent's worktree. */
import type { VNode } from 'preact';
import type { Room } from '../../../server/protocol/index.ts';
import { LinkButton } from '../controls.tsx';
import { useWorkDialogs } from './dialogs.ts';

type Worktree = NonNullable<Room['worktrees']>[number];

export function WorktreeLine({ worktree: { agentId, name, path } }: { worktree: Worktree }): VNode {
  const dialogs = useWorkDialogs();
  return (
    <div class="worktree-line">
      <LinkButton
        label={`View unlanded work of ${name}`}
        title={path}
        onClick={() => dialogs.showChanges({ of: 'worktree', agent: agentId })}
      >
        View unlanded work
      </LinkButton>
    </div>
  );
}
