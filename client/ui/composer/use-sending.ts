/**
 * Sends a room's draft with its staged files. It waits for uploads, and never leaves a failed file behind. The state
 * is in the store, so a send goes on when the person leaves the room.
 */
import { effect, untracked } from '@preact/signals';
import { errorMessage, Refusal } from '../../../server/protocol/index.ts';
import { isUploading } from '../attachments/staged-files.ts';
import { type StagedFile, unstage } from '../shell.ts';
import type { Draft, SendStatus } from '../state/drafts.ts';
import type { Store } from '../state/store.ts';
import { revealHidden } from '../text/exact.ts';

const RESEND_MS = 1000;

export interface Sending {
  running: boolean;
  /** What holds up a send that the person has asked for. */
  waiting: 'uploads' | 'hub' | null;
  problem: string | null;
  send: () => void;
  /** For any change to the message: what was asked for, or refused, was a different one. */
  reset: () => void;
}

export function useSending(
  { hub, drafts, staged, transport }: Store,
  roomId: string,
  deliver: (draft: Draft) => Promise<unknown>,
): Sending {
  const status = drafts.sendStatus(roomId);

  function send(): void {
    if (status.value.state !== 'idle') return;
    const expected = staged.in(roomId);
    status.value = { state: 'waiting' };
    effect(function (this: { dispose(): void }) {
      const isWanted = status.value.state === 'waiting';
      if (isWanted && staged.in(roomId).some(isUploading)) return;
      this.dispose();
      if (isWanted) untracked(() => void run(expected));
    });
  }

  async function run(expected: StagedFile[]): Promise<void> {
    status.value = { state: 'running' };
    try {
      const files = staged.in(roomId);
      requireUploaded(expected, files);
      const attachmentIds = files.flatMap(({ attachment }) => attachment?.id ?? []);
      await drafts.send(roomId, deliver, attachmentIds);
      if (files.length > 0) await transport.request(unstage, { roomId, ids: files.map(({ id }) => id) });
      status.value = { state: 'idle' };
    } catch (error) {
      const isOffline = error instanceof Refusal && error.reason === 'offline';
      if (isOffline && hub.isShared.peek()) sendOnceOnline(expected);
      else status.value = { state: 'idle', problem: errorMessage(error) };
    }
  }

  /** The draft keeps its key, so the hub stores it once even if only the answer was lost. */
  function sendOnceOnline(expected: StagedFile[]): void {
    const held: SendStatus = { state: 'offline' };
    status.value = held;
    const wait = (): void =>
      void effect(function (this: { dispose(): void }) {
        const isWanted = status.value === held;
        if (isWanted && !hub.isReachable.value) return;
        this.dispose();
        if (isWanted) untracked(() => void run(expected));
      });
    // The account may still count as online, and then only a pause keeps this from spinning.
    setTimeout(wait, RESEND_MS);
  }

  const { state, problem = null } = status.value;
  return {
    running: state === 'running',
    waiting: state === 'waiting' ? 'uploads' : state === 'offline' ? 'hub' : null,
    problem,
    send,
    reset() {
      const now = status.peek();
      if (now.state === 'waiting' || now.state === 'offline' || now.problem !== undefined)
        status.value = { state: 'idle' };
    },
  };
}

/** `expected` was staged when the person asked to send. A file whose copy fails leaves the list. */
function requireUploaded(expected: StagedFile[], files: StagedFile[]): void {
  const names = (some: StagedFile[]): string => some.map(({ name }) => revealHidden(name)).join(', ');
  const them = (some: StagedFile[]): string => (some.length === 1 ? 'it' : 'them');
  const gone = expected.filter(({ id }) => !files.some((file) => file.id === id));
  if (gone.length > 0) {
    throw new Error(
      `Not sent: ${names(gone)} could not be attached. Pick ${them(gone)} again, or send without ${them(gone)}.`,
    );
  }
  const failed = files.filter(({ attachment }) => !attachment);
  if (failed.length > 0) {
    throw new Error(`Not sent: ${names(failed)} did not upload. Retry or remove ${them(failed)} first.`);
  }
}
