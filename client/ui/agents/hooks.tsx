import type { VNode } from 'preact';
import type { Store } from '../state/store.ts';

export function Hooks(_: { store: Store }): VNode | null {
  return null;
}
