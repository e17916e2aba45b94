/** Takes picked files into a room's next message: as uploads or, where the hub takes none, as links to copies. */
import { randomUUID } from 'node:crypto';
import { copyFile, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import {
  type CheckedParamsOf,
  errorMessage,
  limits,
  uploadFile,
  type uploadProgress,
} from '../../../server/protocol/index.ts';
import type { StagedFile } from '../../ui/shell.ts';
import { KeptUploads } from './kept-uploads.ts';
import { markdownLink, safeFileName } from './names.ts';
import type { ServerRequest } from './server-request.ts';

/** A copy this old belongs to a window that crashed. */
const ABANDONED_MS = 7 * 24 * 60 * 60_000;

export interface StagingOptions {
  /** Private to the person. Holds the folders `staged`, `linked` and `uploaded`. Windows may share it. */
  folder: string;
  request: ServerRequest;
  /** Whether the server's `initialize` offered the feature `files`. */
  takesUploads(): boolean;
  /** For `shell/stagedChanged`. */
  onChange(change: { roomId: string; files: StagedFile[] }): void;
}

/** A picked file, wherever its bytes are. */
export interface FileSource {
  name: string;
  bytes: number;
  copyTo(path: string): Promise<void>;
}

/** The answer to `shell/pickFiles`. */
export interface Picked {
  links: string[];
  problems: string[];
}

interface Upload {
  roomId: string;
  file: StagedFile;
  copy: string;
  /** Orders the files. In another order they would make another message. */
  pickedAt: number;
  isKept?: boolean;
}

export class Staging {
  readonly #options: StagingOptions;
  readonly #uploads = new Map<string, Upload>();
  readonly #kept: KeptUploads;
  #lastPickedAt = 0;
  #swept: Promise<void> | undefined;

  constructor(options: StagingOptions) {
    this.#options = options;
    this.#kept = new KeptUploads(join(options.folder, 'uploaded'));
  }

  /** Answers once the files are copied. Their uploads go on, and show in `onChange`. */
  async pick(roomId: string, paths: string[]): Promise<Picked> {
    const sources: FileSource[] = [];
    const unreadable: string[] = [];
    for (const path of paths) {
      const name = basename(path);
      try {
        const found = await stat(path);
        if (found.isFile()) sources.push({ name, bytes: found.size, copyTo: (to) => copyFile(path, to) });
        else unreadable.push(`${name} is not a file. Pick the files in it, or an archive.`);
      } catch (error) {
        unreadable.push(couldNotRead(name, error));
      }
    }
    const { links, problems } = await this.stage(roomId, sources);
    return { links, problems: [...unreadable, ...problems] };
  }

  /** Like `pick`, for files that have no local path. */
  async stage(roomId: string, sources: FileSource[]): Promise<Picked> {
    await (this.#swept ??= this.#sweep());
    const takesUploads = this.#options.takesUploads();
    const picked: Picked = { links: [], problems: [] };
    for (const source of sources) {
      const problem = takesUploads
        ? exceededLimit(source, this.list(roomId).length, limits.attachments, 'in a message')
        : exceededLimit(source, picked.links.length, limits.localLinks, 'at a time');
      try {
        if (problem) picked.problems.push(problem);
        else if (takesUploads) await this.#add(roomId, source);
        else picked.links.push(await this.#link(source));
      } catch (error) {
        picked.problems.push(couldNotRead(source.name, error));
      }
    }
    return picked;
  }

  list(roomId: string): StagedFile[] {
    return [...this.#uploads.values()]
      .filter((each) => each.roomId === roomId)
      .sort((a, b) => a.pickedAt - b.pickedAt)
      .map(({ file }) => file);
  }

  /** Like `list`, after catching up with what earlier and other windows have uploaded, sent and removed. */
  restore(roomId: string): StagedFile[] {
    for (const [id, upload] of this.#uploads) {
      if (upload.roomId === roomId && upload.isKept) this.#uploads.delete(id);
    }
    for (const { file, pickedAt } of this.#kept.read(roomId)) {
      const copy = this.#pathFor('staged', file.id, file.name);
      this.#uploads.set(file.id, { roomId, file, copy, pickedAt, isKept: true });
    }
    return this.list(roomId);
  }

  /** Pass on each `file/progress`. */
  progress({ uploadId, sentBytes }: CheckedParamsOf<typeof uploadProgress>): void {
    const upload = this.#uploads.get(uploadId);
    if (upload && !upload.file.attachment) this.#update(upload, { sentBytes });
  }

  /** Does nothing unless the upload has failed. */
  retry(roomId: string, id: string): void {
    const upload = this.#uploads.get(id);
    if (upload?.roomId !== roomId || upload.file.problem === undefined) return;
    this.#update(upload, { problem: undefined, sentBytes: 0 });
    void this.#send(upload);
  }

  /** Deletes the copies. A file that was uploaded stays in the room. */
  async unstage(roomId: string, ids: string[]): Promise<void> {
    const uploads = ids.flatMap((id) => this.#uploads.get(id) ?? []).filter((each) => each.roomId === roomId);
    for (const { file } of uploads) {
      this.#uploads.delete(file.id);
      this.#kept.forget(roomId, file.id);
    }
    this.#announce(roomId);
    await Promise.all(uploads.map(({ copy }) => discard(copy)));
  }

  /** Deletes every staged copy. Those behind links stay, and finished uploads can be restored. */
  async dispose(): Promise<void> {
    const uploads = [...this.#uploads.values()];
    this.#uploads.clear();
    await Promise.all(uploads.map(({ copy }) => discard(copy)));
  }

  async #add(roomId: string, source: FileSource): Promise<void> {
    const { name, bytes } = source;
    const file = { id: randomUUID(), name, bytes, sentBytes: 0 };
    const pickedAt = (this.#lastPickedAt = Math.max(Date.now(), this.#lastPickedAt + 1));
    const upload = { roomId, file, copy: this.#pathFor('staged', file.id, name), pickedAt };
    this.#uploads.set(file.id, upload);
    this.#announce(roomId);
    try {
      await copyPrivately(source, upload.copy);
    } catch (error) {
      const wasUnstaged = !this.#uploads.delete(file.id);
      if (wasUnstaged) return;
      this.#announce(roomId);
      throw error;
    }
    if (this.#uploads.has(file.id)) void this.#send(upload);
    else await discard(upload.copy);
  }

  async #link(source: FileSource): Promise<string> {
    const copy = this.#pathFor('linked', randomUUID(), source.name);
    await copyPrivately(source, copy);
    return markdownLink(source.name, copy);
  }

  async #send(upload: Upload): Promise<void> {
    const { roomId, file, copy } = upload;
    try {
      const params = { roomId, path: copy, name: file.name, uploadId: file.id };
      const attachment = await this.#options.request(uploadFile, params);
      // Only a retry needs the copy.
      await discard(copy);
      this.#update(upload, { attachment, bytes: attachment.bytes, sentBytes: attachment.bytes });
    } catch (error) {
      this.#update(upload, { problem: errorMessage(error) });
    }
  }

  #update(upload: Upload, change: Partial<StagedFile>): void {
    upload.file = { ...upload.file, ...change };
    const { roomId, file, pickedAt } = upload;
    if (!this.#uploads.has(file.id)) return;
    if (file.attachment) upload.isKept = this.#kept.keep(roomId, file, pickedAt);
    this.#announce(roomId);
  }

  #announce(roomId: string): void {
    this.#options.onChange({ roomId, files: this.list(roomId) });
  }

  #pathFor(kind: 'staged' | 'linked', id: string, name: string): string {
    return join(this.#options.folder, kind, id, safeFileName(name));
  }

  async #sweep(): Promise<void> {
    const staged = join(this.#options.folder, 'staged');
    for (const id of await readdir(staged).catch(() => [])) {
      const found = await stat(join(staged, id)).catch(() => undefined);
      if (found && Date.now() - found.mtimeMs > ABANDONED_MS) await removeFolder(join(staged, id));
    }
  }
}

function exceededLimit(
  { name, bytes }: FileSource,
  taken: number,
  maximum: number,
  per: string,
): string | undefined {
  if (bytes > limits.attachmentBytes) {
    return `${name} was left out: a file can be at most ${limits.attachmentBytes / 1024 / 1024} MB.`;
  }
  return taken >= maximum ? `${name} was left out: the limit is ${maximum} files ${per}.` : undefined;
}

function couldNotRead(name: string, error: unknown): string {
  return `${name} could not be read (${errorMessage(error)}). Check it and pick it again.`;
}

async function copyPrivately(source: FileSource, path: string): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await source.copyTo(path);
  } catch (error) {
    await discard(path);
    throw error;
  }
}

/** Each copy has a folder of its own. */
function discard(copy: string): Promise<void> {
  return removeFolder(dirname(copy));
}

/** Windows refuses while the server still reads the file. A later sweep gets it. */
function removeFolder(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true }).catch(() => undefined);
}
