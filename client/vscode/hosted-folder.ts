/** Waits for the window to be connected, for work that cannot do without the server. */
import * as sdk from '../sdk/index.ts';
import type { Obstacle } from '../ui/bridge.ts';
import type { ServerConnection } from './connection.ts';

const obstacles: Record<Obstacle, [sdk.RefusalReason, string]> = {
  'no-folder': ['wrong-folder', 'This window has no folder. Open one.'],
  'multi-root': ['wrong-folder', 'This window has several folders. Open one by itself.'],
  virtual: ['wrong-folder', "This window's folder is not on a disk. Open one that is."],
  untrusted: ['untrusted-folder', 'This folder is not trusted. Trust it with "Manage Workspace Trust".'],
};

/** Connects if need be. Throws the reason when the window cannot. */
export async function hostedFolder(connection: ServerConnection): Promise<string> {
  await connection.connect();
  // Another caller may have begun to connect first.
  while (connection.link.state === 'connecting') await nextLink(connection);
  const { link } = connection;
  if (link.state === 'blocked') throw new sdk.Refusal(...obstacles[link.obstacle]);
  if (link.state === 'disconnected') throw new sdk.ConnectionError('start-failed', link.message);
  return link.folder;
}

function nextLink(connection: ServerConnection): Promise<void> {
  return new Promise((resolve) => {
    const listener = connection.onDidChangeLink(() => {
      listener.dispose();
      resolve();
    });
  });
}
