/** One stay in a room: its state, kept current by events, and the pages of its timeline around the person's place. */
import { batch, computed, signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import { HELD_ENTRIES, locate, seamBetween, trim, type Needed, type Seam } from './held-entries.ts';
import { ReadMark } from './read-mark.ts';
import { whenFreeToDraw } from './stream-pace.ts';

/** Where the list is to go: to an entry, or with null to the end. Each is followed once. */
export interface Destination {
  entryId: string | null;
}

export interface Place extends Needed {
  nearStart: boolean;
  nearEnd: boolean;
  /** A message in sight, unless the list follows its end. */
  readingSequence: number | undefined;
}

type Cursor = Pick<protocol.ParamsOf<typeof protocol.roomHistory>, 'earlier' | 'later' | 'around'>;
type Change = (view: protocol.RoomView) => protocol.RoomView;

const REMOVAL_WAIT_MS = 1000;

export class RoomVisit {
  /** Null until the snapshot arrives. Its entries are those that pass the filter. */
  readonly view = signal<protocol.RoomView | null>(null);
  // Apart, so that what shows them is not drawn again for each entry.
  readonly room = computed(() => this.view.value?.room);
  readonly tasks = computed(() => this.view.value?.tasks);
  readonly approvals = computed(() => this.view.value?.approvals);

  readonly filter = signal<protocol.TimelineFilter>({});
  /** Null until the first entries are there. */
  readonly destination = signal<Destination | null>(null);
  readonly loading = signal(false);
  /** Why a page did not come. Paging rests until `retry`. */
  readonly failure = signal<{ text: string; retry: () => void } | null>(null);
  /** The latest message that came during the visit. */
  readonly arrival = signal<protocol.MessageEntry | null>(null);
  readonly readMark: ReadMark;

  private seams: Seam[] = [];
  private place: Place | undefined;
  private wantedSequence: number | undefined;
  private deltas: protocol.RoomEvent[] = [];
  private readonly removals: protocol.RoomEvent[] = [];
  /** The events since the page on its way was asked for. It may be older than they are. */
  private missed: protocol.RoomEvent[] | undefined;

  constructor(
    private readonly transport: Transport,
    readonly roomId: string,
  ) {
    this.readMark = new ReadMark(transport, roomId);
  }

  get isFiltered(): boolean {
    const { senderIds, types } = this.filter.value;
    return senderIds !== undefined || types !== undefined;
  }

  receive(event: protocol.RoomEvent): void {
    if (event.type === 'snapshot') return this.begin(event.view);
    if (event.type === 'text-delta') {
      if (this.deltas.push(event) === 1) whenFreeToDraw(() => this.apply([]));
      return;
    }
    if (event.type === 'entry' && event.entry.type === 'message' && this.readMark.noteMessage(event.entry)) {
      this.arrival.value = event.entry;
    }
    if (event.type === 'entry-removed' && this.awaitsItsMessage(event.entryId)) {
      this.removals.push(event);
      setTimeout(() => this.apply(this.removals.splice(0)), REMOVAL_WAIT_MS);
    } else if (event.type === 'entry' && event.entry.type === 'message') {
      this.apply([event, ...this.removals.splice(0)]);
    } else this.apply([event]);
  }

  setFilter(filter: protocol.TimelineFilter): void {
    this.filter.value = filter;
    this.replace();
  }

  showLatest(): void {
    if (this.view.peek()?.later === null && !this.missed) this.destination.value = { entryId: null };
    else this.replace();
  }

  showMessage(sequence: number): void {
    this.readMark.suspend();
    this.wantedSequence = sequence;
    this.replace();
  }

  /** The list says where it is after each move and each change. */
  notePlace(place: Place): void {
    this.place = place;
    const held = this.view.peek();
    if (!held) return;
    const view = trim(held, this.seams, place);
    const seams = locate(view.entries, this.seams);
    this.seams = seams;
    this.view.value = view;
    if (this.missed || this.failure.peek()) return;
    if (place.nearStart && view.earlier !== null) this.extend('earlier', view.earlier);
    else if (place.nearEnd && view.later !== null) this.extend('later', view.later);
    else if (view.later === null && view.entries.length - (seams.at(-1)?.index ?? 0) > HELD_ENTRIES / 2) {
      this.addSeam();
    }
  }

  /** The list is gone while the room stays open, as behind another tab. It will come back at the end. */
  forgetPlace(): void {
    this.place = undefined;
    this.readMark.noteInSight(0);
    this.showLatest();
  }

  /** A closing text is removed when it is posted. Were it to go first, its reader would lose their place. */
  private awaitsItsMessage(entryId: string): boolean {
    const text = this.view.peek()?.entries.findLast(({ id }) => id === entryId);
    const message = this.arrival.peek();
    return text?.type === 'text' && !(message?.from.id === text.agent.id && message.at >= text.at);
  }

  private begin(snapshot: protocol.RoomView): void {
    const { room, tasks, approvals, entries } = snapshot;
    for (const entry of entries) if (entry.type === 'message') this.readMark.noteMessage(entry);
    // After a new connection, a person who was reading stays where they were.
    const reading = this.place?.readingSequence;
    this.deltas = [];
    batch(() => {
      if (this.isFiltered || (this.wantedSequence ?? reading) !== undefined) {
        const held = this.view.peek() ?? { entries: [], earlier: null, later: null };
        this.view.value = { ...held, room, tasks, approvals };
        return this.replace(reading);
      }
      this.missed = undefined;
      this.seams = [];
      this.loading.value = false;
      this.failure.value = null;
      this.view.value = snapshot;
      this.destination.value = { entryId: null };
    });
  }

  private apply(events: protocol.RoomEvent[]): void {
    const all = [...this.deltas.splice(0), ...events];
    this.missed?.push(...all);
    const view = this.view.peek();
    if (!view) return;
    this.view.value = this.reduce(view, all);
    if (!this.place && !this.missed && view.entries.length > HELD_ENTRIES) this.replace();
  }

  private reduce(start: protocol.RoomView, events: protocol.RoomEvent[]): protocol.RoomView {
    return events.reduce((view, event) => {
      const next = protocol.reduceRoom(view, event);
      const isHidden = event.type === 'entry' && !protocol.passesFilter(event.entry, this.filter.peek());
      // A hidden approval still gets its card, and a message that is shown in spite of the filter its receipts.
      return isHidden && next.entries.length > view.entries.length
        ? { ...next, entries: view.entries }
        : next;
    }, start);
  }

  /** Starts over at the wanted message, or else quietly at the one being read, or else at the end. */
  private replace(readingSequence?: number): void {
    if (!this.view.peek()) return;
    const wanted = this.wantedSequence;
    const around = wanted ?? readingSequence;
    this.fetch(async () => {
      const nearby = around === undefined ? undefined : await this.page({ around }).catch(ignoreMissing);
      const found = nearby?.entries.find((entry) => entry.type === 'message' && entry.sequence === around);
      const page = nearby && found ? nearby : await this.page({});
      return (view) => {
        this.seams = [];
        this.wantedSequence = undefined;
        if (!found || wanted !== undefined) this.destination.value = { entryId: found?.id ?? null };
        return { ...view, ...page };
      };
    });
  }

  private extend(side: 'earlier' | 'later', cursor: string): void {
    this.fetch(async () => {
      const page = await this.page({ [side]: cursor });
      return (view) => {
        // That side was trimmed meanwhile, so the page no longer adjoins it.
        if (view[side] !== cursor) return view;
        this.seams.push(...(side === 'earlier' ? seamBetween(page, view) : seamBetween(view, page)));
        return side === 'earlier' ? protocol.withEarlierPage(view, page) : protocol.withLaterPage(view, page);
      };
    });
  }

  /** Entries that came as events have no cursors between them, so a room that is watched all day asks for some. */
  private addSeam(): void {
    this.fetch(async () => {
      const newest = await this.page({});
      const before = newest.earlier === null ? newest : await this.page({ earlier: newest.earlier });
      return (view) => {
        const seams = locate(view.entries, seamBetween(before, newest));
        this.seams.push(...seams);
        if (seams.length > 0 || view.later !== null) return view;
        // The pages and the events disagree, and asking again would never end.
        this.seams = [];
        return { ...view, ...newest };
      };
    });
  }

  private page(cursor: Cursor): Promise<protocol.TimelinePage> {
    const { roomId } = this;
    return this.transport.request(protocol.roomHistory, { roomId, ...cursor, filter: this.filter.peek() });
  }

  /** Only the latest fetch counts. */
  private fetch(work: () => Promise<Change>): void {
    const missed: protocol.RoomEvent[] = [];
    this.missed = missed;
    this.loading.value = true;
    this.failure.value = null;
    const finish = (conclude: () => void): void => {
      if (this.missed !== missed) return;
      this.missed = undefined;
      batch(() => {
        this.loading.value = false;
        conclude();
      });
    };
    work().then(
      (change) =>
        finish(() => {
          const view = this.view.peek();
          if (view) this.view.value = this.reduce(change(view), missed);
        }),
      (error: unknown) =>
        finish(() => {
          this.failure.value = { text: protocol.errorMessage(error), retry: () => this.fetch(work) };
        }),
    );
  }
}

function ignoreMissing(error: unknown): undefined {
  if (error instanceof protocol.Refusal && error.reason === 'not-found') return undefined;
  throw error;
}
