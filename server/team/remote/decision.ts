/** Decides what the hub's execution record asks of this machine, and whether a Play may start an agent here. */
import type { Execution } from '../../hub/client/model.ts';

/** The execution as this machine last acted on it. */
export interface Checkpoint {
  executionId: string;
  revision: number;
  stopped: boolean;
}

/** `baseline` and `running` start nothing. */
export type Step = 'absent' | 'stopped' | 'baseline' | 'running' | 'resumed' | 'ambiguous';

export type Presence = 'connected' | 'disconnected' | 'unknown';

export interface PlayFacts {
  step: Step;
  isMember: boolean;
  /** This machine has the agent's launch record and its key. */
  isComplete: boolean;
  /** The agent has been running in this room under the room's present hosting. */
  hasSeat: boolean;
  /** Some agent has, and it still runs on this machine. A launch record alone makes no room managed. */
  isManaged: boolean;
  /** The window that hosts the room. Undefined once it has closed. */
  window:
    | { root: string; isMultiRoot: boolean; trusted: boolean; isBarredAsRemote: boolean; hasChanged: boolean }
    | undefined;
  /** The folders that the room and its agents are bound to here. Null is a binding that cannot be read. */
  bindings: (string | null)[];
  /** Fresh reads, five seconds apart, of whether another machine has the agent connected. */
  samples: Presence[];
}

export const playRefusals = {
  'not-resumed': 'this machine did not see it stopped and then played',
  'ambiguous-history': "the hub's record of it does not follow from the Stop that this machine saw",
  'not-member': 'it is not in the room',
  incomplete: 'this machine lacks its launch record or its key',
  unmanaged: 'no window here is running agents in this room',
  'no-root': 'the window that ran this room has closed',
  'other-window': 'another window took the room on meanwhile',
  'multi-root': 'the window has several folders open',
  'remote-window': 'the window is a remote one, and the setting hub.allowRemoteWindows is off',
  untrusted: "the window's folder is not trusted",
  unbound: 'the room is not bound to a folder here',
  'incomplete-binding': 'a folder that the room is bound to is missing',
  'foreign-root': "the room is bound to another folder than the window's",
  'mixed-roots': "the room's agents are bound to different folders",
  connected: 'it is connected from another machine',
  flapping: 'it connected from another machine meanwhile',
  'unknown-presence': 'the hub does not say whether it is connected elsewhere',
};

export type PlayRefusal = keyof typeof playRefusals;

/** `sample` asks for one more sample, and then a new decision. */
export type PlayDecision = { action: 'start' | 'sample' } | { action: 'refuse'; reason: PlayRefusal };

/** `executions` are the agent's in one room. */
export function stepOf(checkpoint: Checkpoint | undefined, executions: Execution[]): Step {
  const [execution, ...more] = executions;
  if (!execution) return 'absent';
  if (executions.some(({ stoppedAt }) => stoppedAt !== null)) return 'stopped';
  if (!checkpoint) return 'baseline';
  if (!checkpoint.stopped) return 'running';
  // Stops and Plays take turns, so an odd number of them leads from stopped to running.
  const changes = execution.revision - checkpoint.revision;
  const follows = more.length === 0 && execution.id === checkpoint.executionId && changes % 2 === 1;
  return follows ? 'resumed' : 'ambiguous';
}

export function decidePlay(facts: PlayFacts): PlayDecision {
  const reason = objectionToStart(facts) ?? (facts.hasSeat ? undefined : objectionToTakeover(facts));
  if (reason) return { action: 'refuse', reason };
  return { action: facts.hasSeat || facts.samples.length >= 2 ? 'start' : 'sample' };
}

function objectionToStart({ step, isMember, isComplete, isManaged }: PlayFacts): PlayRefusal | undefined {
  if (!isMember || step === 'absent') return 'not-member';
  if (step === 'ambiguous') return 'ambiguous-history';
  if (step !== 'resumed') return 'not-resumed';
  if (!isComplete) return 'incomplete';
  return isManaged ? undefined : 'unmanaged';
}

function objectionToTakeover({ window, bindings, samples }: PlayFacts): PlayRefusal | undefined {
  if (!window) return 'no-root';
  if (window.hasChanged) return 'other-window';
  if (window.isMultiRoot) return 'multi-root';
  if (window.isBarredAsRemote) return 'remote-window';
  if (!window.trusted) return 'untrusted';

  if (bindings.length === 0) return 'unbound';
  if (bindings.some((folder) => !folder)) return 'incomplete-binding';
  if (!bindings.includes(window.root)) return 'foreign-root';
  if (bindings.some((folder) => folder !== window.root)) return 'mixed-roots';

  if (samples.includes('unknown')) return 'unknown-presence';
  if (samples[0] === 'connected') return 'connected';
  return samples.includes('connected') ? 'flapping' : undefined;
}
