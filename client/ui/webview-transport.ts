/** The transport inside a VS Code webview: everything goes through the extension host by `postMessage`. */
import type { AppMessage, WindowMessage } from './bridge.ts';
import { createPort } from './message-port.ts';
import type { Transport } from './transport.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: AppMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export function isInWebview(): boolean {
  return typeof acquireVsCodeApi === 'function';
}

export function createWebviewTransport(): Transport {
  const editor = acquireVsCodeApi();
  const port = createPort((message) => editor.postMessage(message));
  window.addEventListener('message', ({ data, origin }: MessageEvent<WindowMessage>) => {
    if (origin === window.origin) port.receive(data);
  });
  editor.postMessage({ type: 'ready' });

  return {
    ...port,
    act: (action) => editor.postMessage({ type: 'action', action }),
    load: () => editor.getState(),
    save: (state) => editor.setState(state),
  };
}
