/** Speaks on a socket before `initialize`, and leaves it fit for another JSON-RPC client to take over. */
import type { Socket } from 'node:net';
import { type Disposable, Message, SocketMessageReader } from 'vscode-jsonrpc/node';
import type { NotificationType, ParamsOf, RequestType, ResultOf } from '../../server/protocol/index.ts';
import { connectionLost, refusalOf } from './errors.ts';

export function notifyOnce<Type extends NotificationType>(
  socket: Socket,
  type: Type,
  params: ParamsOf<Type>,
): void {
  writeFrame(socket, { method: type.method, params });
}

export async function askOnce<Type extends RequestType>(
  socket: Socket,
  type: Type,
  params: ParamsOf<Type>,
): Promise<ResultOf<Type>> {
  if (socket.destroyed) throw connectionLost();
  // A word as the id cannot clash with the numbers that the next client counts from.
  const id = type.method;
  const reader = new SocketMessageReader(socket);
  let listening: Disposable | undefined;
  try {
    return await new Promise((resolve, reject) => {
      reader.onClose(() => reject(connectionLost()));
      listening = reader.listen((message) => {
        if (!Message.isResponse(message) || message.id !== id) return;
        if (message.error) reject(refusalOf(message.error) ?? new Error(message.error.message));
        else resolve(message.result as ResultOf<Type>);
      });
      writeFrame(socket, { id, method: type.method, params });
    });
  } finally {
    listening?.dispose();
    reader.dispose();
  }
}

function writeFrame(socket: Socket, message: object): void {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}
