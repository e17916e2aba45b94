/** A few fields in a dialog. Draw it while it is open. */
import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Button, Problem } from './controls.tsx';
import { Dialog } from './dialog.tsx';
import { useAction } from './use-action.ts';

interface FormDialogProps {
  title: string;
  /** With none, the content has its own controls, and the dialog only a button that closes it. If `run` fails, the dialog says why. */
  submit?: { verb: string; run: () => Promise<unknown> };
  closeVerb?: string;
  onClose: () => void;
  children: ComponentChildren;
}

export function FormDialog({
  title,
  submit,
  closeVerb = 'Close',
  onClose,
  children,
}: FormDialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const action = useAction();
  const close = (): void => dialog.current?.close();

  function run(): void {
    const fields = [...(dialog.current?.querySelectorAll('input') ?? [])];
    if (submit && fields.every((field) => field.reportValidity())) action.run(() => submit.run().then(close));
  }

  return (
    <Dialog element={dialog} title={title} onClose={onClose} onEnter={run}>
      {children}
      <Problem text={action.problem} />
      <div class="actions dialog-actions">
        {submit && (
          <Button primary unavailable={action.running} onClick={run}>
            {submit.verb}
          </Button>
        )}
        <Button onClick={close}>{submit ? 'Cancel' : closeVerb}</Button>
      </div>
    </Dialog>
  );
}
