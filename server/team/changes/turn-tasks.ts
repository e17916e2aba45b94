/** Which tasks of the board a turn worked on. */
import type { HubTask } from '../../hub/client/model.ts';

/** Those that the agent had in progress or whose status moved in the turn, or else all its open ones. */
export function tasksWorkedOn(agentId: string, atStart: HubTask[], atEnd: HubTask[]): number[] {
  const isOwn = (task: HubTask | undefined): boolean =>
    task?.assignees.some(({ id }) => id === agentId) ?? false;
  const isOpen = ({ status }: HubTask): boolean => status !== 'completed' && status !== 'cancelled';
  const candidates = atEnd.flatMap((task) => {
    const earlier = atStart.find(({ number }) => number === task.number);
    if (!(isOwn(task) || isOwn(earlier)) || (earlier && !isOpen(earlier) && !isOpen(task))) return [];
    const hasMoved = task.status !== (earlier?.status ?? 'pending');
    return { number: task.number, isActive: hasMoved || task.status === 'in_progress' };
  });
  const active = candidates.filter(({ isActive }) => isActive);
  return (active.length > 0 ? active : candidates).map(({ number }) => number);
}
