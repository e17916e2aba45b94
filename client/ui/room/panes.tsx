/** The team, its tasks, its cost and its budget: panes that fold, over the timeline in a sidebar and beside it in a wide window. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo } from 'preact/hooks';
import * as z from 'zod';
import { describeCost, hasCost, type Room, type Task } from '../../../server/protocol/index.ts';
import { Icon, IconButton, Problem } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';
import { BudgetMeters, summarizeBudgets } from '../work/budget-use.tsx';
import { useWorkDialogs } from '../work/dialogs.ts';
import { CostBreakdown } from './cost.tsx';
import { InviteButton, People, peopleOf } from './people.tsx';
import { AddAgentMenu, agentsOf, Roster } from './roster.tsx';
import { sessionStateOf, worksHere } from './standing.ts';
import { describeTasks, TaskBoard } from './task-board.tsx';

const Unfolded = z.record(z.string(), z.boolean());

interface Folding {
  open: boolean;
  onToggle: () => void;
  /** A row of tabs has space only for the open pane's action. */
  showsAction: boolean;
}

interface PanesProps {
  store: Store;
  room: Room;
  tasks: Task[];
  isWide: boolean;
  /** With no task, for a new one. */
  onEditTask: (task?: Task) => void;
}

export function Panes({ store, room, tasks, isWide, onEditTask }: PanesProps): VNode | null {
  const adding = useAction();
  const stored = useMemo(() => store.stored('machine', 'room.panes', Unfolded), [store]);
  const unfolded = useSignal<z.infer<typeof Unfolded> | null>(null);
  // Headers that a finger can hit would fill a phone's screen, so there they share a row.
  const isTabbed = !isWide && matchMedia('(pointer: coarse)').matches;
  const chosenTab = useSignal<string | null>('team');
  const dialogs = useWorkDialogs();
  const { hub } = store;

  useLayoutEffect(() => {
    // Where the choice cannot be read or kept, the panes still fold.
    void stored
      .read()
      .catch(() => null)
      .then((value) => (unfolded.value = value ?? {}));
  }, [stored]);

  function folding(pane: string, byDefault: boolean): Folding {
    if (isTabbed) {
      const open = chosenTab.value === pane;
      return { open, showsAction: open, onToggle: () => (chosenTab.value = open ? null : pane) };
    }
    const key = `${isWide ? 'wide' : 'narrow'}.${pane}`;
    const open = unfolded.value?.[key] ?? byDefault;
    const onToggle = (): void => {
      unfolded.value = { ...unfolded.value, [key]: !open };
      stored.write(unfolded.value).catch(() => undefined);
    };
    return { open, showsAction: true, onToggle };
  }

  if (!unfolded.value) return null;
  const team = folding('team', true);
  const budget = folding('budget', isWide);
  const budgetSummary = summarizeBudgets(room.budgets);
  const showTaskChanges = ({ number }: Task): void => dialogs.showChanges({ of: 'task', number });
  return (
    <div class={isTabbed ? 'room-panes tabbed' : 'room-panes'}>
      <Pane
        title="Team"
        summary={team.open ? '' : describeTeam(room)}
        action={<AddAgentMenu {...{ store, room, adding }} />}
        {...team}
      >
        <Roster store={store} room={room} />
      </Pane>
      <Problem text={adding.problem} />
      {hub.offers('people') && (
        <Pane
          title="People"
          summary={String(peopleOf(room).length)}
          action={<InviteButton store={store} room={room} />}
          {...folding('people', isWide)}
        >
          <People store={store} room={room} />
        </Pane>
      )}
      {hub.offers('tasks') && (isWide || tasks.length > 0 || hub.isShared.value) && (
        <Pane
          title="Tasks"
          summary={describeTasks(tasks)}
          action={<IconButton icon="add" label="Add a task" onClick={() => onEditTask()} />}
          {...folding('tasks', isWide)}
        >
          <TaskBoard
            tasks={tasks}
            onEdit={onEditTask}
            onShowChanges={worksHere(store, room) ? showTaskChanges : undefined}
          />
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
      {budgetSummary && (
        <Pane
          title="Budget"
          summary={budget.open ? '' : budgetSummary}
          action={
            <IconButton
              icon="edit"
              label="Change the budget"
              onClick={() => dialogs.show({ type: 'budget' })}
            />
          }
          {...budget}
        >
          <BudgetMeters budgets={room.budgets} />
        </Pane>
      )}
    </div>
  );
}

function Pane(
  props: Folding & { title: string; summary: string; action?: VNode; children: ComponentChildren },
): VNode {
  const { title, summary, open, onToggle, showsAction, action, children } = props;
  return (
    <div class="room-pane">
      <div class="room-pane-header">
        <h2 class="grow">
          <button type="button" aria-expanded={open} onClick={onToggle}>
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
            <span class="room-pane-title">{title}</span> <span class="description clip">{summary}</span>
          </button>
        </h2>
        {showsAction && action}
      </div>
      {open && <div class="room-pane-body">{children}</div>}
    </div>
  );
}

function describeTeam(room: Room): string {
  const agents = agentsOf(room);
  const working = agents.filter((agent) => sessionStateOf(agent) === 'working').length;
  const size = agents.length === 1 ? '1 agent' : `${agents.length} agents`;
  return working > 0 ? `${size}, ${working} working` : size;
}
