/** A modal dialog with a title. Draw it while it is open. */
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useId, useLayoutEffect } from 'preact/hooks';
import './styles/overlays.css';

interface DialogProps {
  /** For the caller to close it, and to find its controls. */
  element: RefObject<HTMLDialogElement | null>;
  title: string;
  role?: 'alertdialog';
  class?: string;
  onClose: () => void;
  /** Enter in a field. A webview allows no form. */
  onEnter?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

export function Dialog({
  element,
  title,
  role,
  class: extraClass,
  onClose,
  onEnter,
  children,
}: DialogProps): VNode {
  const titleId = useId();
  useLayoutEffect(() => element.current?.showModal(), []);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') event.stopPropagation();
    if (event.key === 'Enter' && !event.isComposing && event.target instanceof HTMLInputElement)
      onEnter?.(event);
  }

  return (
    <dialog
      ref={element}
      class={extraClass ? `dialog ${extraClass}` : 'dialog'}
      role={role}
      aria-labelledby={titleId}
      onClose={onClose}
      onKeyDown={onKeyDown}
    >
      <p id={titleId} class="dialog-title plain">
        {title}
      </p>
      {children}
    </dialog>
  );
}
