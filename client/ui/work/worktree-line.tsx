/** Says in the roster that an agent works apart from the folder, and whether work waits there. */
import type { VNode } from 'preact';
import type { Room } from '../../../server/protocol/index.ts';
import { Icon, LinkButton } from '../controls.tsx';
import { useWorkDialogs } from './dialogs.ts';

type Worktree = NonNullable<Room['worktrees']>[number];

export function WorktreeLine({ worktree }: { worktree: Worktree }): VNode {
  const dialogs = useWorkDialogs();
  const { agentId, name, path, hasUnlandedWork } = worktree;
  return (
    <div class="worktree-line description" title={path}>
      <Icon name="git-branch" />
      {hasUnlandedWork ? 'Worktree:' : 'Worktree, nothing to land'}
      {hasUnlandedWork && (
        <LinkButton
          label={`View the unlanded work of ${name}`}
          onClick={() => dialogs.showChanges({ of: 'worktree', agent: agentId })}
        >
          unlanded work
        </LinkButton>
      )}
    </div>
  );
}
