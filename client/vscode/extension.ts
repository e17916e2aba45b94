/** The extension's entry point: one connection, one sidebar and the commands. */
import '../ui/plain-zod.ts';
import * as vscode from 'vscode';
import { ServerConnection } from './connection.ts';
import { Relay } from './relay.ts';
import { Sidebar, SIDEBAR_VIEW } from './sidebar.ts';
import { handleStorage } from './storage.ts';

/** Set in a workspace's state once it has been connected. */
const USED_HERE = 'band.usedHere';

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel('Band', { log: true });
  const connection = new ServerConnection(context.extensionPath, output);
  const relay = new Relay(connection);
  const sidebar = new Sidebar(context.extensionUri, connection, relay, output);
  handleStorage(relay, { folder: context.workspaceState, machine: context.globalState });

  context.subscriptions.push(
    connection,
    output,
    vscode.window.registerWebviewViewProvider(SIDEBAR_VIEW, sidebar, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.commands.registerCommand('band.open', () =>
      vscode.commands.executeCommand(`${SIDEBAR_VIEW}.focus`),
    ),
    vscode.commands.registerCommand('band.showOutput', () => output.show()),
    vscode.commands.registerCommand('band.restartServer', () => connection.restartServer()),
    connection.onDidChangeLink(({ state }) => {
      if (state === 'connected') void context.workspaceState.update(USED_HERE, true);
    }),
  );

  // After a reload the server keeps this folder's agents for only a short while, whether or not the view shows.
  if (context.workspaceState.get(USED_HERE)) void connection.rejoin();
}
