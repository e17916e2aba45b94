/** What Band knows of one turn that wrote, or of one landing. */
import type { ChangedFile, ChangesEntry, ChangeSummary } from '../../protocol/index.ts';
import type { AgentReference } from '../work/workplace.ts';

export interface Trees {
  before: string;
  after: string;
}

interface Turn {
  turnId: string;
  roomId: string;
  agent: AgentReference;
  place: ChangesEntry['place'];
  /** Where the agent worked. */
  folder: string;
  /** Its end, or its start while it is open. */
  at: number;
  taskNumbers: number[];
  /** The landing that brought a worktree's turn into the room's folder. */
  landingId: string | null;
  undone: boolean;
}

/** Stored before the prompt, so that a kill cannot hide what the turn wrote. */
export type OpenCheckpoint = Turn & { state: 'open'; before: string | null };
export type KeptCheckpoint = Turn & { state: 'kept'; trees: Trees; changes: ChangeSummary };
/** An `untracked` turn may have written, where git could not tell. */
export type Checkpoint = OpenCheckpoint | KeptCheckpoint | (Turn & { state: 'untracked' | 'pruned' });

export function entryOf(checkpoint: KeptCheckpoint): ChangesEntry {
  const { turnId, at, agent, place, changes, taskNumbers, undone } = checkpoint;
  return { type: 'changes', id: `${turnId}-changes`, at, agent, turnId, place, changes, taskNumbers, undone };
}

/** Below `refs/band`. With no id, all that the room keeps. */
export function refName(roomId: string, ...idAndSide: string[]): string {
  return ['checkpoints', roomId, ...idAndSide].join('/');
}

export function pathsOf({ path, from }: ChangedFile): string[] {
  return from === undefined ? [path] : [path, from];
}
