/** Where the bytes of uploads lie: a folder for each room. Only ids that the hub made become paths. */
import { mkdir, open, rename, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { writeStream, type Written } from './byte-stream.ts';

export class FileShelf {
  private readonly incoming: string;

  constructor(
    private readonly folder: string,
    /** Whether files may be sent and fetched. A closed shelf keeps what it has. */
    readonly isOpen: boolean,
  ) {
    this.incoming = join(folder, 'incoming');
  }

  /** Drops the uploads that a crash cut off. */
  sweep(): Promise<void> {
    return remove(this.incoming);
  }

  /** Follow it with `keep` or `discard`, also when it fails. */
  async receive(
    fileId: string,
    source: AsyncIterable<Buffer>,
    check: (bytes: number) => void,
  ): Promise<Written> {
    await mkdir(this.incoming, { recursive: true, mode: 0o700 });
    return writeStream(source, { path: join(this.incoming, fileId), mode: 0o600, check });
  }

  async keep(roomId: string, fileId: string): Promise<void> {
    await mkdir(join(this.folder, roomId), { recursive: true, mode: 0o700 });
    await rename(join(this.incoming, fileId), join(this.folder, roomId, fileId));
  }

  async discard(roomId: string, fileId: string): Promise<void> {
    await remove(join(this.incoming, fileId));
    await remove(join(this.folder, roomId, fileId));
  }

  /** Undefined if the bytes are gone. */
  open(roomId: string, fileId: string): Promise<FileHandle | undefined> {
    return open(join(this.folder, roomId, fileId)).catch((error: NodeJS.ErrnoException) => {
      if (error.code === 'ENOENT') return undefined;
      throw error;
    });
  }

  removeRoom(roomId: string): Promise<void> {
    return remove(join(this.folder, roomId));
  }
}

/** Windows refuses for a moment while a virus scanner has a file open. */
function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 5 });
}
