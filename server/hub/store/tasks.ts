/** Reads a room's tasks and their history. */
import { notFound } from '../refusal.ts';
import { loadMembers } from './members.ts';
import type { Task, TaskEvent } from './records.ts';
import type { RoomView } from './store.ts';
import { memberSummary, type Assignment, type TaskRow } from './tables.ts';

export async function listTasks(view: RoomView): Promise<Task[]> {
  const query = view.database.selectFrom('tasks').selectAll().where('room_id', '=', view.room.id);
  return withMembers(view, await query.orderBy('number').execute());
}

/** `reference` is the task's id or its number. */
export async function getTask(view: RoomView, reference: string): Promise<Task> {
  const query = view.database.selectFrom('tasks').selectAll().where('room_id', '=', view.room.id);
  const narrowed = /^\d{1,9}$/.test(reference)
    ? query.where('number', '=', Number(reference))
    : query.where('id', '=', reference);
  const [task] = await withMembers(view, await narrowed.execute());
  if (!task) throw notFound(`This room has no task ${reference}. List its tasks to see their numbers.`);
  return task;
}

/** Oldest first. */
export async function listTaskEvents({ database }: RoomView, task: Task): Promise<TaskEvent[]> {
  const rows = await database
    .selectFrom('task_events')
    .innerJoin('members', 'members.id', 'task_events.actor_id')
    .select([...memberSummary, 'position', 'event', 'payload', 'task_events.created_at as at'])
    .where('task_id', '=', task.id)
    .orderBy('position')
    .execute();
  return rows.map(({ position, event, payload, at, ...actor }) => ({
    position,
    event,
    actor,
    at,
    payload: JSON.parse(payload) as unknown,
  }));
}

async function withMembers({ database }: RoomView, rows: TaskRow[]): Promise<Task[]> {
  const tasks = rows.map((row) => ({ ...row, assignments: JSON.parse(row.assignments) as Assignment[] }));
  const ids = tasks.flatMap((task) => [task.creator_id, ...task.assignments.map((each) => each.member_id)]);
  const member = await loadMembers(database, ids);
  return tasks.map((task) => ({
    ...task,
    creator: member(task.creator_id),
    assignments: task.assignments.map((each) => ({ ...each, member: member(each.member_id) })),
  }));
}
