/** A shared hub's files, in its database: every replica reads them, and one backup holds everything. */
import { writeChunks, type Written } from '../byte-stream.ts';
import type { FileShelf, StoredBytes } from '../file-shelf.ts';
import { LONGEST_REQUEST_MILLISECONDS } from '../listener.ts';
import type { RoomView } from '../store/store.ts';
import type { Database, FileRow } from '../store/tables.ts';

/** Each chunk is a statement of its own, so a slow client holds no connection and no lock. */
export class DatabaseShelf implements FileShelf {
  constructor(
    private readonly database: Database,
    readonly isOpen = true,
  ) {}

  /** A younger upload may be under way on another replica. */
  async sweep(): Promise<void> {
    await this.database
      .deleteFrom('uploads')
      .where('file_id', 'is', null)
      .where('started_at', '<', Date.now() - 2 * LONGEST_REQUEST_MILLISECONDS)
      .execute();
  }

  async receive(id: string, source: AsyncIterable<Buffer>, check: (bytes: number) => void): Promise<Written> {
    await this.database.insertInto('uploads').values({ id, file_id: null, started_at: Date.now() }).execute();
    let position = 0;
    const write = (content: Buffer): Promise<unknown> =>
      this.database
        .insertInto('upload_chunks')
        .values({ upload_id: id, position: position++, content })
        .execute();
    return writeChunks(source, write, check);
  }

  async keep({ database }: RoomView, id: string): Promise<void> {
    const kept = database.updateTable('uploads').set({ file_id: id }).where('id', '=', id);
    await kept.returning('id').executeTakeFirstOrThrow();
  }

  /** A file whose commit succeeded unheard is not lost. */
  async discard(_roomId: string, id: string): Promise<void> {
    await this.database.deleteFrom('uploads').where('id', '=', id).where('file_id', 'is', null).execute();
  }

  async open({ id }: FileRow): Promise<StoredBytes | undefined> {
    const stored = await this.database
      .selectFrom('uploads')
      .leftJoin('upload_chunks', 'upload_id', 'id')
      .select((row) => ['position', row.fn<number | null>('length', ['content']).as('bytes')])
      .where('id', '=', id)
      .orderBy('position')
      .execute();
    if (stored.length === 0) return undefined;
    return {
      bytes: stored.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0),
      chunks: this.read(
        id,
        stored.flatMap(({ position }) => position ?? []),
      ),
    };
  }

  /** The chunks go with the room's rows. */
  removeRoom(): Promise<void> {
    return Promise.resolve();
  }

  private async *read(id: string, positions: number[]): AsyncGenerator<Buffer> {
    const chunks = this.database.selectFrom('upload_chunks').select('content').where('upload_id', '=', id);
    for (const position of positions) {
      yield Buffer.from((await chunks.where('position', '=', position).executeTakeFirstOrThrow()).content);
    }
  }
}
