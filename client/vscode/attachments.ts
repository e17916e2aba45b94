/** The file dialogs behind attaching and saving. The page gets names, sizes and thumbnail addresses, never bytes. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import { safeFileName, type ServerRequest, Staging, Thumbnails } from '../sdk/staging/index.ts';
import * as shell from '../ui/shell.ts';
import type { ServerConnection } from './connection.ts';
import { currentProject } from './project.ts';
import type { Relay } from './relay.ts';
import type { Sidebar } from './sidebar.ts';

export function handleAttachments(
  relay: Relay,
  connection: ServerConnection,
  sidebar: Sidebar,
  folders: { copies: string; thumbnails: string },
): vscode.Disposable {
  const request: ServerRequest = (type, params) => connection.request(type, params);
  const thumbnails = new Thumbnails({ folder: folders.thumbnails, request });
  const staging = new Staging({
    folder: folders.copies,
    request,
    takesUploads: () => connection.offers('files'),
    onChange: (change) => sidebar.notify(shell.stagedChanged, change),
  });

  relay.handle(shell.pickFiles, async ({ roomId }) => {
    const picked = await vscode.window.showOpenDialog({
      title: 'Attach Files',
      openLabel: 'Attach',
      canSelectMany: true,
    });
    return staging.pick(roomId, (picked ?? []).map(pathOf));
  });
  relay.handle(shell.listStaged, ({ roomId }) => ({ files: staging.restore(roomId) }));
  relay.handle(shell.retryUpload, ({ roomId, id }) => {
    staging.retry(roomId, id);
    return null;
  });
  relay.handle(shell.unstage, async ({ roomId, ids }) => {
    await staging.unstage(roomId, ids);
    return null;
  });
  relay.handle(shell.saveFile, async ({ roomId, attachment }) => {
    const suggested = join(currentProject().folder ?? homedir(), safeFileName(attachment.name));
    const target = await vscode.window.showSaveDialog({
      title: 'Save a Copy',
      defaultUri: vscode.Uri.file(suggested),
    });
    if (!target) return null;
    return request(protocol.downloadFile, { roomId, fileId: attachment.id, path: pathOf(target) });
  });
  relay.handle(shell.thumbnail, async ({ roomId, attachment }) => {
    const thumbnail = await thumbnails.get(roomId, attachment);
    return { url: thumbnail && sidebar.addressOf(thumbnail.path) };
  });

  return vscode.Disposable.from(
    connection.on(protocol.uploadProgress, (progress) => staging.progress(progress)),
    new vscode.Disposable(() => staging.dispose()),
  );
}

/** In a remote window, a dialog can also reach the disk of the machine that shows it. */
function pathOf({ scheme, fsPath }: vscode.Uri): string {
  if (scheme === 'file') return fsPath;
  throw new protocol.Refusal('invalid-input', 'Choose a place on the machine that holds this workspace.');
}
