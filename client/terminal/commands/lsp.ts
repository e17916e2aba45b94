/** `band lsp`: carries an editor's bytes to the server and back. Nothing else may reach standard output. */
import { connectionLost } from '../../sdk/errors.ts';
import { notifyOnce } from '../../sdk/handshake.ts';
import { openServerSocket, useLanguageFeatures } from '../../sdk/index.ts';
import { warnOutdated } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { Farewell } from '../farewell.ts';

const EXIT = JSON.stringify({ jsonrpc: '2.0', method: 'exit' });

export async function lsp(): Promise<void> {
  const socket = await openServerSocket({ onOutdated: warnOutdated });
  notifyOnce(socket, useLanguageFeatures, {});
  const farewell = new Farewell();
  process.stdin.on('data', (chunk: Buffer) => farewell.read(chunk));
  // The server drops what it has queued when the socket ends, while `exit` takes its turn.
  process.stdin.on('end', () => {
    if (farewell.hasExited) return;
    if (farewell.isBetweenFrames) socket.write(`Content-Length: ${EXIT.length}\r\n\r\n${EXIT}`);
    else socket.end();
  });
  process.stdout.on('error', () => socket.destroy());
  process.stdin.pipe(socket, { end: false }).pipe(process.stdout, { end: false });
  await new Promise((resolve) => socket.on('close', resolve));

  const hasEditorLeft = farewell.hasExited || process.stdin.readableEnded;
  process.stdin.destroy();
  if (farewell.isAbrupt) process.exitCode = exitCodes.failed;
  // A failure is what makes an editor start anew.
  if (!hasEditorLeft) throw connectionLost();
}
