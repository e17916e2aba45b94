/** Turns a room's events, which repeat an entry whenever it changes, into news that is told exactly once. */
import type { Entry, RoomEvent, RoomView, Task, TextEntry } from '../../../server/protocol/index.ts';

export type News = Entry | { type: 'task'; task: Task };

/** Where a run begins in a room's timeline. */
export interface RunStart {
  at: number;
  /** Messages are stamped by the hub's clock, so for them the sequence decides. */
  lastSequence: number;
}

export function isPartOfRun(entry: Entry, start: RunStart): boolean {
  return entry.type === 'message' ? entry.sequence > start.lastSequence : entry.at >= start.at;
}

export class Feed {
  /** The last state told, by entry id or task number. */
  readonly #told = new Map<string | number, string>();
  /** By agent. Text may yet be posted as the turn's closing message, so it waits until the agent goes on working. */
  readonly #remarks = new Map<string, TextEntry>();

  constructor(private readonly start: RunStart) {}

  /** `entries` are those of the run so far. Older approvals that still wait, and open tasks, are news too. */
  begin(entries: Entry[], { approvals, tasks }: RoomView): News[] {
    const waiting = approvals.map((approval): Entry => ({
      type: 'approval',
      id: approval.id,
      at: approval.at,
      approval,
    }));
    const isOpen = ({ status }: Task): boolean => status !== 'completed' && status !== 'cancelled';
    const news = [...entries, ...waiting].flatMap((entry) => this.entry(entry));
    return [...news, ...this.#tasks(tasks).filter(({ task }) => isOpen(task))];
  }

  /** `view` is the room after the event. */
  next(event: RoomEvent, view: RoomView): News[] {
    switch (event.type) {
      case 'snapshot':
        return [...view.entries.flatMap((entry) => this.entry(entry)), ...this.#tasks(view.tasks)];
      case 'entry':
        return this.entry(event.entry);
      case 'tasks':
        return this.#tasks(event.tasks);
      case 'entry-removed':
        for (const [agent, { id }] of this.#remarks) if (id === event.entryId) this.#remarks.delete(agent);
        return [];
      default:
        return [];
    }
  }

  entry(entry: Entry): News[] {
    if (entry.type === 'text') {
      if (!entry.streaming && isPartOfRun(entry, this.start) && this.#isNew(entry.id, '')) {
        this.#remarks.set(entry.agent.id, entry);
      }
      return [];
    }
    if (entry.type === 'approval') {
      const { id, ending } = entry.approval;
      const matters = !ending || this.#told.has(id) || isPartOfRun(entry, this.start);
      return matters && this.#isNew(id, ending ? 'ended' : 'waiting') ? [entry] : [];
    }
    if (!isPartOfRun(entry, this.start)) return [];
    if (entry.type !== 'tool') return this.#isNew(entry.id, '') ? [entry] : [];
    if (!this.#isNew(entry.id, entry.state)) return [];
    const remark = this.#remarks.get(entry.agent.id);
    this.#remarks.delete(entry.agent.id);
    return remark?.turnId === entry.turnId ? [remark, entry] : [entry];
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
