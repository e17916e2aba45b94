/** `band lsp`: carries an editor's bytes to the server and back. Nothing else may reach standard output. */
import { connectionLost, isConnectionError } from '../../sdk/errors.ts';
import { notifyOnce } from '../../sdk/handshake.ts';
import { openServerSocket, useLanguageFeatures } from '../../sdk/index.ts';
import { warnOutdated } from '../connection.ts';
import { exitCodes } from '../exit-codes.ts';
import { Farewell } from '../farewell.ts';

export async function lsp(): Promise<void> {
  const socket = await openServerSocket({ onOutdated: warnOutdated });
  notifyOnce(socket, useLanguageFeatures, {});
  const farewell = new Farewell();
  process.stdin.on('data', (chunk: Buffer) => farewell.read(chunk));
  process.stdout.on('error', () => socket.destroy());
  process.stdin.pipe(socket).pipe(process.stdout, { end: false });
  await new Promise((resolve) => socket.on('close', resolve));

  const hasEditorLeft = process.stdin.readableEnded;
  process.stdin.destroy();
  if (farewell.isAbrupt) process.exitCode = exitCodes.failed;
  // The server also hangs up after `exit`. Only its own end is a failure, which makes an editor start anew.
  if (!hasEditorLeft && !(await isServerRunning())) throw connectionLost();
}

async function isServerRunning(): Promise<boolean> {
  try {
    (await openServerSocket({ start: false })).destroy();
    return true;
  } catch (error) {
    if (isConnectionError(error, 'not-running')) return false;
    throw error;
  }
}
