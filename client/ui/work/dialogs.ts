/** The dialogs about a room's work. They belong to the room, since the row that opens one may scroll out of the list. */
import { signal } from '@preact/signals';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { errorMessage, type ChangesEntry, type ChangeScope } from '../../../server/protocol/index.ts';
import { openChanges } from '../shell.ts';
import type { Store } from '../state/store.ts';

export type WorkDialog =
  | { type: 'changes'; scope: ChangeScope; path: string | undefined }
  | { type: 'changes-refused'; reason: string }
  | { type: 'undo'; turn: ChangesEntry }
  | { type: 'checks' | 'budget' | 'accept' };

export class WorkDialogs {
  readonly shown = signal<WorkDialog | null>(null);

  constructor(
    private readonly store: Store,
    private readonly roomId: string,
  ) {}

  show(dialog: WorkDialog | null): void {
    this.shown.value = dialog;
  }

  /** In the diff editor where the window has one. */
  showChanges(scope: ChangeScope, path?: string): void {
    if (this.store.inBrowser.peek()) return this.show({ type: 'changes', scope, path });
    this.store.transport
      .request(openChanges, { roomId: this.roomId, scope, path })
      .catch((error: unknown) => this.show({ type: 'changes-refused', reason: errorMessage(error) }));
  }
}

export const WorkDialogsContext = createContext<WorkDialogs | null>(null);

export function useWorkDialogs(): WorkDialogs {
  const dialogs = useContext(WorkDialogsContext);
  if (!dialogs) throw new Error('Only the parts of a room can open its dialogs.');
  return dialogs;
}
