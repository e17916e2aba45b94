/** A room's tasks, grouped by status. */
import type { VNode } from 'preact';
import type { Task } from '../../../server/protocol/index.ts';
import { Button, Icon } from '../controls.tsx';
import { StateIcon, stateTitle } from '../status.tsx';

const order: Task['status'][] = [
  'blocked',
  'failed',
  'in_review',
  'in_progress',
  'pending',
  'completed',
  'cancelled',
];

export function describeTasks(tasks: Task[]): string {
  const open = tasks.filter(({ status }) => status !== 'completed' && status !== 'cancelled').length;
  if (open > 0) return open === 1 ? '1 open task' : `${open} open tasks`;
  return tasks.length > 0 ? 'None open' : '';
}

interface BoardProps {
  tasks: Task[];
  onEdit: (task: Task) => void;
  onShowChanges: ((task: Task) => void) | undefined;
}

export function TaskBoard({ tasks, ...actions }: BoardProps): VNode {
  if (tasks.length === 0) return <p class="pane-note description">The team has made no tasks yet.</p>;
  // A newer server may know more statuses.
  const statuses = [...new Set([...order, ...tasks.map(({ status }) => status)])];
  return (
    <>
      {statuses.map((status) => {
        const group = tasks.filter((task) => task.status === status);
        return group.length > 0 && <Group key={status} status={status} tasks={group} {...actions} />;
      })}
    </>
  );
}

function Group({ status, tasks, onEdit, onShowChanges }: BoardProps & { status: Task['status'] }): VNode {
  return (
    <>
      <h3 class="row task-status">
        <StateIcon state={status} />
        {stateTitle(status)}
        <span class="count">{tasks.length}</span>
      </h3>
      <ul aria-label={stateTitle(status)}>
        {tasks.map((task) => (
          <li key={task.number}>
            <details class="task">
              <summary>
                <Icon name="chevron-right" />
                <span class="plain">
                  {task.subject}{' '}
                  <span class="description">
                    #{task.number} · {task.assignees.join(', ') || 'Unassigned'}
                  </span>
                </span>
              </summary>
              <p class="plain description">{task.detail || 'No details.'}</p>
              <div class="actions">
                <Button label={`Change task ${task.number}`} onClick={() => onEdit(task)}>
                  Change
                </Button>
                {onShowChanges && (
                  <Button label={`View changes of task ${task.number}`} onClick={() => onShowChanges(task)}>
                    View changes
                  </Button>
                )}
              </div>
            </details>
          </li>
        ))}
      </ul>
    </>
  );
}
