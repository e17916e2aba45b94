/**
 * A room's tasks through the agent routes. There an agent can only assign itself, and states only its own status.
 * So an assignee is written under the detail, and the status that was stated last counts for the whole task.
 */
import { dataOf, hasStatus } from '../answers.ts';
import type { Manner } from '../http.ts';
import type { Line } from '../line.ts';
import type { HubTask, NewTask, TaskChange } from '../model.ts';
import type { Members } from './members.ts';
import { Task } from './shapes.ts';

const ASSIGNEE = /(?:^|\n\n)Assigned to @\[\[([\w-]+)\]\]$/;

export class Tasks {
  constructor(
    private readonly line: Line,
    private readonly members: Members,
  ) {}

  async list(roomId: string, manner?: Manner<unknown>): Promise<HubTask[]> {
    const tasks = await this.read(roomId, manner).catch((error: unknown) => {
      // Tasks came late to the published API.
      if (hasStatus(error, 404)) return [];
      throw error;
    });
    return tasks.map((task) => this.toTask(task)).sort((a, b) => a.number - b.number);
  }

  async create(roomId: string, { subject, detail = '', assigneeId }: NewTask): Promise<HubTask> {
    const earlier = new Set((await this.read(roomId)).map(({ id }) => id));
    const path = `${this.line.chat(roomId)}/tasks`;
    const body = { subject, detail: withAssignee(detail, assigneeId) };
    let made: Task | undefined;
    const recover = async (): Promise<Task | undefined> =>
      (made = (await this.read(roomId)).find(
        (task) => !earlier.has(task.id) && task.subject === subject.trim(),
      ));
    const answer = await this.line.http.send({ method: 'POST', path, body, recover });
    return this.toTask(made ?? dataOf(Task, answer));
  }

  async update(
    roomId: string,
    number: number,
    change: TaskChange,
  ): Promise<{ task: HubTask; isChanged: boolean }> {
    const path = `${this.line.chat(roomId)}/tasks/${number}`;
    let stored = await this.line.http.data(Task, { method: 'GET', path });
    const before = this.toTask(stored);
    const post = async (body: Record<string, string | undefined>): Promise<void> => {
      if (Object.values(body).every((value) => value === undefined)) return;
      const repeatable = body.comment === undefined;
      stored = await this.line.http.data(Task, { method: 'POST', path, body, repeatable });
    };

    const { subject, status, comment, assigneeId = ASSIGNEE.exec(stored.detail ?? '')?.[1] } = change;
    const detail = withAssignee(change.detail ?? before.detail, assigneeId);
    if (status && status !== 'cancelled' && before.status === 'cancelled') await post({ state: 'active' });
    await post({ subject, comment, detail: detail === (stored.detail ?? '') ? undefined : detail });
    if (status === 'cancelled') await post({ state: 'cancelled' });
    else if (status && statusOf(stored) !== status) {
      await post({ status });
      // Stating its own status again is no change, and so is not the latest word unless another comes between.
      if (statusOf(stored) !== status)
        for (const each of [statusOf(stored), status]) await post({ status: each });
    }
    const task = this.toTask(stored);
    return {
      task,
      isChanged: JSON.stringify({ ...before, updatedAt: task.updatedAt }) !== JSON.stringify(task),
    };
  }

  private read(roomId: string, manner?: Manner<unknown>): Promise<Task[]> {
    return this.line.http.list(Task, `${this.line.chat(roomId)}/tasks?state=all`, manner);
  }

  private toTask(task: Task): HubTask {
    const detail = task.detail ?? '';
    const assigneeId = ASSIGNEE.exec(detail)?.[1];
    return {
      id: task.id,
      number: task.number,
      subject: task.subject,
      detail: detail.replace(ASSIGNEE, ''),
      status: statusOf(task),
      assignees: assigneeId
        ? [{ id: assigneeId, name: this.members.find(assigneeId)?.name ?? assigneeId }]
        : task.assignments.map(({ assignee }) => assignee),
      updatedAt: task.updated_at,
    };
  }
}

function statusOf({ state, assignments }: Task): HubTask['status'] {
  if (state !== 'active') return 'cancelled';
  return assignments.toSorted((a, b) => a.updated_at - b.updated_at).at(-1)?.status ?? 'pending';
}

function withAssignee(detail: string, assigneeId: string | undefined): string {
  return [detail, assigneeId && `Assigned to @[[${assigneeId}]]`].filter(Boolean).join('\n\n');
}
