/** Keeps this window connected to the user's server, as the host of its folder. */
import type { Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import { isConnectionError, refusalOf } from '../sdk/errors.ts';
import { bandHome, openServerSocket, stopRunningServer } from '../sdk/index.ts';
import { RECONNECT_DELAY_MS, ServerLosses } from '../sdk/server-losses.ts';
import { readServerRecord } from '../sdk/server-socket.ts';
import type { Link } from '../ui/bridge.ts';
import { relayedNotifications } from '../ui/relayed.ts';
import type { SocketLanguageClient } from './language-client.ts';
import { currentProject, isRemoteWindow, onDidChangeProject } from './project.ts';
import { offerSecretStorage } from './secret-storage.ts';

const notifications = [
  ...relayedNotifications,
  protocol.hostAlert,
  protocol.mcpSignInOpened,
  protocol.serverLog,
  protocol.uploadProgress,
];

type AccountChange = protocol.ParamsOf<typeof protocol.accountChanged>;

/** One try at being connected. Whatever a try does after another has replaced it is ignored. */
interface Attempt {
  folder: string;
  socket?: Socket;
  client?: SocketLanguageClient;
}

export class ServerConnection implements vscode.Disposable {
  private readonly linkChanges = new vscode.EventEmitter<Link>();
  private readonly notified = new vscode.EventEmitter<{ method: string; params: unknown }>();
  readonly onDidChangeLink = this.linkChanges.event;
  readonly onNotification = this.notified.event;
  link: Link = { state: 'disconnected', message: "Band's server is not running." };
  /** Unset with a server from before accounts. */
  account: protocol.Account | undefined;
  /** Offered to the server on each new connection, before an agent can start. */
  secretStorage: vscode.SecretStorage | undefined;

  private attempt: Attempt | undefined;
  /** Until the person has asked for Band, no server is started for this window. */
  private wanted = false;
  private everConnected = false;
  private readonly losses = new ServerLosses();
  private readonly projectChanges = onDidChangeProject(() => {
    if (this.attempt && this.attempt.folder === currentProject().folder) return;
    if (this.wanted || this.attempt) void this.open({ asked: this.wanted });
  });

  constructor(
    private readonly packageRoot: string,
    private readonly output: vscode.LogOutputChannel,
    /** Runs on each new connection before the window hosts anything, and may send requests. */
    private readonly prepare: () => Promise<void>,
  ) {}

  /** Whether requests can be sent, which is so a little before `link` says connected. */
  get isOpen(): boolean {
    return this.attempt?.socket !== undefined && this.attempt.client?.isRunning() === true;
  }

  /** False in a window that has neither asked for Band nor found it running. */
  get inUse(): boolean {
    return this.wanted || this.everConnected;
  }

  /** Whether the server offers this feature on the window's account. */
  offers(feature: string): boolean {
    if (this.account) return this.account.features.includes(feature);
    const band: unknown = this.attempt?.client?.initializeResult?.capabilities.experimental?.band;
    return protocol.BandCapabilities.safeParse(band).data?.features.includes(feature) ?? false;
  }

  /** Connects unless it is connected, and starts the server if need be. A failure shows in `link`. */
  async connect(): Promise<void> {
    this.wanted = true;
    this.losses.forget();
    if (this.link.state !== 'connected') await this.open({ asked: true });
  }

  /** Connects to a server that runs, or replaces one that crashed, and starts none otherwise. */
  rejoin(): Promise<void> {
    return this.open({ asked: false });
  }

  async restartServer(): Promise<void> {
    this.drop();
    this.show({ state: 'connecting' });
    try {
      await stopRunningServer();
    } catch (error) {
      return this.fail(protocol.errorMessage(error));
    }
    await this.connect();
  }

  /** Throws a `Refusal` when the server declines. */
  request<Type extends protocol.RequestType>(
    type: Type,
    params: protocol.ParamsOf<Type>,
  ): Promise<protocol.ResultOf<Type>> {
    return this.relay(type.method, params) as Promise<protocol.ResultOf<Type>>;
  }

  /** Lost while disconnected, so send it again with each new connection. */
  notify<Type extends protocol.NotificationType>(type: Type, params: protocol.ParamsOf<Type>): void {
    if (this.link.state !== 'connected') return;
    this.attempt?.client?.sendNotification(type.method, params).catch(() => undefined);
  }

  /** The listener carries over from one connection to the next. */
  on<Type extends protocol.NotificationType>(
    type: Type,
    listener: (params: protocol.CheckedParamsOf<Type>) => void,
  ): vscode.Disposable {
    return this.onNotification(({ method, params }) => {
      if (method === type.method) listener(params as protocol.CheckedParamsOf<Type>);
    });
  }

  /** A request whose parameters only the server checks. */
  async relay(method: string, params: unknown): Promise<unknown> {
    const { client, socket } = this.attempt ?? {};
    if (!client || !this.isOpen) throw new Error('Band is not connected to its server.');
    try {
      return await client.sendRequest(method, params);
    } catch (error) {
      if (socket?.destroyed) throw new Error("The connection to Band's server was lost. Try again.");
      throw (error instanceof Error && refusalOf(error)) || error;
    }
  }

  /** Just hangs up. The server then keeps the agents for a while, in case this is a reload. */
  dispose(): void {
    this.drop();
    this.projectChanges.dispose();
    this.linkChanges.dispose();
    this.notified.dispose();
  }

  private async open({ asked }: { asked: boolean }): Promise<void> {
    const { folder, obstacle } = currentProject();
    if (folder !== undefined && folder === this.attempt?.folder && this.attempt.socket) return;
    this.drop();
    if (obstacle) return this.show({ state: 'blocked', obstacle });

    const attempt: Attempt = { folder };
    this.attempt = attempt;
    this.show({ state: 'connecting' });
    try {
      // A server that was told to stop takes its record along, and stays stopped. One that crashed leaves it.
      const start = asked || (await readServerRecord(bandHome())) !== undefined;
      const onOutdated = (): void => void this.offerRestart();
      const socket = await openServerSocket({ packageRoot: this.packageRoot, start, onOutdated });
      if (this.attempt !== attempt) return void socket.destroy();
      attempt.socket = socket.once('close', () => void this.recover(attempt));
      const host = await this.becomeHost(attempt, socket);
      if (this.attempt === attempt) this.show({ state: 'connected', ...host, abilities: ['editor'] });
    } catch (error) {
      // A socket that closed is for `recover` to deal with.
      if (this.attempt !== attempt || attempt.socket?.destroyed) return;
      if (isConnectionError(error, 'not-running')) this.rest(error.message);
      else this.fail(protocol.errorMessage(error));
    }
  }

  private async becomeHost(
    attempt: Attempt,
    socket: Socket,
  ): Promise<protocol.ResultOf<typeof protocol.openHost>> {
    // The library is most of the extension, and a window that never uses Band need not run it.
    const { SocketLanguageClient } = await import('./language-client.ts');
    const client = new SocketLanguageClient(socket, this.output);
    attempt.client = client;
    for (const { method } of notifications) {
      client.onNotification(method, (params: unknown) => {
        if (method === protocol.accountChanged.method)
          void this.followAccount(attempt, params as AccountChange);
        this.notified.fire({ method, params });
      });
    }
    await client.start();
    if (this.secretStorage) await offerSecretStorage(client, this.secretStorage);
    await this.prepare();
    this.account = await this.request(protocol.getAccount, { follow: true }).catch(() => undefined);
    return this.openHost(attempt);
  }

  private openHost({ folder }: Attempt): Promise<protocol.ResultOf<typeof protocol.openHost>> {
    const trusted = vscode.workspace.isTrusted;
    const place = {
      remote: isRemoteWindow(),
      multiRoot: (vscode.workspace.workspaceFolders?.length ?? 0) > 1,
    };
    return this.request(protocol.openHost, { kind: 'editor', folder, trusted, ...place });
  }

  /** On another account the window hosts again, and the new link makes its parts ask for everything again. */
  private async followAccount(attempt: Attempt, { account, switched }: AccountChange): Promise<void> {
    if (this.attempt !== attempt) return;
    this.account = account;
    if (!switched) return;
    this.show({ state: 'connecting' });
    try {
      const host = await this.openHost(attempt);
      if (this.attempt === attempt) this.show({ state: 'connected', ...host, abilities: ['editor'] });
    } catch (error) {
      if (this.attempt === attempt && attempt.socket?.destroyed === false)
        this.fail(protocol.errorMessage(error));
    }
  }

  private async recover(attempt: Attempt): Promise<void> {
    if (this.attempt !== attempt) return;
    const givingUp = this.losses.add();
    if (givingUp) return this.fail(givingUp);
    this.output.warn("The connection to Band's server ended.");
    attempt.socket = undefined;
    this.show({ state: 'connecting' });
    await delay(RECONNECT_DELAY_MS);
    if (this.attempt === attempt) await this.rejoin();
  }

  private async offerRestart(): Promise<void> {
    const choice = await vscode.window.showInformationMessage(
      'Band was updated, but the older server is still in use. Restarting it interrupts any agents at work.',
      'Restart Server',
    );
    if (choice) await this.restartServer();
  }

  private fail(message: string): void {
    this.output.error(message);
    this.rest(message);
  }

  private rest(message: string): void {
    this.drop();
    this.show({ state: 'disconnected', message });
  }

  private drop(): void {
    this.attempt?.socket?.destroy();
    this.attempt = undefined;
  }

  private show(link: Link): void {
    if (link.state === 'connected') {
      this.everConnected = true;
      this.output.info(`Connected. This window hosts agents in ${link.folder}.`);
    }
    this.link = link;
    this.linkChanges.fire(link);
  }
}
