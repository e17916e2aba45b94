/** The window around the app in a browser: it answers each tab's `shell/*` requests, and relays the rest. */
import { join } from 'node:path';
import type { WebSocket } from 'ws';
import * as z from 'zod';
import * as protocol from '../../../server/protocol/index.ts';
import { type FileSource, Staging, Thumbnails } from '../../sdk/staging/index.ts';
import type { AppMessage, WindowMessage } from '../../ui/bridge.ts';
import * as browser from '../../ui/browser-messages.ts';
import { relayedNotifications, relayedRequests } from '../../ui/relayed.ts';
import * as shell from '../../ui/shell.ts';
import { Attention } from './attention.ts';
import type { Host } from './host.ts';
import { type Shelf, Shelves } from './shelves.ts';
import { Tab } from './tab.ts';
import { Transfers } from './transfers.ts';

/** History goes with the events, so that a page and the changes to it arrive in order. */
const feedRequests: protocol.RequestType[] = [protocol.openRoom, protocol.closeRoom, protocol.roomHistory];

export class BrowserWindow {
  readonly transfers: Transfers;
  readonly #tabs = new Set<Tab>();
  readonly #handlers = new Map<string, (params: unknown, tab: Tab) => unknown>();
  readonly #attention: Attention;
  readonly #staging: Staging;

