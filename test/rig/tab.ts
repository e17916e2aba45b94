/** Speaks to `band open` as a browser tab does, with no browser. */
import { EventEmitter, once } from 'node:events';
import { WebSocket } from 'ws';
import type { WindowMessage } from '../../client/ui/bridge.ts';
import { paths, SOCKET_PROTOCOL } from '../../client/ui/browser-messages.ts';
import { createPort } from '../../client/ui/message-port.ts';
import type { CheckedParamsOf, NotificationType } from '../../server/protocol/index.ts';

export interface Session {
  origin: string;
  secret: string;
}

/** Uses up the link. */
export async function redeemLink(url: string): Promise<Session> {
  const { origin, hash } = new URL(url);
  const headers = { authorization: `Bearer ${new URLSearchParams(hash.slice(1)).get('token')}` };
  const response = await fetch(origin + paths.session, { method: 'POST', headers });
  if (!response.ok) throw new Error(await response.text());
  return { origin, secret: await response.text() };
}

export async function openTab({ origin, secret }: Session, headers: Record<string, string> = {}) {
  const socket = new WebSocket(origin + paths.socket, [SOCKET_PROTOCOL, secret], {
    headers: { origin, ...headers },
  });
  const port = createPort((message) => socket.send(JSON.stringify(message)));
  const received: WindowMessage[] = [];
  const changes = new EventEmitter();
  socket.on('message', (data: Buffer) => {
    const message: WindowMessage = JSON.parse(data.toString());
    received.push(message);
    port.receive(message);
    changes.emit('change');
  });
  socket.on('close', () => port.abandon('The socket closed.'));
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'ready' }));

  const notifications = <Type extends NotificationType>({ method }: Type) =>
    received.flatMap((message) =>
      message.type === 'notification' && message.method === method
        ? [message.params as CheckedParamsOf<Type>]
        : [],
    );
  return {
    ...port,
    socket,
    notifications,
    links: () => received.flatMap((message) => (message.type === 'link' ? message.link : [])),
    /** Tries `find` now, and again after each message. */
    async until<Found>(find: () => Found | undefined | false): Promise<Found> {
      for (;;) {
        const found = find();
        if (found) return found;
        await once(changes, 'change');
      }
    },
  };
}
