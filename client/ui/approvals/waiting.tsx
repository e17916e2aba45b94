/** The approvals that wait in a room, one card at a time, oldest first. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { Icon, IconButton, Problem } from '../controls.tsx';
import { openDiff } from '../shell.ts';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { Decision } from './decision.tsx';
import { Questions } from './questions.tsx';
import { describeWish, RequestDetail } from './request.tsx';

interface WaitingProps {
  store: Store;
  view: Pick<protocol.RoomView, 'room' | 'approvals'>;
  /** Each time it is set, that approval shows and its Approve control takes the focus. */
  focusApprovalId?: string | null;
}

export function WaitingApprovals({ store, view, focusApprovalId }: WaitingProps): VNode {
  const { approvals, room } = view;
  const chosenId = useSignal<string | undefined>(undefined);
  useLayoutEffect(() => {
    if (focusApprovalId) chosenId.value = focusApprovalId;
  }, [focusApprovalId]);
  const shown = Math.max(
    approvals.findIndex(({ id }) => id === chosenId.value),
    0,
  );
  const pager = approvals.length > 1 && (
    <span class="pager description">
      {shown + 1} of {approvals.length}
      <IconButton
        icon="chevron-right"
        label="Next request"
        onClick={() => (chosenId.value = approvals[(shown + 1) % approvals.length]?.id)}
      />
    </span>
  );
  // Hidden cards stay mounted, so that half-written answers survive paging.
  return (
    <div class="approvals" aria-live="polite">
      {approvals.map((approval, index) => (
        <Card
          key={approval.id}
          {...{ store, room, approval, pager }}
          hidden={index !== shown}
          wanted={approval.id === focusApprovalId}
        />
      ))}
    </div>
  );
}

interface CardProps {
  store: Store;
  room: protocol.Room;
  approval: protocol.Approval;
  pager: VNode | false;
  hidden: boolean;
  /** Whether the person came here to answer this one. */
  wanted: boolean;
}

function Card({ store, room, approval, pager, hidden, wanted }: CardProps): VNode {
  const card = useRef<HTMLElement>(null);
  const answering = useAction();
  const opening = useAction();
  const link = store.link.value;
  const isHost = link.state === 'connected' && link.hostId === room.hostId;
  const { request } = approval;
  const title = `${approval.agent.name} ${describeWish(request)}`;
  const canOpenDiff = link.state === 'connected' && link.abilities.includes('editor');
  const showDiff = (path: string): void =>
    opening.run(() => store.transport.request(openDiff, { approvalId: approval.id, path }));
  const answer = (answer: protocol.ApprovalAnswer): void =>
    answering.run(() =>
      store.transport.request(protocol.answerApproval, { approvalId: approval.id, answer }),
    );

  useEffect(() => {
    // The card takes a focus that the last one left behind. Never a button: a stray Enter must allow nothing.
    if (!hidden && document.hasFocus() && document.activeElement === document.body) card.current?.focus();
  }, [hidden]);

  const wasFocused = useRef(false);
  useLayoutEffect(() => {
    if (!wanted) wasFocused.current = false;
    if (!wanted || hidden || wasFocused.current) return;
    // Only once, so that paging back to this card does not put Allow under the next Enter.
    wasFocused.current = true;
    const control = card.current?.querySelector<HTMLElement>('input, .button.primary');
    (control ?? card.current)?.focus();
  }, [wanted, hidden]);

  return (
    <section class="approval" aria-label={title} tabIndex={-1} hidden={hidden} ref={card}>
      <header>
        <Icon name={request.kind === 'question' ? 'question' : 'shield'} />
        <strong class="plain grow">{title}</strong>
        {pager}
      </header>
      {approval.worktree && (
        <p class="marked-line description" title={approval.worktree}>
          <Icon name="git-branch" />
          It works in its own worktree.
        </p>
      )}
      {isHost && request.kind === 'question' ? (
        <Questions questions={request.questions} busy={answering.running} onAnswer={answer} />
      ) : (
        <>
          <div class="approval-detail" role="group" aria-label="Request" tabIndex={0}>
            <RequestDetail
              request={request}
              folder={approval.worktree ?? room.folder}
              onOpenDiff={canOpenDiff ? showDiff : undefined}
            />
          </div>
          {isHost ? (
            <Decision
              covers={approval.covers}
              takesReason={request.kind !== 'project-file'}
              busy={answering.running}
              onAnswer={answer}
            />
          ) : (
            <p class="description plain">
              Another window or terminal runs this room. Answer there, or run{' '}
              <code>band approve {approval.id}</code>.
            </p>
          )}
        </>
      )}
      <Problem text={answering.problem ?? opening.problem} />
    </section>
  );
}
