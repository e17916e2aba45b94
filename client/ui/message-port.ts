/** The half of a transport that is the same everywhere: it matches answers to requests, and calls listeners. */
import { Refusal } from '../../server/protocol/index.ts';
import type { AppMessage, Link, WindowMessage } from './bridge.ts';
import type { Transport } from './transport.ts';

export interface Port extends Pick<Transport, 'request' | 'onNotification' | 'onLink'> {
  receive(message: WindowMessage): void;
  /** Rejects every request that still waits. */
  abandon(reason: string): void;
}

/** `post` may throw, which fails the request. */
export function createPort(post: (message: AppMessage) => void): Port {
  const pending = new Map<string, { resolve(result: unknown): void; reject(error: Error): void }>();
  const listeners: { method: string; listener(params: unknown): void }[] = [];
  const linkListeners: ((link: Link) => void)[] = [];

  return {
    request: ({ method }, params) =>
      new Promise((resolve, reject) => {
        // Not a counter: an answer meant for the page before a reload must match nothing here.
        const id = crypto.randomUUID();
        post({ type: 'request', id, method, params: params as Record<string, unknown> });
        pending.set(id, { resolve, reject });
      }),
    onNotification: ({ method }, listener) => void listeners.push({ method, listener }),
    onLink: (listener) => void linkListeners.push(listener),
    receive(message) {
      if (message.type === 'link') {
        for (const listener of linkListeners) listener(message.link);
      } else if (message.type === 'notification') {
        for (const entry of listeners) if (entry.method === message.method) entry.listener(message.params);
      } else {
        const request = pending.get(message.id);
        pending.delete(message.id);
        if (message.type === 'result') request?.resolve(message.result);
        else if (message.reason) request?.reject(new Refusal(message.reason, message.message));
        else request?.reject(new Error(message.message));
      }
    },
    abandon(reason) {
      for (const request of pending.values()) request.reject(new Error(reason));
      pending.clear();
    },
  };
}
