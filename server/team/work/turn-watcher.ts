/** How a part of Band follows a turn from before its prompt to its end. */
import type { AgentEvent } from '../../harness/coding-agent.ts';
import type { Agent } from '../../protocol/index.ts';
import type { Workplace } from './workplace.ts';

export interface WatchedTurn {
  id: string;
  /** As its tool was started: with that permission, and the model that it was given, if any. */
  agent: Agent;
  place: Workplace;
  /** Ends the turn and pauses the session. Its messages wait for Continue. `reason` is one or more sentences. */
  pause: (reason: string) => void;
  /** Whether a command of its session has left something running. */
  hasBackgroundWork?: () => Promise<boolean>;
  /** Its tool writes nothing before the watchers' `beforeWrite` is done. */
  holdsWrites?: boolean;
}

export interface TurnWatcher {
  /** The next event waits for this. */
  observe(event: AgentEvent): void | Promise<void>;
  beforeWrite?(): Promise<void>;
  /** However the turn ended, and before its closing text is posted. */
  end(): void | Promise<void>;
}

export interface EndedTurn {
  agentId: string;
  completed: boolean;
  /** The last thing that it said reads like a question to a person. */
  askedPerson: boolean;
  /** The last thing that it said was sent with `question: true`, to anyone. */
  awaitsAnswer: boolean;
}
