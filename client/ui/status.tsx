/** One word, icon and colour for each state of a room, a session or a task. */
import type { VNode } from 'preact';
import type { RoomState, SessionState, Task } from '../../server/protocol/index.ts';
import { Icon } from './controls.tsx';

type State = RoomState | 'unverified' | SessionState | Task['status'];
export type Tone = 'muted' | 'info' | 'warning' | 'error' | 'success';
type Look = [title: string, icon: string, tone: Tone];

const looks: Record<State, Look> = {
  quiet: ['Quiet', 'comment-discussion', 'muted'],
  working: ['Working', 'loading', 'info'],
  'needs-approval': ['Needs you', 'bell-dot', 'warning'],
  paused: ['Paused', 'debug-pause', 'warning'],
  failed: ['Failed', 'error', 'error'],
  interrupted: ['Interrupted', 'debug-disconnect', 'warning'],
  waiting: ['Waiting', 'clock', 'warning'],
  unverified: ['Unverified', 'warning', 'warning'],
  stopped: ['Stopped', 'circle-large', 'muted'],
  starting: ['Starting', 'loading', 'info'],
  idle: ['Ready', 'pass', 'success'],
  pending: ['To do', 'circle-large', 'muted'],
  in_progress: ['In progress', 'play-circle', 'info'],
  blocked: ['Blocked', 'circle-slash', 'warning'],
  in_review: ['In review', 'eye', 'info'],
  completed: ['Done', 'pass', 'success'],
  cancelled: ['Cancelled', 'circle-slash', 'muted'],
};

export function stateTitle(state: State): string {
  return lookOf(state)[0];
}

export function StateIcon({ state }: { state: State }): VNode {
  const [, icon, tone] = lookOf(state);
  return <ToneIcon icon={icon} tone={tone} />;
}

/** Only beside words that say the same. */
export function ToneIcon({ icon, tone }: { icon: string; tone: Tone }): VNode {
  return (
    <span class={`state-icon ${tone}`}>
      <Icon name={icon} />
    </span>
  );
}

/** A newer server may know more states. */
function lookOf(state: State): Look {
  return looks[state] ?? [state, 'circle-large', 'muted'];
}
