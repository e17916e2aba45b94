/** One line that opens. What it holds may be long, so that is drawn only while it is open. */
import { useSignal } from '@preact/signals';
import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { Icon } from './controls.tsx';

/** Lets the fold of a row in a virtual list outlast its element. */
export const FoldMemory = createContext<{ id: string; openIds: Set<string> } | null>(null);

export function Fold({ summary, children }: { summary: VNode; children: ComponentChildren }): VNode {
  const memory = useContext(FoldMemory);
  const open = useSignal(memory?.openIds.has(memory.id) ?? false);
  // Not the toggle event, which comes late and would make the row change its height twice.
  function toggle(event: MouseEvent): void {
    event.preventDefault();
    open.value = !open.value;
    if (open.value) memory?.openIds.add(memory.id);
    else memory?.openIds.delete(memory.id);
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
