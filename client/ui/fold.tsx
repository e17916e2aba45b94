/** One line that opens. What it holds may be long, so that is drawn only while it is open. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { Icon } from './controls.tsx';

export function Fold({ summary, children }: { summary: VNode; children: ComponentChildren }): VNode {
  const open = useSignal(false);
  return (
    <details class="fold" onToggle={(event) => (open.value = event.currentTarget.open)}>
      <summary class="description">
        <Icon name="chevron-right" />
        {summary}
      </summary>
      {open.value && <div class="folded">{children}</div>}
    </details>
  );
}
