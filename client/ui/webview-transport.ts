/** The transport inside a VS Code webview: everything goes through the extension host by `postMessage`. */
import { Refusal } from '../../server/protocol/index.ts';
import type { AppMessage, Link, WindowMessage } from './bridge.ts';
import type { Transport } from './transport.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: AppMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export function createWebviewTransport(): Transport {
  const editor = acquireVsCodeApi();
  const pending = new Map<string, { resolve(result: unknown): void; reject(error: Error): void }>();
  const listeners: { method: string; listener(params: unknown): void }[] = [];
  const linkListeners: ((link: Link) => void)[] = [];

  window.addEventListener('message', ({ data: message, origin }: MessageEvent<WindowMessage>) => {
    if (origin !== window.origin) return;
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
  });
  editor.postMessage({ type: 'ready' });

  return {
    request: ({ method }, params) =>
      new Promise((resolve, reject) => {
        // Not a counter: an answer meant for the page before a reload must match nothing here.
        const id = crypto.randomUUID();
        pending.set(id, { resolve, reject });
        editor.postMessage({ type: 'request', id, method, params: params as Record<string, unknown> });
      }),
    onNotification: ({ method }, listener) => void listeners.push({ method, listener }),
    onLink: (listener) => void linkListeners.push(listener),
    act: (action) => editor.postMessage({ type: 'action', action }),
    load: () => editor.getState(),
    save: (state) => editor.setState(state),
  };
}
