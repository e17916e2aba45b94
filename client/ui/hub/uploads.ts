/** The files staged for each room's next message. The browser streams their bytes to the hub; no script reads them. */
import * as z from 'zod';
import { Attachment, errorMessage, limits } from '../../../server/protocol/index.ts';
import { webPaths } from '../../../server/protocol/web.ts';
import { StagedFile } from '../shell.ts';
import { revealHidden } from '../text/exact.ts';
import { refusalIn } from './session.ts';
import type { PersonStorage } from './storage.ts';

const KEY = 'staged';
const Saved = z.object({ version: z.literal(1), rooms: z.record(z.string(), z.array(StagedFile)) });

export class Uploads {
  readonly #rooms: Record<string, StagedFile[]>;
  readonly #sources = new Map<string, { file: File; request: XMLHttpRequest }>();

  constructor(
    private readonly storage: PersonStorage,
    private readonly onChange: (roomId: string, files: StagedFile[]) => void,
  ) {
    this.#rooms = Saved.safeParse(storage.read(KEY)).data?.rooms ?? {};
    // Their chips stay, so that the message is not sent without them unnoticed.
    for (const file of Object.values(this.#rooms).flat())
      if (!file.attachment) file.problem = 'A reload ended the upload. Remove the file, and attach it again.';
  }

  in(roomId: string): StagedFile[] {
    return this.#rooms[roomId] ?? [];
  }

  /** Returns a sentence for each file that a limit kept out. */
  stage(roomId: string, files: File[]): string[] {
    return files.flatMap((file) => {
      const { name, size: bytes } = file;
      if (bytes > limits.attachmentBytes)
        return `${revealHidden(name)} is over the limit of ${limits.attachmentBytes / 2 ** 20} MB a file.`;
      if (this.in(roomId).length >= limits.attachments)
        return `${revealHidden(name)} was left out: a message holds ${limits.attachments} files.`;
      const id = crypto.randomUUID();
      this.#set(roomId, [...this.in(roomId), { id, name, bytes, sentBytes: 0 }]);
      this.#upload(roomId, id, file);
      return [];
    });
  }

  retry(roomId: string, id: string): void {
    const source = this.#sources.get(id);
    if (source?.request.readyState !== XMLHttpRequest.DONE) return;
    this.#change(roomId, id, { sentBytes: 0, problem: undefined });
    this.#upload(roomId, id, source.file);
  }

  unstage(roomId: string, ids: string[]): void {
    this.#set(
      roomId,
      this.in(roomId).filter(({ id }) => !ids.includes(id)),
    );
    for (const id of ids) {
      this.#sources.get(id)?.request.abort();
      this.#sources.delete(id);
    }
  }

  /** Not `fetch`, which reports no progress. */
  #upload(roomId: string, id: string, file: File): void {
    const request = new XMLHttpRequest();
    this.#sources.set(id, { file, request });
    request.open('PUT', `${webPaths.files}${roomId}?${new URLSearchParams({ name: file.name }).toString()}`);
    request.responseType = 'json';
    request.upload.addEventListener('progress', ({ loaded }) =>
      this.#change(roomId, id, { sentBytes: loaded }),
    );
    request.addEventListener('loadend', () => {
      const attachment = Attachment.safeParse(request.response).data;
      if (attachment) this.#sources.delete(id);
      const failure = (): string => errorMessage(refusalIn(request.response));
      this.#change(roomId, id, attachment ? { attachment, sentBytes: file.size } : { problem: failure() });
    });
    request.send(file);
  }

  #change(roomId: string, id: string, change: Partial<StagedFile>): void {
    this.#set(
      roomId,
      this.in(roomId).map((file) => (file.id === id ? { ...file, ...change } : file)),
    );
  }

  #set(roomId: string, files: StagedFile[]): void {
    if (files.length > 0) this.#rooms[roomId] = files;
    else delete this.#rooms[roomId];
    this.storage.write(KEY, { version: 1, rooms: this.#rooms });
    this.onChange(roomId, files);
  }
}
