/** One line that opens. What it holds may be long, so that is drawn only while it is open. */
import { useSignal } from '@preact/signals';
import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { Icon } from './controls.tsx';

/** Lets the folds of a row in a virtual list outlast their elements. */
export const FoldMemory = createContext<{ id: string; toggledIds: Set<string> } | null>(null);

interface FoldProps {
  summary: VNode;
  /** Tells apart the folds of one row. */
  part?: string;
  startsOpen?: boolean;
  children: ComponentChildren;
}

export function Fold({ summary, part = '', startsOpen = false, children }: FoldProps): VNode {
  const memory = useContext(FoldMemory);
  const id = `${memory?.id} ${part}`;
  const open = useSignal(startsOpen !== (memory?.toggledIds.has(id) ?? false));
  // Not the toggle event, which comes late and would make the row change its height twice.
  function toggle(event: MouseEvent): void {
    event.preventDefault();
    open.value = !open.value;
    if (open.value === startsOpen) memory?.toggledIds.delete(id);
    else memory?.toggledIds.add(id);
  }
  return (
    <details class="fold" open={open.value}>
      <summary class="description" onClick={toggle}>
        <Icon name="chevron-right" />
        {summary}
      </summary>
      {open.value && <div class="folded">{children}</div>}
    </details>
  );
}
