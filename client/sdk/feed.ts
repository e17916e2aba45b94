/** Turns a room's events, which repeat an entry whenever it changes, into news that is told exactly once. */
import type {
  Approval,
  Entry,
  Room,
  RoomEvent,
  RoomView,
  Task,
  TextEntry,
} from '../../server/protocol/index.ts';

export type News = Entry | { type: 'task'; task: Task };

/** Where a run begins in a room's timeline. */
export interface RunStart {
  at: number;
  /** Messages are stamped by the hub's clock, so for them the sequence decides. */
  lastSequence: number;
  /** The approvals that already waited. Taking the room over can end them before its first snapshot. */
  waiting: Pick<Approval, 'id' | 'at'>[];
}

/** Whether a run must read back at least as far as this entry. */
export function isInReach(entry: Entry, start: RunStart): boolean {
  return isPartOfRun(entry, start) || start.waiting.some(({ at }) => entry.at >= at);
}

function isPartOfRun(entry: Entry, start: RunStart): boolean {
  if (start.waiting.some(({ id }) => id === entry.id)) return true;
  return entry.type === 'message' ? entry.sequence > start.lastSequence : entry.at >= start.at;
}

export class Feed {
  /** The last state told, by entry id or task number. */
  readonly #told = new Map<string | number, string>();
  /** By entry id. Text may yet be posted as the closing message, so it waits for a tool call or the turn's end. */
  readonly #remarks = new Map<string, TextEntry>();

  constructor(readonly start: RunStart) {}

  /** `entries` are those in reach so far. Older approvals that still wait, and open tasks, are news too. */
  begin(entries: Entry[], { approvals, tasks, room }: RoomView): News[] {
    const waiting = approvals.map((approval): Entry => ({
      type: 'approval',
      id: approval.id,
      at: approval.at,
      approval,
    }));
    const isOpen = ({ status }: Task): boolean => status !== 'completed' && status !== 'cancelled';
    const news = [...entries, ...waiting].flatMap((entry) => this.entry(entry));
    return [...news, ...this.#ofEndedTurns(room), ...this.#tasks(tasks).filter(({ task }) => isOpen(task))];
  }

  /** `view` is the room after the event. */
  next(event: RoomEvent, view: RoomView): News[] {
    switch (event.type) {
      case 'snapshot':
        // What is gone from it was posted meanwhile.
        this.#release(({ id }) => !view.entries.some((entry) => entry.id === id));
        return [
          ...view.entries.flatMap((entry) => this.entry(entry)),
          ...this.#ofEndedTurns(view.room),
          ...this.#tasks(view.tasks),
        ];
      case 'room':
        return this.#ofEndedTurns(view.room);
      case 'entry':
        return this.entry(event.entry);
      case 'tasks':
        return this.#tasks(event.tasks);
      case 'entry-removed':
        this.#remarks.delete(event.entryId);
        return [];
      default:
        return [];
    }
  }

  entry(entry: Entry): News[] {
    if (entry.type === 'text') {
      if (entry.streaming || !isPartOfRun(entry, this.start) || !this.#isNew(entry.id, '')) return [];
      this.#remarks.set(entry.id, entry);
      return this.#release(({ agent, turnId }) => agent.id === entry.agent.id && turnId !== entry.turnId);
    }
    if (entry.type === 'approval') {
      const { id, ending } = entry.approval;
      const matters = !ending || this.#told.has(id) || isPartOfRun(entry, this.start);
      return matters && this.#isNew(id, ending ? 'ended' : 'waiting') ? [entry] : [];
    }
    // A run tells its own cost, when it offers a reply and in its result.
    if (entry.type === 'cost' || !isPartOfRun(entry, this.start)) return [];
    if (entry.type !== 'tool')
      return this.#isNew(entry.id, entry.type === 'checks' ? entry.state : '') ? [entry] : [];
    const isFirstNews = !this.#told.has(entry.id);
    if (!this.#isNew(entry.id, entry.state)) return [];
    // A call that is left open ends with its turn, between the closing text and that text's removal.
    const follows = ({ agent, turnId }: TextEntry): boolean =>
      agent.id === entry.agent.id && (isFirstNews || turnId !== entry.turnId);
    return [...this.#release(follows), entry];
  }

  /** The text that still waits when the run is over. */
  end(): News[] {
    return this.#release(() => true);
  }

  #ofEndedTurns({ participants }: Room): News[] {
    const working = participants.filter(
      ({ session }) => session?.state === 'working' || session?.state === 'needs-approval',
    );
    return this.#release(({ agent }) => !working.some(({ id }) => id === agent.id));
  }

  #release(isDue: (remark: TextEntry) => boolean): TextEntry[] {
    const due = [...this.#remarks.values()].filter(isDue);
    for (const { id } of due) this.#remarks.delete(id);
    return due;
  }

  #tasks(tasks: Task[]): { type: 'task'; task: Task }[] {
    return tasks
      .filter(({ number, status, assignees }) => this.#isNew(number, [status, ...assignees].join()))
      .map((task) => ({ type: 'task', task }));
  }

  #isNew(key: string | number, state: string): boolean {
    if (this.#told.get(key) === state) return false;
    this.#told.set(key, state);
    return true;
  }
}
