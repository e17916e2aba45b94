/** A room's tasks, grouped by status. */
import type { VNode } from 'preact';
import type { Task } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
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

export function TaskBoard({ tasks }: { tasks: Task[] }): VNode {
  if (tasks.length === 0) return <p class="pane-note description">The team has made no tasks yet.</p>;
  // A newer server may know more statuses.
  const statuses = [...new Set([...order, ...tasks.map(({ status }) => status)])];
  return (
    <>
      {statuses.map((status) => {
        const group = tasks.filter((task) => task.status === status);
        return group.length > 0 && <Group key={status} status={status} tasks={group} />;
      })}
    </>
  );
}

function Group({ status, tasks }: { status: Task['status']; tasks: Task[] }): VNode {
  return (
    <>
      <h3 class="row task-status">
        <StateIcon state={status} />
        {stateTitle(status)}
        <span class="count">{tasks.length}</span>
      </h3>
      <ul aria-label={stateTitle(status)}>
        {tasks.map(({ number, subject, detail, assignees }) => (
          <li key={number}>
            <details class="task">
              <summary>
                <Icon name="chevron-right" />
                <span class="plain">
                  {subject}{' '}
                  <span class="description">
                    #{number} · {assignees.join(', ') || 'Unassigned'}
                  </span>
                </span>
              </summary>
              <p class="plain description">{detail || 'No details.'}</p>
            </details>
          </li>
        ))}
      </ul>
    </>
  );
}
