/** Hosts the app in a webview, and carries its messages to and from the connection. */
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { AppMessage, type WindowAction, type WindowMessage } from '../ui/bridge.ts';
import { relayedNotifications } from '../ui/relayed.ts';
import type { ServerConnection } from './connection.ts';
import type { Relay } from './relay.ts';

export const SIDEBAR_VIEW = 'band.sidebar';

export class Sidebar implements vscode.WebviewViewProvider {
  private readonly actions: Record<WindowAction, () => Thenable<unknown>> = {
    reconnect: () => this.connection.connect(),
    'show-output': () => vscode.commands.executeCommand('band.showOutput'),
    'open-folder': () => vscode.commands.executeCommand('vscode.openFolder'),
    'manage-trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
  };

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly connection: ServerConnection,
    private readonly relay: Relay,
    private readonly output: vscode.LogOutputChannel,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    const files = vscode.Uri.joinPath(this.extensionUri, 'dist', 'ui');
    const post = (message: WindowMessage): void => void webview.postMessage(message);
    const lifetime = vscode.Disposable.from(
      webview.onDidReceiveMessage((message) => this.receive(message, post)),
      this.connection.onDidChangeLink((link) => post({ type: 'link', link })),
      ...relayedNotifications.map((type) =>
        this.connection.on(type, (params) => post({ type: 'notification', method: type.method, params })),
      ),
    );
    view.onDidDispose(() => void lifetime.dispose());
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [files] };
    webview.html = page(webview, files);
    void this.connection.connect();
  }

  private async receive(raw: unknown, post: (message: WindowMessage) => void): Promise<void> {
    const { data: message } = AppMessage.safeParse(raw);
    if (!message) this.output.warn('The sidebar sent a message that Band does not know.');
    else if (message.type === 'ready') post({ type: 'link', link: this.connection.link });
    else if (message.type === 'action') await this.actions[message.action]();
    else post(await this.relay.answer(message));
  }
}

/** The policy allows one script, and styles and fonts from the extension. No image, frame or request. */
function page(webview: vscode.Webview, files: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(files, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Band</title>
    <link rel="stylesheet" href="${address('main.css')}" />
  </head>
  <body>
    <script nonce="${nonce}" src="${address('main.js')}"></script>
  </body>
</html>`;
}
