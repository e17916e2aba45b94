/** A button that opens a menu, which works like the workbench's: arrows, Home, End, first letters and Escape. */
import { useSignal } from '@preact/signals';
import { Fragment, type ComponentChildren, type VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from './controls.tsx';
import { indexAfterKey } from './keys.ts';
import './styles/overlays.css';

export interface MenuItem {
  label: string;
  /** Muted text after the label. */
  detail?: string;
  icon?: string;
  /** True or false makes it a checkbox, and the menu stays open when it is chosen. */
  checked?: boolean;
  unavailable?: boolean;
  /** Starts a new group, under a line. */
  separated?: boolean;
  onSelect: () => void;
}

interface MenuProps {
  label: string;
  icon?: string;
  items: MenuItem[];
  /** Shows the button as switched on, as for a filter in force. */
  active?: boolean;
  tabIndex?: number;
  /** Shown in the button, after the icon. */
  children?: ComponentChildren;
}

const MARGIN = 4;

export function Menu({ label, icon = 'ellipsis', items, active, tabIndex, children }: MenuProps): VNode {
  const open = useSignal(false);
  const button = useRef<HTMLButtonElement>(null);
  const id = useId();
  function close(): void {
    button.current?.focus();
    open.value = false;
  }
  return (
    <>
      <button
        ref={button}
        type="button"
        class={active ? 'icon-button active' : 'icon-button'}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        aria-expanded={open.value}
        aria-controls={open.value ? id : undefined}
        tabIndex={tabIndex}
        // Keeps the focus in an open menu, which would otherwise close and then open again.
        onMouseDown={(event) => open.value && event.preventDefault()}
        onClick={() => (open.value ? close() : (open.value = true))}
      >
        <Icon name={icon} />
        {children}
      </button>
      {open.value && button.current && (
        <Popup {...{ id, label, items, close }} anchor={button.current} leave={() => (open.value = false)} />
      )}
    </>
  );
}

interface PopupProps {
  id: string;
  label: string;
  items: MenuItem[];
  anchor: HTMLElement;
  close: () => void;
  /** The focus has gone elsewhere, and stays there. */
  leave: () => void;
}

function Popup({ id, label, items, anchor, close, leave }: PopupProps): VNode {
  const popup = useRef<HTMLDivElement>(null);
  const buttons = (): HTMLElement[] => [...(popup.current?.querySelectorAll('button') ?? [])];

  useLayoutEffect(() => {
    if (!popup.current) return;
    popup.current.showPopover();
    place(popup.current, anchor.getBoundingClientRect());
    (buttons()[0] ?? popup.current).focus();
  }, [anchor]);

  function onKeyDown(event: KeyboardEvent): void {
    // The list or form around the menu has keys of its own.
    if (!event.ctrlKey && !event.metaKey && !event.altKey) event.stopPropagation();
    const current = buttons().findIndex((button) => button === document.activeElement);
    const next = indexAfterKey(event.key, current, items.length) ?? indexOfLetter(event.key, current, items);
    if (event.key === 'Escape' || event.key === 'Tab') close();
    else if (next !== undefined) buttons()[next]?.focus();
    else return;
    event.preventDefault();
  }

  function choose({ unavailable, checked, onSelect }: MenuItem): void {
    if (unavailable) return;
    if (checked === undefined) close();
    onSelect();
  }

  const hasIcons = items.some(({ icon, checked }) => icon !== undefined || checked !== undefined);
  return (
    <div
      ref={popup}
      id={id}
      class="menu"
      popover="manual"
      role="menu"
      aria-label={label}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!(relatedTarget instanceof Node && currentTarget.contains(relatedTarget))) leave();
      }}
    >
      {items.map((item, index) => (
        <Fragment key={index}>
          {item.separated && index > 0 && <hr />}
          <button
            type="button"
            role={item.checked === undefined ? 'menuitem' : 'menuitemcheckbox'}
            aria-checked={item.checked}
            aria-disabled={item.unavailable}
            onMouseMove={({ currentTarget }) => currentTarget.focus()}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => choose(item)}
          >
            {hasIcons && <Icon name={item.checked ? 'check' : (item.icon ?? 'blank')} />}
            <span class="clip">{item.label}</span>
            {item.detail && <span class="menu-detail clip">{item.detail}</span>}
          </button>
        </Fragment>
      ))}
    </div>
  );
}

/** Under its button, or over it where there is no space, and never outside the view. */
function place(popup: HTMLElement, anchor: DOMRect): void {
  const { width, height } = popup.getBoundingClientRect();
  const fitsBelow = anchor.bottom + height + MARGIN <= window.innerHeight;
  popup.style.left = `${Math.max(MARGIN, Math.min(anchor.left, window.innerWidth - width - MARGIN))}px`;
  popup.style.top = `${Math.max(MARGIN, fitsBelow ? anchor.bottom : anchor.top - height)}px`;
}

function indexOfLetter(key: string, current: number, items: MenuItem[]): number | undefined {
  if (key.trim().length !== 1) return undefined;
  const matches = items.flatMap(({ label }, index) =>
    label.toLowerCase().startsWith(key.toLowerCase()) ? [index] : [],
  );
  return matches.find((index) => index > current) ?? matches[0];
}
