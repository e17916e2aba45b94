/** The button that copies a block of code, and says whether that worked. */
import { h, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

const looks = {
  ready: { icon: 'copy', label: 'Copy code' },
  copied: { icon: 'check', label: 'Copied' },
  failed: { icon: 'error', label: 'Could not copy. Select the code and copy it instead.' },
};
const OUTCOME_SHOWN_MS = 2000;

export function CopyButton({ text }: { text: string }): VNode {
  const [state, setState] = useState<keyof typeof looks>('ready');
  const { icon, label } = looks[state];
  useEffect(() => {
    if (state !== 'copied') return undefined;
    const timer = setTimeout(() => setState('ready'), OUTCOME_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [state]);
  const onClick = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setState('copied'),
      () => setState('failed'),
    );
  return h(
    'button',
    { type: 'button', class: 'icon-button', 'aria-label': label, title: label, onClick },
    h('span', { class: `codicon codicon-${icon}`, 'aria-hidden': true }),
  ) as VNode;
}
