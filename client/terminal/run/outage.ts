/** What a command says and does while a shared hub is away. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { type Account, accountChanged, type BandClient, getAccount, Refusal } from '../../sdk/index.ts';
import { warn } from '../output.ts';

const PAUSES_MILLISECONDS = [500, 1500, 3000];
const READ_AGAIN_MILLISECONDS = 1000;

/** Repeats `send` with one idempotency key, so that a lost answer stores nothing twice. */
export async function sendOnce<Result>(send: (idempotencyKey: string) => Promise<Result>): Promise<Result> {
  const key = randomUUID();
  for (let attempt = 0; ; attempt++) {
    try {
      return await send(key);
    } catch (error) {
      if (!(error instanceof Refusal) || error.reason !== 'offline') throw error;
      const pause = PAUSES_MILLISECONDS[attempt];
      if (pause === undefined) {
        const fix = 'Once it is back, see in "band log" whether the message arrived, and send it if not.';
        throw new Refusal('offline', `The hub is offline. ${fix}\n${error.message}`);
      }
      if (attempt === 0) warn('The hub is offline. Trying again.');
      await delay(pause);
    }
  }
}

/** Repeats a read until the hub answers it, or `signal` aborts. */
export async function onceOnline(read: () => Promise<void>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      return await read();
    } catch (error) {
      if (!(error instanceof Refusal) || error.reason !== 'offline') throw error;
      await delay(READ_AGAIN_MILLISECONDS, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Returns a function that says whether the hub is away now. */
export async function followOutages(
  client: BandClient,
  tell: (news: string) => void,
): Promise<() => boolean> {
  let state: Account['state'] = 'online';
  const hear = (account: Account): void => {
    if (account.state === state) return;
    state = account.state;
    if (state === 'online') tell('The hub is back.');
    else if (state === 'offline')
      tell('The hub is offline. The run carries on when it is back, and no message is lost.');
    else tell('Your sign-in has expired. Run "band login" in another terminal.');
  };
  client.on(accountChanged, ({ account }) => hear(account));
  // An older server has no accounts.
  await client.request(getAccount, {}).then(hear, () => undefined);
  return () => state !== 'online';
}
