/** Where an agent works: the room's folder, or a worktree of its own. */
import type { Workspace } from '../../workspace/workspace.ts';

export interface AgentReference {
  id: string;
  name: string;
}

export interface Workplace {
  /** A real path. In a worktree, the part of it that stands for the room's folder. */
  folder: string;
  /** Those of one room share their objects, so each can read the trees of the others. */
  workspace: Workspace;
  /** Null for the room's folder. */
  worktreeOf: AgentReference | null;
}
