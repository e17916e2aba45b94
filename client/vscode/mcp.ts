/** The commands that authorize an MCP server and remove an authorization. The server runs the sign-in. */
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import type { ServerConnection } from './connection.ts';
import { hostedFolder } from './hosted-folder.ts';
import { openSignInPage } from './open-browser.ts';
import { toastText } from './toast-text.ts';

export function registerMcp(
  context: vscode.ExtensionContext,
  connection: ServerConnection,
): vscode.Disposable {
  connection.secretStorage = context.secrets;
  const register = (
    name: string,
    run: (connection: ServerConnection, folder: string) => Promise<void>,
  ): vscode.Disposable =>
    vscode.commands.registerCommand(name, async () => {
      try {
        await run(connection, await hostedFolder(connection));
      } catch (error) {
        void vscode.window.showErrorMessage(toastText(protocol.errorMessage(error)));
      }
    });
  return vscode.Disposable.from(
    register('band.authorizeMcpServer', authorize),
    register('band.removeMcpAuthorization', removeAuthorization),
    connection.on(protocol.mcpSignInOpened, (page) => void openSignIn(connection, page)),
  );
}

async function authorize(connection: ServerConnection, folder: string): Promise<void> {
  const { servers, problems } = await connection.request(protocol.listMcpServers, { folder });
  const remote = servers.filter(({ url }) => url !== null);
  if (remote.length === 0) {
    const none =
      "Oh My Pi's configuration has no MCP server with a URL. Add one to .omp/mcp.json or ~/.omp/agent/mcp.json first.";
    throw new Error([...problems, none].join(' '));
  }
  for (const problem of problems) void vscode.window.showWarningMessage(toastText(problem));
  const server = await chooseServer(remote);
  if (server) await signIn(connection, folder, server);
}

/** What is typed is offered too, once it is a URL. */
function chooseServer(servers: protocol.ConfiguredMcpServer[]): Promise<string | undefined> {
  const items = servers.map(({ name, url, file, authorization }) => ({
    server: name,
    label: withoutIcons(name),
    description: withoutIcons(authorization ? `${file} · ${authorization}` : file),
    detail: withoutIcons(url ?? ''),
  }));
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { server: string }>();
  picker.title = 'Authorize MCP Server';
  picker.placeholder = 'Choose a server, or enter its URL';
  picker.matchOnDetail = true;
  picker.ignoreFocusOut = true;
  picker.items = items;
  picker.onDidChangeValue((value) => {
    const typed = value.trim();
    const isOther = /^https?:\/\/./i.test(typed) && !servers.some(({ url }) => url === typed);
    picker.items = isOther
      ? [
          ...items,
          { server: typed, label: withoutIcons(typed), description: 'Use this URL', alwaysShow: true },
        ]
      : items;
  });
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.server ?? (picker.value.trim() || undefined));
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

async function signIn(connection: ServerConnection, folder: string, server: string): Promise<void> {
  const { outcome, message } = await vscode.window.withProgress(
    {
      location: vscode.ProgressLocation.Notification,
      title: 'Waiting for the sign-in in your browser…',
      cancellable: true,
    },
    (_progress, cancellation) => {
      cancellation.onCancellationRequested(() => connection.notify(protocol.cancelMcpSignIn, {}));
      return connection.request(protocol.authorizeMcpServer, { folder, server });
    },
  );
  if (outcome === 'cancelled') return;
  if (outcome === 'authorized' || outcome === 'not-needed') {
    return void vscode.window.showInformationMessage(toastText(message));
  }
  if (await vscode.window.showErrorMessage(toastText(message), 'Retry'))
    await signIn(connection, folder, server);
}

async function openSignIn(
  connection: ServerConnection,
  { url, redirectUrl }: protocol.CheckedParamsOf<typeof protocol.mcpSignInOpened>,
): Promise<void> {
  try {
    await openSignInPage(url, redirectUrl);
  } catch (error) {
    connection.notify(protocol.cancelMcpSignIn, {});
    void vscode.window.showErrorMessage(
      toastText(`The sign-in page did not open: ${protocol.errorMessage(error)}`),
    );
  }
}

async function removeAuthorization(connection: ServerConnection, folder: string): Promise<void> {
  const { authorizations } = await connection.request(protocol.listMcpServers, { folder });
  if (authorizations.length === 0) {
    return void vscode.window.showInformationMessage('Band has no stored MCP authorization.');
  }
  const chosen = await vscode.window.showQuickPick(
    authorizations.map(({ id, name, url, state }) => ({
      id,
      label: withoutIcons(name),
      description: state === 'expired' ? 'expired' : undefined,
      detail: withoutIcons(url),
    })),
    { title: 'Remove MCP Server Authorization', placeHolder: 'Choose a server', matchOnDetail: true },
  );
  if (!chosen) return;
  const { message } = await connection.request(protocol.removeMcpAuthorization, { server: chosen.id });
  void vscode.window.showInformationMessage(toastText(message));
}

/** A list draws `$(name)` as an icon. */
function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}
