/** Sign In and Sign Out: the two commands, and the sidebar's requests. The server runs the sign-in. */
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import * as shell from '../ui/shell.ts';
import type { ServerConnection } from './connection.ts';
import { openSignInPage } from './open-browser.ts';
import type { Relay } from './relay.ts';
import type { Sidebar } from './sidebar.ts';
import { toastText } from './toast-text.ts';

export function registerAccount(
  relay: Relay,
  connection: ServerConnection,
  sidebar: Sidebar,
): vscode.Disposable {
  relay.handle(shell.requestSignIn, (params) => connection.request(protocol.signIn, params).then(() => null));
  relay.handle(shell.requestSignOut, () => connection.request(protocol.signOut, {}).then(() => null));
  relay.handle(shell.requestCancelSignIn, () => {
    connection.notify(protocol.cancelSignIn, {});
    return null;
  });

  let wasExpired = false;
  return vscode.Disposable.from(
    vscode.commands.registerCommand('band.signIn', () => sidebar.showSignIn()),
    vscode.commands.registerCommand('band.signOut', () => signOut(connection, sidebar)),
    connection.on(protocol.signInOpened, ({ url }) => {
      // The sidebar has the link too, so the sign-in can still be finished.
      openSignInPage(url, new URL(url).searchParams.get('redirect_uri')).catch((error: unknown) =>
        vscode.window.showErrorMessage(
          toastText(`The sign-in page did not open: ${protocol.errorMessage(error)}`),
        ),
      );
    }),
    connection.on(protocol.accountChanged, ({ account }) => {
      const isExpired = account.state === 'expired';
      if (isExpired && !wasExpired && !sidebar.isVisible) void offerSignIn(account, sidebar);
      wasExpired = isExpired;
    }),
    connection.onDidChangeLink(() =>
      vscode.commands.executeCommand('setContext', 'band.signedIn', connection.account?.kind === 'shared'),
    ),
  );
}

async function signOut(connection: ServerConnection, sidebar: Sidebar): Promise<void> {
  await connection.connect();
  // The sidebar says why there is no server.
  if (!connection.isOpen) return sidebar.open();
  const { kind, hubUrl } = await connection.request(protocol.getAccount, {});
  if (kind === 'local')
    return void vscode.window.showInformationMessage('Band is not signed in to a shared hub.');
  const detail = "This account's agents stop in every window on this machine. Its chats stay on the hub.";
  if (await vscode.window.showWarningMessage(`Sign out of ${hubUrl}?`, { modal: true, detail }, 'Sign Out'))
    await connection.request(protocol.signOut, {});
}

async function offerSignIn({ hubUrl }: protocol.Account, sidebar: Sidebar): Promise<void> {
  const text = toastText(`Your sign-in to ${hubUrl} has expired, so Band cannot show its chats.`);
  if (await vscode.window.showWarningMessage(text, 'Sign In')) await sidebar.showSignIn();
}
