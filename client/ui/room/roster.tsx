/** The top of a room: what each agent is doing, and the tasks that are still open. */
import type { VNode } from 'preact';
import { harnessTitles, type Room, type Task } from '../../../server/protocol/index.ts';
import { Icon } from '../controls.tsx';
import { StateIcon, stateTitle } from '../status.tsx';

export function Roster({ room }: { room: Room }): VNode {
  return (
    <ul aria-label="Agents">
      {room.participants
        .filter(({ kind }) => kind === 'agent')
        .map(({ id, name, session }) => (
          <li key={id} class="row" title={session?.detail}>
            {session ? <StateIcon state={session.state} /> : <Icon name="remote" />}
            <span class="clip">{name}</span>
            <span class="description clip grow">{session && harnessTitles[session.harness]}</span>
            <span class="description">{session ? stateTitle(session.state) : 'Runs elsewhere'}</span>
          </li>
        ))}
    </ul>
  );
}

export function OpenTasks({ tasks }: { tasks: Task[] }): VNode | null {
  const open = tasks.filter(({ status }) => status !== 'completed' && status !== 'cancelled');
  if (open.length === 0) return null;
  return (
    <details class="tasks">
      <summary class="row">
        <Icon name="chevron-right" />
        {open.length === 1 ? '1 open task' : `${open.length} open tasks`}
      </summary>
      <ul>
        {open.map(({ number, subject, detail, status, assignees }) => (
          <li key={number} class="task" title={detail}>
            <StateIcon state={status} />
            <span class="plain">
              {subject}{' '}
              <span class="description">{[`#${number}`, stateTitle(status), ...assignees].join(' · ')}</span>
            </span>
          </li>
        ))}
      </ul>
    </details>
  );
}
