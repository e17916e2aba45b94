/**
 * A list of `.item` rows that works like the workbench's: one stop for Tab, arrows between rows, and the focus
 * passes to a neighbour when its row goes.
 */
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { indexAfterKey } from './keys.ts';

export function ItemList({ label, children }: { label: string; children: ComponentChildren }): VNode {
  const list = useRef<HTMLUListElement>(null);
  const current = useRef<{ row?: Element; index: number }>({ index: 0 });
  const rows = (): Element[] => [...(list.current?.children ?? [])];

  function makeCurrent(row: Element | undefined): void {
    const all = rows();
    current.current = { row, index: row ? all.indexOf(row) : 0 };
    // The other rows' actions are hidden, so only their main buttons need leave the tab order.
    for (const one of all) mainOf(one)?.setAttribute('tabindex', one === row ? '0' : '-1');
  }

  useLayoutEffect(() => {
    const { row, index } = current.current;
    const all = rows();
    const heir = row?.isConnected ? row : all[Math.min(index, all.length - 1)];
    makeCurrent(heir);
    if (row && heir !== row && document.hasFocus() && document.activeElement === document.body)
      mainOf(heir)?.focus();
  });

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target instanceof Element && event.target.closest('input, dialog')) return;
    const all = rows();
    const next = indexAfterKey(event.key, current.current.index, all.length);
    if (next === undefined) return;
    event.preventDefault();
    mainOf(all[next])?.focus();
  }

  return (
    <ul
      ref={list}
      aria-label={label}
      onKeyDown={onKeyDown}
      onFocusIn={({ target }) =>
        target instanceof Element && makeCurrent(target.closest('.item') ?? undefined)
      }
    >
      {children}
    </ul>
  );
}

function mainOf(row: Element | undefined): HTMLElement | null | undefined {
  return row?.querySelector<HTMLElement>('.item-main');
}
