/** The buttons that allow a request, and the field that gives a reason for denying it. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { ApprovalAnswer, ApprovalScope } from '../../../server/protocol/index.ts';
import { Button } from '../controls.tsx';
import { fieldKeys } from '../keys.ts';
import { revealHidden } from '../text/exact.ts';

export interface AnswerProps {
  busy: boolean;
  onAnswer: (answer: ApprovalAnswer) => void;
}

interface DecisionProps extends AnswerProps {
  covers: string | null;
  /** False where no model would read a reason. */
  takesReason: boolean;
}

export function Decision({ covers, takesReason, busy, onAnswer }: DecisionProps): VNode {
  const denying = useSignal(false);
  const box = useRef<HTMLDivElement>(null);
  const allow = (scope: ApprovalScope): { unavailable: boolean; onClick: () => void } => ({
    unavailable: busy,
    onClick: () => onAnswer({ decision: 'allow', scope }),
  });
  const stopDenying = (): void => {
    denying.value = false;
    box.current?.closest('section')?.focus();
  };

  return (
    <div class="decision" ref={box}>
      {denying.value ? (
        <Denial busy={busy} onAnswer={onAnswer} onCancel={stopDenying} />
      ) : (
        <>
          <div class="actions">
            <Button primary {...allow('once')}>
              {covers === null ? 'Allow' : 'Allow once'}
            </Button>
            <Button
              unavailable={busy}
              onClick={() => (takesReason ? (denying.value = true) : onAnswer({ decision: 'deny' }))}
            >
              {takesReason ? 'Deny…' : 'Deny'}
            </Button>
          </div>
          {covers !== null && (
            <div class="standing" role="group" aria-label="Allow from now on">
              <p class="description plain">Or allow from now on: {revealHidden(covers)}</p>
              <div class="actions">
                <Button {...allow('session')}>For the session</Button>
                <Button {...allow('always')}>Always in this folder</Button>
              </div>
            </div>
          )}
        </>
      )}
    </div>
  );
}

function Denial({ busy, onAnswer, onCancel }: AnswerProps & { onCancel: () => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const deny = (): void => onAnswer({ decision: 'deny', reason: field.current?.value.trim() || undefined });
  useLayoutEffect(() => field.current?.focus(), []);
  return (
    <>
      <input
        type="text"
        ref={field}
        aria-label="Reason"
        placeholder="Say why, or what to do instead"
        onKeyDown={fieldKeys(deny, onCancel)}
      />
      <div class="actions">
        <Button primary unavailable={busy} onClick={deny}>
          Deny
        </Button>
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </>
  );
}
