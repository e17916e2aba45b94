/** The team, its tasks and its cost: panes that fold, over the timeline in a sidebar and beside it in a wide window. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import * as z from 'zod';
import { describeCost, hasCost, type Room, type Task } from '../../../server/protocol/index.ts';
import { Icon, Problem } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { CostBreakdown } from './cost.tsx';
import { AddAgentMenu, agentsOf, Roster } from './roster.tsx';
import { describeTasks, TaskBoard } from './task-board.tsx';

const Unfolded = z.record(z.string(), z.boolean());

interface Folding {
  open: boolean;
  onToggle: () => void;
}

interface PanesProps {
  store: Store;
  room: Room;
  tasks: Task[];
  isWide: boolean;
}

export function Panes({ store, room, tasks, isWide }: PanesProps): VNode | null {
  const adding = useAction();
  const stored = useMemo(() => store.stored('machine', 'room.panes', Unfolded), [store]);
  const unfolded = useSignal<z.infer<typeof Unfolded> | null>(null);

  useLayoutEffect(() => {
    // Where the choice cannot be read or kept, the panes still fold.
    void stored
      .read()
      .catch(() => null)
      .then((value) => (unfolded.value = value ?? {}));
  }, [stored]);

  function folding(pane: string, byDefault: boolean): Folding {
    const key = `${isWide ? 'wide' : 'narrow'}.${pane}`;
    const open = unfolded.value?.[key] ?? byDefault;
    const onToggle = (): void => {
      unfolded.value = { ...unfolded.value, [key]: !open };
      stored.write(unfolded.value).catch(() => undefined);
    };
    return { open, onToggle };
  }

  if (!unfolded.value) return null;
  const team = folding('team', true);
  return (
    <div class="room-panes">
      <Pane
        title="Team"
        summary={team.open ? '' : describeTeam(room)}
        action={<AddAgentMenu {...{ store, room, adding }} />}
        {...team}
      >
        <Roster store={store} room={room} />
      </Pane>
      <Problem text={adding.problem} />
      {(isWide || tasks.length > 0) && (
        <Pane title="Tasks" summary={describeTasks(tasks)} {...folding('tasks', isWide)}>
          <TaskBoard tasks={tasks} />
        </Pane>
      )}
      {hasCost(room.cost) && (
        <Pane
          title="Cost"
          summary={describeCost(room.cost)}
          action={room.cost.priceProblem ? <Icon name="warning" label={room.cost.priceProblem} /> : undefined}
          {...folding('cost', isWide)}
        >
          <CostBreakdown key={room.id} store={store} room={room} />
        </Pane>
      )}
    </div>
  );
}

function Pane(
  props: Folding & { title: string; summary: string; action?: VNode; children: ComponentChildren },
): VNode {
  const { title, summary, open, onToggle, action, children } = props;
  return (
    <div class="room-pane">
      <div class="room-pane-header">
        <h2 class="grow">
          <button type="button" aria-expanded={open} onClick={onToggle}>
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
            <span class="room-pane-title">{title}</span> <span class="description clip">{summary}</span>
          </button>
        </h2>
        {action}
      </div>
      {open && <div class="room-pane-body">{children}</div>}
    </div>
  );
}

function describeTeam(room: Room): string {
  const agents = agentsOf(room);
  const working = agents.filter(({ session }) => session?.state === 'working').length;
  const size = agents.length === 1 ? '1 agent' : `${agents.length} agents`;
  return working > 0 ? `${size}, ${working} working` : size;
}
