/** Where the bytes of uploads lie, and the embedded hub's shelf on disk. */
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CHUNK_BYTES, writeStream, type Written } from './byte-stream.ts';
import type { RoomView } from './store/store.ts';
import type { FileRow } from './store/tables.ts';

export interface FileShelf {
  /** Whether files may be sent and fetched. A closed shelf keeps what it has. */
  readonly isOpen: boolean;
  /** Drops the uploads that a crash cut off. */
  sweep(): Promise<void>;
  /** Follow it with `keep` or `discard`, also when it fails. */
  receive(fileId: string, source: AsyncIterable<Buffer>, check: (bytes: number) => void): Promise<Written>;
  /** In the transaction that has recorded the file. */
  keep(work: RoomView, fileId: string): Promise<void>;
  discard(roomId: string, fileId: string): Promise<void>;
  /** Undefined if the bytes are gone. */
  open(file: FileRow): Promise<StoredBytes | undefined>;
  /** In the transaction that deletes the room. */
  removeRoom(roomId: string): Promise<void>;
}

export interface StoredBytes {
  /** What the shelf really has, so that a file which was cut short there ends its answer and fails its hash. */
  bytes: number;
  chunks: AsyncIterable<Buffer>;
}

/** A folder for each room. Only ids that the hub made become paths. */
export class DiskShelf implements FileShelf {
  private readonly incoming: string;

  constructor(
    private readonly folder: string,
    readonly isOpen: boolean,
  ) {
    this.incoming = join(folder, 'incoming');
  }

  sweep(): Promise<void> {
    return remove(this.incoming);
  }

  async receive(
    fileId: string,
    source: AsyncIterable<Buffer>,
    check: (bytes: number) => void,
  ): Promise<Written> {
    await mkdir(this.incoming, { recursive: true, mode: 0o700 });
    return writeStream(source, { path: join(this.incoming, fileId), mode: 0o600, check });
  }

  async keep({ room: { id: roomId } }: RoomView, fileId: string): Promise<void> {
    await mkdir(join(this.folder, roomId), { recursive: true, mode: 0o700 });
    await rename(join(this.incoming, fileId), join(this.folder, roomId, fileId));
  }

  async discard(roomId: string, fileId: string): Promise<void> {
    await remove(join(this.incoming, fileId));
    await remove(join(this.folder, roomId, fileId));
  }

  async open(file: FileRow): Promise<StoredBytes | undefined> {
    const handle = await open(join(this.folder, file.room_id, file.id)).catch(
      (error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return undefined;
        throw error;
      },
    );
    if (!handle) return undefined;
    return {
      bytes: (await handle.stat()).size,
      chunks: handle.createReadStream({ highWaterMark: CHUNK_BYTES }),
    };
  }

  removeRoom(roomId: string): Promise<void> {
    return remove(join(this.folder, roomId));
  }
}

/** Windows refuses for a moment while a virus scanner has a file open. */
function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 5 });
}
