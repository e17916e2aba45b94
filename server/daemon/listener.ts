/** Listens where only this user can connect, and records the address for clients. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmod, mkdtemp, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { ServerRecord } from '../protocol/launch.ts';
import type { Home } from './home.ts';

/** macOS allows 104 bytes, and longer paths are cut without a word. */
const SOCKET_PATH_BYTES = 100;
const SOCKET_NAME = 'server.sock';

/** Only the holder of the lock may call this. Returns the way to stop listening. */
export async function listen(home: Home, serve: (socket: Socket) => void): Promise<() => Promise<void>> {
  const address = await chooseAddress(home);
  const server = createServer(serve).listen(address);
  await once(server, 'listening');
  if (process.platform !== 'win32') await chmod(address, 0o600);

  const record: ServerRecord = { version: 1, address, pid: process.pid };
  await writeFile(`${home.record}.new`, JSON.stringify(record), { mode: 0o600 });
  await rename(`${home.record}.new`, home.record);
  return async () => {
    server.close();
    await rm(home.record, { force: true });
    if (process.platform !== 'win32' && dirname(address) !== home.run)
      await rmdir(dirname(address)).catch(() => undefined);
  };
}

async function chooseAddress(home: Home): Promise<string> {
  // Pipe names are shared by all users, so nobody must be able to guess ours and take it first.
  if (process.platform === 'win32') return `\\\\.\\pipe\\band-${randomBytes(16).toString('hex')}`;
  await chmod(home.run, 0o700);
  const inHome = join(home.run, SOCKET_NAME);
  if (Buffer.byteLength(inHome) <= SOCKET_PATH_BYTES) {
    await rm(inHome, { force: true });
    return inHome;
  }
  const fits = Buffer.byteLength(join(tmpdir(), 'band-XXXXXX', SOCKET_NAME)) <= SOCKET_PATH_BYTES;
  return join(await mkdtemp(join(fits ? tmpdir() : '/tmp', 'band-')), SOCKET_NAME);
}
