/** The field where the person writes a task or a message. */
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { IconButton, Problem } from './controls.tsx';
import { fieldKeys } from './keys.ts';
import type { Draft } from './state/drafts.ts';
import type { Store } from './state/store.ts';
import { useAction } from './use-action.ts';

interface ComposerProps {
  store: Store;
  roomId: string;
  label: string;
  placeholder: string;
  mentionable: { name: string; detail: string }[];
  attach?: true;
  deliver: (draft: Draft) => Promise<unknown>;
}

export function Composer({ store, roomId, label, placeholder, deliver }: ComposerProps): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const sending = useAction();
  const text = store.drafts.text(roomId);
  const send = (): void => sending.run(() => store.drafts.send(roomId, deliver));

  useEffect(() => {
    // Takes the focus when the view has it and no control does, so never from an editor.
    const claimFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) field.current?.focus();
    };
    claimFocus();
    window.addEventListener('focus', claimFocus);
    return () => window.removeEventListener('focus', claimFocus);
  }, []);

  return (
    <div class="composer">
      <Problem text={sending.problem} />
      <div class="composer-box">
        <textarea
          ref={field}
          aria-label={label}
          placeholder={placeholder}
          value={text}
          readOnly={sending.running}
          onInput={(event) => {
            store.drafts.write(roomId, event.currentTarget.value);
            sending.forgetProblem();
          }}
          onKeyDown={fieldKeys(send)}
        />
        <IconButton
          icon={sending.running ? 'loading' : 'send'}
          label="Send (Enter)"
          unavailable={sending.running || !text.trim()}
          onClick={send}
        />
      </div>
    </div>
  );
}
