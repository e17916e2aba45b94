/** The files that the window has staged for each room's next message. */
import { signal } from '@preact/signals';
import { listStaged, stagedChanged, type StagedFile } from '../shell.ts';
import type { Transport } from '../transport.ts';

export class StagedFiles {
  private readonly all = signal<Record<string, StagedFile[]>>({});

  constructor(private readonly transport: Transport) {
    transport.onNotification(stagedChanged, ({ roomId, files }) => this.set(roomId, files));
  }

  in(roomId: string): StagedFile[] {
    return this.all.value[roomId] ?? [];
  }

  async load(roomId: string): Promise<void> {
    const before = this.all.value[roomId];
    const { files } = await this.transport.request(listStaged, { roomId });
    // A change that was announced meanwhile is at least as new as the answer.
    if (this.all.value[roomId] === before) this.set(roomId, files);
  }

  private set(roomId: string, files: StagedFile[]): void {
    this.all.value = { ...this.all.value, [roomId]: files };
  }
}

export function isUploading({ attachment, problem }: StagedFile): boolean {
  return !attachment && problem === undefined;
}
