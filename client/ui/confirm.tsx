/** Asks before something that cannot be undone. Draw it while the question is open. */
import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Button, Problem } from './controls.tsx';
import './styles/overlays.css';
import { useAction } from './use-action.ts';

interface ConfirmProps {
  title: string;
  /** The word on the button that goes ahead. */
  verb: string;
  /** If it fails, the dialog stays and says why. */
  onConfirm: () => Promise<unknown>;
  /** Called after Cancel, Escape, and a successful `onConfirm`. */
  onClose: () => void;
  children?: ComponentChildren;
}

export function Confirm({ title, verb, onConfirm, onClose, children }: ConfirmProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  const close = (): void => dialog.current?.close();

  useLayoutEffect(() => {
    dialog.current?.showModal();
    // A stray Enter must destroy nothing.
    dialog.current?.querySelector<HTMLElement>('.dialog-actions > :last-child')?.focus();
  }, []);

  return (
    <dialog
      ref={dialog}
      class="dialog"
      role="alertdialog"
      aria-labelledby={titleId}
      onClose={onClose}
      onKeyDown={(event) => event.key === 'Escape' && event.stopPropagation()}
    >
      <p id={titleId} class="dialog-title plain">
        {title}
      </p>
      {children}
      <Problem text={action.problem} />
      <div class="actions dialog-actions">
        <Button
          primary
          unavailable={action.running}
          onClick={() => action.run(() => onConfirm().then(close))}
        >
          {verb}
        </Button>
        <Button onClick={close}>Cancel</Button>
      </div>
    </dialog>
  );
}
