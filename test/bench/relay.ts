/**
 * Has agents pass a token on, and times each hop on the model's clock: from the answer that sends the token to the
 * first request that holds it.
 */
import { EventEmitter, once } from 'node:events';
import type { ModelRequest } from '../rig/model/request.ts';
import type { ScriptedModel } from '../rig/model/scripted-model.ts';
import { say, type Reply } from '../rig/model/steps.ts';
import { pauseBetween } from './measuring.ts';

/** The first hops start the tools, and are left out. */
const COLD_HOPS = 2;
export const HOPS = COLD_HOPS + 60;
export const FIRST_WORDS = 'Pass the token on.';

export type Runner = 'Ping' | 'Pong';
export const otherThan = (runner: Runner): Runner => (runner === 'Ping' ? 'Pong' : 'Ping');
export const markerOf = (runner: Runner) => `You are ${runner},`;

export class Stopwatch {
  readonly milliseconds: number[] = [];
  hop = 0;
  private sentAt: number | undefined;

  /** Starts the next hop, and returns its token. */
  send(): string {
    this.hop++;
    this.sentAt = performance.now();
    return this.token;
  }

  /** Whether this request ends the hop. */
  receive({ latestInput }: ModelRequest): boolean {
    if (this.sentAt === undefined || !latestInput.includes(this.token)) return false;
    if (this.hop > COLD_HOPS) this.milliseconds.push(performance.now() - this.sentAt);
    this.sentAt = undefined;
    return true;
  }

  private get token(): string {
    return `token-${String(this.hop).padStart(3, '0')}`;
  }
}

export interface RelayOptions {
  send(to: Runner, token: string): Reply;
  /** Resolves once a runner whose turn the model has ended can be woken as the set-up intends. */
  idle?(runner: Runner): Promise<unknown> | undefined;
}

/** Ping starts on `FIRST_WORDS`. Resolves at the end of the last hop. */
export async function relay(model: ScriptedModel, options: RelayOptions) {
  const stopwatch = new Stopwatch();
  const events = new EventEmitter();
  const inTurn = new Set<Runner>();

  const pass = async (runner: Runner) => {
    if (stopwatch.hop === HOPS) {
      events.emit('end');
      return say('Done.');
    }
    const receiver = otherThan(runner);
    while (inTurn.has(receiver)) await once(events, 'answer');
    await options.idle?.(receiver);
    await pauseBetween(300, 700);
    return options.send(receiver, stopwatch.send());
  };
  for (const runner of ['Ping', 'Pong'] as const) {
    model.respond(markerOf(runner), async (request) => {
      inTurn.add(runner);
      const hasToken = stopwatch.hop === 0 || stopwatch.receive(request);
      const reply = hasToken ? await pass(runner) : say('Sent.');
      if (reply.actions.every(({ kind }) => kind === 'say')) inTurn.delete(runner);
      events.emit('answer');
      return reply;
    });
  }
  await once(events, 'end');
  // The request that received the last token sends none.
  return { milliseconds: stopwatch.milliseconds, requestsPerHop: (model.requests.length - 1) / HOPS };
}
