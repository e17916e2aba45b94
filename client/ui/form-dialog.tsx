/** A few fields in a dialog. Draw it while it is open. */
import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Button, Problem } from './controls.tsx';
import './styles/overlays.css';
import { useAction } from './use-action.ts';

interface FormDialogProps {
  title: string;
  /** With none, the content has its own controls, and the dialog only a Done button. If `run` fails, the dialog says why. */
  submit?: { verb: string; run: () => Promise<unknown> };
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({ title, submit, onClose, children }: FormDialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useAction();
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);

  function run(): void {
    const fields = [...(dialog.current?.querySelectorAll('input') ?? [])];
    if (submit && fields.every((field) => field.reportValidity())) action.run(() => submit.run().then(close));
  }

  // A webview allows no form.
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') event.stopPropagation();
    if (event.key === 'Enter' && !event.isComposing && event.target instanceof HTMLInputElement) run();
  }

  return (
    <dialog ref={dialog} class="dialog" aria-labelledby={titleId} onClose={onClose} onKeyDown={onKeyDown}>
      <p id={titleId} class="dialog-title plain">
        {title}
      </p>
      {children}
      <Problem text={action.problem} />
      <div class="actions dialog-actions">
        {submit && (
          <Button primary unavailable={action.running} onClick={run}>
            {submit.verb}
          </Button>
        )}
        <Button onClick={close}>{submit ? 'Cancel' : 'Done'}</Button>
      </div>
    </dialog>
  );
}
