/** Creates and changes tasks, writes their history, and tells the hop counts about it. */
import { randomUUID } from 'node:crypto';
import { invalid } from '../refusal.ts';
import type { TaskState, WorkStatus } from '../wire/fields.ts';
import { countHops } from './hops.ts';
import type { Task } from './records.ts';
import { listParticipants } from './roster.ts';
import type { RoomWork } from './store.ts';
import type { Assignment, TaskRow } from './tables.ts';
import { getTask } from './tasks.ts';

export interface TaskEdit {
  subject?: string;
  detail?: string;
  state?: TaskState;
  comment?: string;
  /** For the task as a whole: the status holds for every assignee, and the assignee replaces them. */
  whole?: { status?: WorkStatus; assigneeId?: string };
  /** For the caller's own assignment, which its first status creates. */
  own?: { status?: WorkStatus; active_form?: string; linked_native_id?: string };
}

type Draft = Pick<TaskRow, 'subject' | 'detail' | 'state' | 'status'> & { assignments: Assignment[] };
type Entry = [event: string, payload: object];

interface NewTask {
  subject: string;
  detail: string;
  assigneeId?: string;
  supersedes?: string;
}

/** A repeat, known by its idempotency key, changes nothing and answers with the first task as it is now. */
export async function createTaskOnce(
  work: RoomWork,
  wanted: NewTask,
  idempotency_key: string | undefined,
): Promise<{ task: Task; isRepeat: boolean }> {
  if (idempotency_key === undefined) return { task: await createTask(work, wanted), isRepeat: false };
  const { database, room, caller } = work;
  const key = { room_id: room.id, creator_id: caller.id, idempotency_key };
  const first = await database
    .selectFrom('task_keys')
    .select('task_id')
    .where((row) => row.and(key))
    .executeTakeFirst();
  if (first) return { task: await getTask(work, first.task_id), isRepeat: true };
  const task = await createTask(work, wanted);
  await database
    .insertInto('task_keys')
    .values({ ...key, task_id: task.id })
    .execute();
  return { task, isRepeat: false };
}

export async function createTask(work: RoomWork, wanted: NewTask): Promise<Task> {
  const { database, room, now } = work;
  const { subject, detail, assigneeId } = wanted;
  const replaced = wanted.supersedes === undefined ? undefined : await getTask(work, wanted.supersedes);
  if (replaced && replaced.state !== 'active')
    throw invalid('supersedes_id', 'names a task that is not active');
  const assignments = assigneeId === undefined ? [] : [await assign(work, assigneeId, 'pending')];
  const { last } = await database
    .selectFrom('tasks')
    .select((row) => row.fn.max<number | null>('number').as('last'))
    .where('room_id', '=', room.id)
    .executeTakeFirstOrThrow();
  const id = randomUUID();
  await database
    .insertInto('tasks')
    .values({
      id,
      room_id: room.id,
      number: (last ?? 0) + 1,
      subject,
      detail,
      state: 'active',
      status: 'pending',
      assignments: JSON.stringify(assignments),
      creator_id: work.caller.id,
      created_at: now,
      updated_at: now,
    })
    .execute();
  await record(work, id, [['created', { subject, assignee_id: assigneeId }]]);
  const task = await getTask(work, id);
  work.changes.push({ type: 'task-created', task });
  if (replaced) {
    const entry: Entry = ['superseded', { superseded_by_id: id }];
    await save(work, replaced.id, { state: 'superseded', superseded_by_id: id }, [entry]);
  }
  await countHops(work, 0, 'progress');
  return task;
}

export async function updateTask(work: RoomWork, reference: string, edit: TaskEdit): Promise<Task> {
  const task = await getTask(work, reference);
  const before: Draft = {
    ...task,
    assignments: task.assignments.map(({ member: _member, ...rest }) => rest),
  };
  const { subject = task.subject, detail = task.detail, state = task.state } = edit;
  if (task.state === 'superseded' && state !== task.state) {
    throw invalid('state', 'cannot change, because another task has replaced this one');
  }
  const working = Object.values({ ...edit.whole, ...edit.own }).some((value) => value !== undefined);
  if (working && state !== 'active') throw invalid('state', `is ${state}; reopen the task to work on it`);
  const assignments = editOwn(work, await editWhole(work, before, edit.whole), edit.own);
  const status = assignments.length > 0 ? rollUp(assignments) : (edit.whole?.status ?? task.status);

  const entries = differences(before, { subject, detail, state, status, assignments });
  await countHops(work, 0, entries.length > 0 ? 'progress' : 'activity');
  if (edit.comment?.trim()) entries.push(['commented', { comment: edit.comment }]);
  const stored = JSON.stringify(assignments);
  if (entries.length === 0 && stored === JSON.stringify(before.assignments)) return task;
  return save(work, task.id, { subject, detail, state, status, assignments: stored }, entries);
}

