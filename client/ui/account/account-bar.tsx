/** Who is signed in, and whether the hub can be reached. */
import type { VNode } from 'preact';
import type { Store } from '../state/store.ts';

export function AccountBar(_props: { store: Store }): VNode | null {
  return null;
}
