/** Hosts the app in a webview, and carries its messages to and from the window. */
import * as vscode from 'vscode';
import type { NotificationType, ParamsOf } from '../../server/protocol/index.ts';
import { AppMessage, type WindowAction, type WindowMessage } from '../ui/bridge.ts';
import { relayedNotifications } from '../ui/relayed.ts';
import * as shell from '../ui/shell.ts';
import type { Attention } from './attention.ts';
import type { ServerConnection } from './connection.ts';
import { page } from './page.ts';
import type { Relay } from './relay.ts';

export const SIDEBAR_VIEW = 'band.sidebar';

interface SidebarParts {
  /** The folders that the page may load from: the built app, and the thumbnail cache. */
  roots: { app: vscode.Uri; thumbnails: vscode.Uri };
  connection: ServerConnection;
  relay: Relay;
  attention: Attention;
  output: vscode.LogOutputChannel;
}

export class Sidebar implements vscode.WebviewViewProvider {
  private readonly actions: Record<WindowAction, () => Thenable<unknown>> = {
    reconnect: () => this.parts.connection.connect(),
    'show-output': () => vscode.commands.executeCommand('band.showOutput'),
    'open-folder': () => vscode.commands.executeCommand('vscode.openFolder'),
    'manage-trust': () => vscode.commands.executeCommand('workbench.trust.manage'),
  };
  private view: vscode.WebviewView | undefined;
  /** Set once its page has said that it is ready. */
  private webview: vscode.Webview | undefined;
  /** What the person asked for while the page was loading or had no server. */
  private held: WindowMessage[] = [];

  constructor(private readonly parts: SidebarParts) {}

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  /** Shows the view, and gives it the keyboard focus. */
  async open(): Promise<void> {
    await vscode.commands.executeCommand(`${SIDEBAR_VIEW}.focus`);
  }

  reveal(place: shell.Reveal): Promise<void> {
    // Also before the view gains the focus, which would mark the room on screen as read.
    if (place.target === 'message') this.notify(shell.reveal, place);
    return this.openWith(shell.reveal, place);
  }

  showSignIn(): Promise<void> {
    return this.openWith(shell.showSignIn, {});
  }

  insertText(text: string): Promise<void> {
    return this.openWith(shell.insertText, { text });
  }

  /** A page that is not ready misses nothing: it asks for the present state when it is. */
  notify<Type extends NotificationType>({ method }: Type, params: ParamsOf<Type>): void {
    this.post({ type: 'notification', method, params });
  }

  /** The address at which the page can load a file from one of its roots. */
  addressOf(path: string): string | null {
    return this.webview?.asWebviewUri(vscode.Uri.file(path)).toString() ?? null;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const { webview } = view;
    const { connection, attention, roots } = this.parts;
    const lifetime = vscode.Disposable.from(
      webview.onDidReceiveMessage((message) => this.receive(message, webview)),
      view.onDidChangeVisibility(() => attention.update({ visible: view.visible })),
      connection.onDidChangeLink(() => this.postLink()),
      ...relayedNotifications.map((type) => connection.on(type, (params) => this.notify(type, params))),
    );
    view.onDidDispose(() => {
      lifetime.dispose();
      this.view = undefined;
      this.webview = undefined;
      attention.update({ visible: false, roomId: null });
    });
    attention.update({ visible: view.visible });
    webview.options = { enableScripts: true, enableForms: false, localResourceRoots: Object.values(roots) };
    webview.html = page({
      source: webview.cspSource,
      app: webview.asWebviewUri(roots.app).toString(),
      thumbnails: webview.asWebviewUri(roots.thumbnails).toString(),
    });
    void connection.connect();
  }

  private async openWith<Type extends NotificationType>(type: Type, params: ParamsOf<Type>): Promise<void> {
    // First, because the app can move the focus only within a view that has it.
    await this.open();
    this.held.push({ type: 'notification', method: type.method, params });
    this.release();
  }

  private async receive(raw: unknown, webview: vscode.Webview): Promise<void> {
    const { data: message } = AppMessage.safeParse(raw);
    if (!message) this.parts.output.warn('The sidebar sent a message that Band does not know.');
    else if (message.type === 'action') await this.actions[message.action]();
    else if (message.type === 'request') void webview.postMessage(await this.parts.relay.answer(message));
    else {
      // A view that is dragged elsewhere loads its page again.
      this.parts.attention.update({ roomId: null });
      this.webview = webview;
      this.postLink();
    }
  }

  private postLink(): void {
    this.post({ type: 'link', link: this.parts.connection.link });
    this.release();
  }

  private release(): void {
    if (!this.webview || this.parts.connection.link.state !== 'connected') return;
    for (const message of this.held.splice(0)) this.post(message);
  }

  private post(message: WindowMessage): void {
    void this.webview?.postMessage(message);
  }
}
