/** Ties the drafts to the window: where they are stored, when, and the text that it adds to them. */
import { roomRemoved } from '../../../server/protocol/index.ts';
import { insertText } from '../shell.ts';
import { Draft, Drafts } from '../state/drafts.ts';
import { createStored } from '../state/stored.ts';
import type { Transport } from '../transport.ts';

export function connectDrafts(transport: Transport, saved: Record<string, Draft>): Drafts {
  // A key for each room, so that two windows on one folder leave each other's drafts alone.
  const drafts = new Drafts(saved, (roomId) => createStored(transport, 'folder', `draft:${roomId}`, Draft));
  transport.onNotification(insertText, ({ text }) => {
    drafts.offered.value = [...drafts.offered.value, text];
  });
  transport.onNotification(roomRemoved, ({ roomId }) => drafts.discard(roomId));
  const flush = (): void => drafts.flush();
  document.addEventListener('visibilitychange', flush);
  window.addEventListener('pagehide', flush);
  window.addEventListener('blur', flush);
  return drafts;
}
