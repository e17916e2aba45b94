/** Asks before something that cannot be undone. Draw it while the question is open. */
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Button, Problem } from './controls.tsx';
import { Dialog } from './dialog.tsx';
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
  const action = useAction();
  const close = (): void => dialog.current?.close();

  useLayoutEffect(() => {
    // A stray Enter must destroy nothing.
    dialog.current?.querySelector<HTMLElement>('.dialog-actions > :last-child')?.focus();
  }, []);

  return (
    <Dialog element={dialog} title={title} role="alertdialog" onClose={onClose}>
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
    </Dialog>
  );
}
