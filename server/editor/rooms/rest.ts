/** Waits for a room to come to rest. */
import { LSPErrorCodes, ResponseError, type CancellationToken } from 'vscode-languageserver';
import type { Outcome } from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from './feed.ts';

/** Looks again after every change, and trusts only a look that no change overtook. */
export async function whenAtRest(
  {
    client,
    feed,
    roomId,
    token,
  }: { client: Client; feed: RoomFeed; roomId: string; token: CancellationToken },
  look: () => Promise<Outcome | undefined>,
): Promise<Outcome> {
  let stale = false;
  let wake = (): void => undefined;
  const nudge = (): void => {
    stale = true;
    wake();
  };
  const onStale = (id: string): void => (id === roomId ? nudge() : undefined);
  await feed.watch();
  feed.events.on('stale', onStale);
  client.closed.addEventListener('abort', nudge);
  const cancellation = token.onCancellationRequested(nudge);
  try {
    while (!client.closed.aborted && !token.isCancellationRequested) {
      stale = false;
      const outcome = await look();
      if (stale) continue;
      if (outcome) return outcome;
      await new Promise<void>((resolve) => (wake = resolve));
    }
    throw new ResponseError(LSPErrorCodes.RequestCancelled, 'The wait was cancelled.');
  } finally {
    feed.events.off('stale', onStale);
    client.closed.removeEventListener('abort', nudge);
    cancellation.dispose();
  }
}
