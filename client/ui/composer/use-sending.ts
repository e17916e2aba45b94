/** Sends a room's draft with its staged files. It waits for uploads, and never leaves a failed file behind. */
import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { isUploading } from '../attachments/staged-files.ts';
import { unstage } from '../shell.ts';
import type { Draft } from '../state/drafts.ts';
import type { Store } from '../state/store.ts';
import { revealHidden } from '../text/exact.ts';
import { useAction } from '../use-action.ts';

export interface Sending {
  running: boolean;
  /** Whether the person has asked to send, and uploads hold it up. */
  waiting: boolean;
  problem: string | null;
  send: () => void;
  /** For any change to the message: what was asked for, or refused, was a different one. */
  reset: () => void;
}

export function useSending(
  { drafts, staged, transport }: Store,
  roomId: string,
  deliver: (draft: Draft) => Promise<unknown>,
): Sending {
  const action = useAction();
  const waiting = useSignal(false);
  const uploading = staged.in(roomId).some(isUploading);

  function send(): void {
    const files = staged.in(roomId);
    waiting.value = files.some(isUploading);
    if (waiting.value) return;
    action.run(async () => {
      const failed = files.filter(({ attachment }) => !attachment).map(({ name }) => revealHidden(name));
      if (failed.length > 0) {
        const them = failed.length === 1 ? 'it' : 'them';
        throw new Error(`Not sent: ${failed.join(', ')} did not upload. Retry or remove ${them} first.`);
      }
      const attachmentIds = files.flatMap(({ attachment }) => attachment?.id ?? []);
      await drafts.send(roomId, deliver, attachmentIds);
      if (files.length > 0) await transport.request(unstage, { roomId, ids: files.map(({ id }) => id) });
    });
  }

  useEffect(() => {
    if (waiting.value && !uploading) send();
  }, [waiting.value, uploading]);

  return {
    running: action.running,
    waiting: waiting.value,
    problem: action.problem,
    send,
    reset() {
      waiting.value = false;
      action.forgetProblem();
    },
  };
}
