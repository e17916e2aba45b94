/** A reviewer's verdict in the timeline. Its words are folded unless they ask for something. */
import type { ComponentChildren, VNode } from 'preact';
import { describeReview, type ReviewEntry } from '../../../server/protocol/index.ts';
import { Fold } from '../fold.tsx';
import { ToneIcon } from '../status.tsx';

export function Review({ review, children }: { review: ReviewEntry; children: ComponentChildren }): VNode {
  const isApproved = review.verdict === 'approve';
  const line = (
    <>
      {isApproved ? (
        <ToneIcon icon="pass" tone="success" />
      ) : (
        <ToneIcon icon="request-changes" tone="warning" />
      )}
      <span class="plain grow">{describeReview(review)}</span>
    </>
  );
  if (!review.text.trim()) return <div class="marked-line no-fold description">{line}</div>;
  return (
    <Fold startsOpen={!isApproved} summary={line}>
      {children}
    </Fold>
  );
}
