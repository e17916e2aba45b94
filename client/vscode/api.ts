/** What `activate` returns to other extensions: the SDK, and this window's project and selection for it. */
import type * as vscode from 'vscode';
import * as sdk from '../sdk/index.ts';
import type { Obstacle } from '../ui/bridge.ts';
import type { ServerConnection } from './connection.ts';
import { selectedExcerpts } from './send-selection.ts';

const obstacles: Record<Obstacle, [sdk.RefusalReason, string]> = {
  'no-folder': ['wrong-folder', 'This window has no folder. Open one.'],
  'multi-root': ['wrong-folder', 'This window has several folders. Open one by itself.'],
  virtual: ['wrong-folder', "This window's folder is not on a disk. Open one that is."],
  untrusted: ['untrusted-folder', 'This folder is not trusted. Trust it with "Manage Workspace Trust".'],
};

export function createApi(connection: ServerConnection): sdk.ExtensionApi<vscode.TextEditor> {
  return { ...sdk, editorContext: selectedExcerpts, openWindowProject: () => openWindowProject(connection) };
}

/** The window stays the host, so the person sees the task in the sidebar and can answer there too. */
async function openWindowProject(connection: ServerConnection): Promise<sdk.Project> {
  const folder = await hostedFolder(connection);
  return sdk.Project.hostedBy(
    { name: 'band-extension-api' },
    {
      folder,
      async request(type, params) {
        await hostedFolder(connection);
        return connection.request(type, params).catch((error: unknown) => {
          if (error instanceof sdk.Refusal) throw error;
          const message = sdk.errorMessage(error);
          throw connection.isOpen ? new sdk.ServerFault(message) : new sdk.ConnectionError('lost', message);
        });
      },
      close: () => Promise.resolve(),
    },
  );
}

async function hostedFolder(connection: ServerConnection): Promise<string> {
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
