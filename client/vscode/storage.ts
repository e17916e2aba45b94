/** Keeps what the app stores, such as drafts, in VS Code's state for this workspace or for every window. */
import type * as vscode from 'vscode';
import { readStored, writeStored } from '../ui/shell.ts';
import type { Relay } from './relay.ts';

/** Sets the app's keys apart from the extension's own, which the page must not reach. */
const PREFIX = 'app.';

export function handleStorage(relay: Relay, shelves: Record<'folder' | 'machine', vscode.Memento>): void {
  relay.handle(readStored, ({ scope, key }) => ({ value: shelves[scope].get(PREFIX + key) ?? null }));
  relay.handle(writeStored, async ({ scope, key, value }) => {
    await shelves[scope].update(PREFIX + key, value ?? undefined);
    return null;
  });
}
