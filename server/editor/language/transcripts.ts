/** Keeps a room's transcript file current for as long as some editor wants it. */
import {
  errorMessage,
  reduceRoom,
  withEarlierPage,
  type RoomEvent,
  type RoomView,
} from '../../protocol/index.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import { removeTranscript, transcriptPath, writeTranscript } from '../../team/transcript-file.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import type { Rooms } from '../rooms/rooms.ts';
import { transcriptOf, type Transcript } from './transcript-markdown.ts';

/** Text arrives a few words at a time, and each write makes an editor load the file again. */
const WRITE_DELAY_MS = 300;
const MOST_EARLIER_ENTRIES = 1000;

interface Parts {
  team: Team;
  rooms: Rooms;
  feed: RoomFeed;
}

export class Transcripts {
  private readonly kept = new Map<string, { file: TranscriptFile; readers: Set<AbortSignal> }>();

  constructor(private readonly parts: Parts) {
    parts.feed.events.on('removed', (roomId) => {
      this.kept.get(roomId)?.file.end({ remove: true });
      this.kept.delete(roomId);
    });
  }

  /** Writes it now, and then after each change until `reader` aborts. */
  async keep(roomId: string, reader: AbortSignal): Promise<Transcript & { path: string }> {
    const kept = this.kept.get(roomId) ?? {
      file: new TranscriptFile(this.parts, roomId),
      readers: new Set(),
    };
    this.kept.set(roomId, kept);
    const release = (): void => {
      kept.readers.delete(reader);
      if (kept.readers.size > 0 || this.kept.get(roomId) !== kept) return;
      this.kept.delete(roomId);
      kept.file.end({ remove: false });
    };
    if (!kept.readers.has(reader)) reader.addEventListener('abort', release);
    kept.readers.add(reader);
    try {
      return { path: kept.file.path, ...(await kept.file.write()) };
    } catch (error) {
      release();
      throw error;
    } finally {
      if (reader.aborted) release();
    }
  }

  holds(uri: string): boolean {
    return [...this.kept.keys()].some((roomId) => uri.endsWith(`${roomId}.md`));
  }

  /** Writes what is due, if the room's transcript is being kept. The next timed write reports a failure. */
  async flush(roomId: string): Promise<void> {
    await this.kept
      .get(roomId)
      ?.file.write()
      .catch(() => undefined);
  }
}

class TranscriptFile {
  readonly path: string;
  private readonly home: string;
  private readonly writes = new Serial();
  private readonly following: Promise<() => void>;
  private view: RoomView | undefined;
  private written = '';
  private timer: NodeJS.Timeout | undefined;
  private hasEnded = false;

  constructor(
    private readonly parts: Parts,
    private readonly roomId: string,
  ) {
    this.home = parts.team.services.paths.home;
    this.path = transcriptPath(this.home, roomId);
    this.following = parts.feed.follow(roomId, (event) => this.apply(event));
  }

  write(): Promise<Transcript> {
    return this.writes.run(async () => {
      await this.following;
      await this.parts.feed.catchUp(this.roomId);
      while (!this.written && this.view?.earlier && this.view.entries.length < MOST_EARLIER_ENTRIES) {
        const page = await this.parts.rooms.history(this.roomId, { earlier: this.view.earlier });
        this.view = withEarlierPage(this.view, page);
      }
      if (!this.view || this.hasEnded) return { markdown: '', line: 0 };
      const { markdown, line } = transcriptOf(this.view);
      if (markdown !== this.written) await writeTranscript(this.home, this.roomId, markdown);
      this.written = markdown;
      return { markdown, line };
    });
  }

  end({ remove }: { remove: boolean }): void {
    clearTimeout(this.timer);
    this.hasEnded = true;
    this.following.then(
      (unfollow) => unfollow(),
      () => undefined,
    );
    // After a write that is under way, which would bring the file back.
    if (remove) this.report(this.writes.run(() => removeTranscript(this.home, this.roomId)));
  }

  private apply(event: RoomEvent): void {
    this.view = event.type === 'snapshot' ? event.view : this.view && reduceRoom(this.view, event);
    if (this.hasEnded) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.report(this.write());
    }, WRITE_DELAY_MS);
  }

  private report(work: Promise<unknown>): void {
    work.catch((error: unknown) =>
      this.parts.team.services.log(`A transcript was not updated: ${errorMessage(error)}`),
    );
  }
}
