/** The extension's entry point: it puts the window's parts together, and declares the commands. */
import '../ui/plain-zod.ts';
import { join } from 'node:path';
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import type { ExtensionApi } from '../sdk/index.ts';
import { showingRoom } from '../ui/shell.ts';
import { registerAccount } from './account.ts';
import { showAlert } from './alerts.ts';
import { createApi } from './api.ts';
import { handleAttachments } from './attachments.ts';
import { Attention } from './attention.ts';
import { registerChanges } from './changes/changes.ts';
import { ServerConnection } from './connection.ts';
import { handleOpenDiff } from './diff-editor.ts';
import { registerMcp } from './mcp.ts';
import { handleOpenFile } from './open-file.ts';
import { registerPrices } from './prices.ts';
import { Relay } from './relay.ts';
import { registerRoles } from './role-sources.ts';
import { RoomList } from './room-list.ts';
import { sendSelection } from './send-selection.ts';
import { createSettingsWriter, onDidChangeSettings, openSettings, setUnconnected } from './settings.ts';
import { Sidebar, SIDEBAR_VIEW } from './sidebar.ts';
import { showStatus } from './status.ts';
import { handleStorage } from './storage.ts';
import { offerTerminalCommand } from './terminal-command.ts';

/** Set in a workspace's state once it has been connected. */
const USED_HERE = 'band.usedHere';
/** Set while an approval waits here, so that the next window asks the server what became of it. */
const APPROVAL_WAITING = 'band.approvalWaiting';

export function activate(context: vscode.ExtensionContext): ExtensionApi<vscode.TextEditor> {
  const output = vscode.window.createOutputChannel('Band', { log: true });
  const settings = createSettingsWriter(context);
  const writeSettings = (): Promise<void> =>
    settings.writeChanges((key, value) =>
      connection.isOpen
        ? connection.request(protocol.setSetting, { key, value })
        : setUnconnected(context, key, value),
    );
  const connection: ServerConnection = new ServerConnection(context.extensionPath, output, writeSettings);
  const relay = new Relay(connection);
  const rooms = new RoomList(connection, output);
  const attention = new Attention((report) => connection.notify(protocol.hostAttention, report));
  const storage = context.globalStorageUri.fsPath;
  const folders = { copies: join(storage, 'attachments'), thumbnails: join(storage, 'thumbnails') };
  const roots = {
    app: vscode.Uri.joinPath(context.extensionUri, 'dist', 'ui'),
    thumbnails: vscode.Uri.file(folders.thumbnails),
  };
  const sidebar = new Sidebar({ roots, connection, relay, attention, output });

  offerTerminalCommand(context, output);
  handleStorage(relay, { folder: context.workspaceState, machine: context.globalState });
  handleOpenFile(relay, rooms);
  relay.handle(showingRoom, ({ roomId }) => {
    attention.update({ roomId });
    return null;
  });
  attention.update({ focused: vscode.window.state.focused });

  const commands = {
    'band.open': () => sidebar.open(),
    'band.newChat': () => sidebar.reveal({ target: 'chats' }),
    'band.showAgents': () => sidebar.reveal({ target: 'agents' }),
    'band.sendSelection': () => sendSelection(sidebar),
    'band.openSettings': () => openSettings(context),
    'band.showOutput': () => output.show(),
    'band.help': () =>
      vscode.commands.executeCommand(
        'markdown.showPreview',
        vscode.Uri.joinPath(context.extensionUri, 'docs', 'vscode.md'),
      ),
    'band.restartServer': () => connection.restartServer(),
  };

  context.subscriptions.push(
    connection,
    output,
    rooms,
    handleAttachments(relay, connection, sidebar, folders),
    handleOpenDiff(relay, connection),
    registerAccount(relay, connection, sidebar),
    registerChanges({ connection, relay, attention, state: context.workspaceState }),
    registerMcp(context, connection),
    registerPrices(connection),
    registerRoles(relay, connection),
    showStatus(connection, rooms, sidebar),
    vscode.window.registerWebviewViewProvider(SIDEBAR_VIEW, sidebar, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.window.onDidChangeWindowState(({ focused }) => attention.update({ focused })),
    onDidChangeSettings(() => void writeSettings()),
    connection.on(protocol.hostAlert, (alert) => void showAlert(alert, sidebar)),
    connection.on(protocol.serverLog, ({ line }) => output.info(line)),
    rooms.onDidChange(() => {
      const waiting = rooms.here().some(({ state }) => state === 'needs-approval');
      if (
        connection.link.state === 'connected' &&
        waiting !== context.workspaceState.get(APPROVAL_WAITING, false)
      ) {
        void context.workspaceState.update(APPROVAL_WAITING, waiting);
      }
    }),
    connection.onDidChangeLink(({ state }) => {
      attention.update({ connected: state === 'connected' });
      if (state === 'connected') void context.workspaceState.update(USED_HERE, true);
    }),
  );

  // After a reload the server keeps this folder's agents for only a short while, whether or not the view shows.
  if (context.workspaceState.get(APPROVAL_WAITING)) void connection.connect();
  else if (context.workspaceState.get(USED_HERE)) void connection.rejoin();
  return createApi(connection);
}
