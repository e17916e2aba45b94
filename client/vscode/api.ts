/** What `activate` returns to other extensions: the SDK, and this window's project and selection for it. */
import type * as vscode from 'vscode';
import * as sdk from '../sdk/index.ts';
import type { ServerConnection } from './connection.ts';
import { hostedFolder } from './hosted-folder.ts';
import { selectedExcerpts } from './send-selection.ts';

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
