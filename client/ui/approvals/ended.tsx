/** The line that an approval leaves in the room, which opens to what was asked. */
import type { VNode } from 'preact';
import type { Approval, ApprovalEnding } from '../../../server/protocol/index.ts';
import { Fold } from '../fold.tsx';
import { RequestDetail } from './request.tsx';

export function EndedApproval({
  approval,
  folder,
}: {
  approval: Approval;
  folder: string | null;
}): VNode | null {
  if (!approval.ending) return null;
  const { outcome, note } = describeEnding(approval.ending, approval.request.kind === 'question');
  return (
    <Fold
      summary={
        <span class="clip grow">
          <span class="who">{outcome}</span> {approval.summary}
        </span>
      }
    >
      <RequestDetail request={approval.request} folder={approval.worktree ?? folder} />
      {note && <p class="description plain">{note}</p>}
    </Fold>
  );
}

function describeEnding(ending: ApprovalEnding, isQuestion: boolean): { outcome: string; note?: string } {
  if (ending.type === 'withdrawn') return { outcome: 'Withdrawn', note: ending.reason };
  const { answer, by } = ending;
  if (answer.decision === 'deny') return { outcome: isQuestion ? 'Skipped' : 'Denied', note: answer.reason };
  if (answer.answers) return { outcome: 'Answered', note: Object.values(answer.answers).flat().join(', ') };
  if (by === 'rule') return { outcome: 'Allowed', note: 'An earlier answer covered it.' };
  if (by === 'policy') return { outcome: 'Allowed', note: 'The run was started with --approve all.' };
  const outcomes = { once: 'Allowed', session: 'Allowed for the session', always: 'Always allowed' };
  return { outcome: outcomes[answer.scope] };
}
