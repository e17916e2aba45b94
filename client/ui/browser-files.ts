/** Picks and saves files with the browser's own dialogs. The browser streams the bytes; no script reads them. */
import type { ParamsOf, ResultOf } from '../../server/protocol/index.ts';
import { offerFiles, paths, prepareDownload, sendFile, withdrawFile } from './browser-messages.ts';
import type { BrowserSocket } from './browser-socket.ts';
import type { pickFiles, saveFile } from './shell.ts';

export class BrowserFiles {
  readonly #offered = new Map<string, File>();

  constructor(private readonly socket: BrowserSocket) {
    socket.port.onNotification(sendFile, ({ id }) => void this.#send(id));
  }

  async pick({ roomId }: ParamsOf<typeof pickFiles>): Promise<ResultOf<typeof pickFiles>> {
    const files = (await chooseFiles()).map((file) => {
      const id = crypto.randomUUID();
      this.#offered.set(id, file);
      return { id, name: file.name, bytes: file.size };
    });
    try {
      return await this.socket.port.request(offerFiles, { roomId, files });
    } finally {
      for (const { id } of files) this.#offered.delete(id);
    }
  }

  async save(params: ParamsOf<typeof saveFile>): Promise<null> {
    const { url } = await this.socket.port.request(prepareDownload, params);
    Object.assign(document.createElement('a'), { href: url, download: '' }).click();
    return null;
  }

  async #send(id: string): Promise<void> {
    const headers = { authorization: `Bearer ${this.socket.secret}` };
    const upload = fetch(paths.uploads + id, { method: 'PUT', headers, body: this.#offered.get(id) });
    // If the socket is gone too, the window has given up on the file already.
    await upload.catch(() => this.socket.port.request(withdrawFile, { id })).catch(() => undefined);
  }
}

export function chooseFiles(): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    hidden: true,
  });
  // Safari forgets an input that is not in the page.
  document.body.append(input);
  return new Promise<File[]>((resolve) => {
    input.addEventListener('change', () => resolve([...(input.files ?? [])]));
    input.addEventListener('cancel', () => resolve([]));
    input.click();
  }).finally(() => input.remove());
}