async function editWhole(work: RoomWork, task: Draft, whole: TaskEdit['whole'] = {}): Promise<Assignment[]> {
  const { assigneeId, status } = whole;
  let { assignments } = task;
  if (assigneeId !== undefined) {
    const kept = assignments.find((each) => each.member_id === assigneeId);
    assignments = [kept ?? (await assign(work, assigneeId, task.status))];
  }
  return assignments.map((each) => revise(work, each, { status }));
}

function editOwn(work: RoomWork, assignments: Assignment[], own: TaskEdit['own'] = {}): Assignment[] {
  const isOwn = (each: Assignment): boolean => each.member_id === work.caller.id;
  if (assignments.some(isOwn))
    return assignments.map((each) => (isOwn(each) ? revise(work, each, own) : each));
  if (own.status) return [...assignments, revise(work, newAssignment(work, work.caller.id, own.status), own)];
  if ((own.active_form ?? own.linked_native_id) === undefined) return assignments;
  throw invalid('status', 'is required, because you are not assigned to this task yet');
}

function revise({ now }: RoomWork, old: Assignment, change: NonNullable<TaskEdit['own']>): Assignment {
  const {
    status = old.status,
    active_form = old.active_form,
    linked_native_id = old.linked_native_id,
  } = change;
  const same =
    status === old.status && active_form === old.active_form && linked_native_id === old.linked_native_id;
  return same ? old : { ...old, status, active_form, linked_native_id, updated_at: now };
}

async function assign(work: RoomWork, memberId: string, status: WorkStatus): Promise<Assignment> {
  const participants = await listParticipants(work);
  if (participants.some(({ id }) => id === memberId)) return newAssignment(work, memberId, status);
  const names = participants.map(({ name }) => name).join(', ');
  throw invalid('assignee_id', `is not in this room, whose participants are ${names}`);
}

function newAssignment({ now }: RoomWork, member_id: string, status: WorkStatus): Assignment {
  return { member_id, status, active_form: null, linked_native_id: null, updated_at: now };
}

/** The status that most needs attention wins; a task is completed only when every assignee says so. */
function rollUp(assignments: Assignment[]): WorkStatus {
  const statuses = new Set(assignments.map(({ status }) => status));
  const urgent = (['failed', 'blocked', 'in_progress', 'in_review'] as const).find((each) =>
    statuses.has(each),
  );
  if (urgent) return urgent;
  if (!statuses.has('completed')) return 'pending';
  return statuses.has('pending') ? 'in_progress' : 'completed';
}

/** The history entries for a real change; none for a no-op. */
function differences(before: Draft, after: Draft): Entry[] {
  const entries: Entry[] = [];
  const fields = (['subject', 'detail'] as const).filter((field) => before[field] !== after[field]);
  if (fields.length > 0)
    entries.push(['edited', Object.fromEntries(fields.map((field) => [field, after[field]]))]);
  if (before.state !== after.state) {
    entries.push([after.state === 'active' ? 'unarchived' : after.state, { from: before.state }]);
  }
  const earlier = new Map(before.assignments.map((each) => [each.member_id, each.status]));
  for (const assignee_id of earlier.keys()) {
    if (!after.assignments.some((each) => each.member_id === assignee_id))
      entries.push(['dropped', { assignee_id }]);
  }
  for (const { member_id, status } of after.assignments) {
    const from = earlier.get(member_id) ?? null;
    if (from !== status) entries.push(['status_changed', { assignee_id: member_id, from, to: status }]);
  }
  if (after.assignments.length === 0 && before.status !== after.status) {
    entries.push(['status_changed', { assignee_id: null, from: before.status, to: after.status }]);
  }
  return entries;
}

async function save(work: RoomWork, id: string, change: Partial<TaskRow>, entries: Entry[]): Promise<Task> {
  await work.database
    .updateTable('tasks')
    .set({ ...change, updated_at: work.now })
    .where('id', '=', id)
    .execute();
  await record(work, id, entries);
  const task = await getTask(work, id);
  work.changes.push({ type: 'task-updated', task });
  return task;
}

async function record({ database, caller, now }: RoomWork, taskId: string, entries: Entry[]): Promise<void> {
  if (entries.length === 0) return;
  const { last } = await database
    .selectFrom('task_events')
    .select((row) => row.fn.max<number | null>('position').as('last'))
    .where('task_id', '=', taskId)
    .executeTakeFirstOrThrow();
  const rows = entries.map(([event, payload], offset) => ({
    task_id: taskId,
    position: (last ?? 0) + offset + 1,
    event,
    actor_id: caller.id,
    payload: JSON.stringify(payload),
    created_at: now,
  }));
  await database.insertInto('task_events').values(rows).execute();
}