  /** `storage` is a folder for this window's files, which other `band open`s share. */
  constructor(
    private readonly host: Host,
    storage: string,
  ) {
    this.transfers = new Transfers(join(storage, 'downloads'));
    this.#attention = new Attention(host);
    this.#staging = new Staging({
      folder: storage,
      request: host.request,
      // With no connection, a chip that can be retried serves better than a link.
      takesUploads: () => host.client?.features.includes('files') ?? true,
      onChange: (change) => this.#tabs.forEach((tab) => tab.notify(shell.stagedChanged, change)),
    });
    this.#relay();
    this.#handleAccount();
    this.#handleShelves(new Shelves(join(storage, 'stored')));
    this.#handleFiles(new Thumbnails({ folder: join(storage, 'thumbnails'), request: host.request }));
    this.#handle(browser.tabAttention, (state, tab) => this.#attention.report(tab, state));
  }

  addTab(socket: WebSocket): void {
    const showLink = (): void => tab.post({ type: 'link', link: this.host.link });
    const tab: Tab = new Tab(socket, {
      onMessage: (message) => {
        if (message.type === 'ready') showLink();
        else if (message.type === 'request')
          void this.#answer(message, tab).then((answer) => tab.post(answer));
        else if (message.action === 'reconnect') void this.host.reconnect();
      },
      // If the whole server is gone, the host's own recovery tells the tabs.
      onFeedLost: () => void this.host.request(protocol.serverStatus, {}).then(showLink, () => undefined),
      onClose: () => {
        this.#tabs.delete(tab);
        this.#attention.forget(tab);
      },
    });
    this.#tabs.add(tab);
  }

  async dispose(): Promise<void> {
    await Promise.all([this.#staging.dispose(), this.transfers.dispose()]);
  }

  async #answer(
    { id, method, params }: Extract<AppMessage, { type: 'request' }>,
    tab: Tab,
  ): Promise<WindowMessage> {
    const handler = this.#handlers.get(method);
    if (!handler) return { type: 'error', id, message: `A browser tab may not send ${method}.` };
    try {
      return { type: 'result', id, result: (await handler(params, tab)) ?? null };
    } catch (error) {
      const reason = error instanceof protocol.Refusal ? error.reason : undefined;
      return { type: 'error', id, message: protocol.errorMessage(error), reason };
    }
  }

  #relay(): void {
    for (const type of relayedRequests) {
      this.#handlers.set(type.method, async (params, tab) =>
        (feedRequests.includes(type) ? await tab.feed() : this.host).request(type, params),
      );
    }
    this.host.on('link', (link) => this.#tabs.forEach((tab) => tab.post({ type: 'link', link })));
    this.host.on('client', (client) => {
      client.on(protocol.uploadProgress, (progress) => this.#staging.progress(progress));
      for (const type of relayedNotifications) {
        client.on(type, (params) => this.#tabs.forEach((tab) => tab.notify(type, params)));
      }
    });
  }

  #handleAccount(): void {
    const { host } = this;
    this.#handle(shell.requestSignIn, async (params) => {
      await host.request(protocol.signIn, params);
    });
    this.#handle(shell.requestCancelSignIn, () => host.client?.notify(protocol.cancelSignIn, {}));
    this.#handle(shell.requestSignOut, async () => {
      await host.request(protocol.signOut, {});
    });
    host.on('client', (client) =>
      client.on(
        protocol.accountChanged,
        ({ switched }) => switched && this.#tabs.forEach((tab) => tab.dropFeed()),
      ),
    );
  }

  #handleShelves(shelves: Shelves): void {
    const shelfOf = ({ scope, key }: protocol.ParamsOf<typeof shell.readStored>): Shelf => ({
      project: scope === 'folder' ? this.host.folder : null,
      key,
    });
    this.#handle(shell.readStored, async (params) => ({ value: await shelves.read(shelfOf(params)) }));
    this.#handle(shell.writeStored, (params) => shelves.write(shelfOf(params), params.value));
  }

  #handleFiles(thumbnails: Thumbnails): void {
    const { transfers, host } = this;
    const staging = this.#staging;
    this.#handle(browser.offerFiles, ({ roomId, files }, tab) =>
      staging.stage(
        roomId,
        files.map((file) => this.#sourceIn(tab, file)),
      ),
    );
    this.#handle(browser.withdrawFile, ({ id }) => transfers.withdraw(id));
    this.#handle(shell.listStaged, ({ roomId }) => ({ files: staging.restore(roomId) }));
    this.#handle(shell.retryUpload, ({ roomId, id }) => staging.retry(roomId, id));
    this.#handle(shell.unstage, ({ roomId, ids }) => staging.unstage(roomId, ids));
    this.#handle(shell.thumbnail, async ({ roomId, attachment }) => {
      const thumbnail = await thumbnails.get(roomId, attachment);
      return { url: thumbnail && transfers.offerImage(thumbnail) };
    });
    this.#handle(browser.prepareDownload, async ({ roomId, attachment: { id, name } }) => ({
      url: await transfers.offerDownload(name, (path) =>
        host.request(protocol.downloadFile, { roomId, fileId: id, path }),
      ),
    }));
  }

  #sourceIn(tab: Tab, { id, name, bytes }: { id: string; name: string; bytes: number }): FileSource {
    const withdraw = (): void => this.transfers.withdraw(id);
    const copyTo = async (path: string): Promise<void> => {
      tab.closed.throwIfAborted();
      tab.closed.addEventListener('abort', withdraw);
      const arrival = this.transfers.expect(id, bytes, path);
      tab.notify(browser.sendFile, { id });
      await arrival.finally(() => tab.closed.removeEventListener('abort', withdraw));
    };
    return { name, bytes, copyTo };
  }

  #handle<Type extends protocol.RequestType>(
    type: Type,
    handler: (params: protocol.CheckedParamsOf<Type>, tab: Tab) => Answer<Type> | Promise<Answer<Type>>,
  ): void {
    this.#handlers.set(type.method, (params, tab) => {
      const { data, error } = type.params.safeParse(params);
      if (error) throw new protocol.Refusal('invalid-input', z.prettifyError(error));
      return handler(data as protocol.CheckedParamsOf<Type>, tab);
    });
  }
}

/** A handler whose answer is null need return nothing. */
type Answer<Type extends protocol.RequestType> =
  protocol.ResultOf<Type> extends null ? void : protocol.ResultOf<Type>;
