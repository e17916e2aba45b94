/** Room tools for the task board. */
import * as z from 'zod';
import type { RoomTool } from '../../harness/coding-agent.ts';
import type { TaskChange } from '../../hub/client/model.ts';
import { oneLine, Task } from '../../protocol/index.ts';
import { requireByName } from '../conversation/addressing.ts';
import { describeTask } from '../conversation/prompt.ts';
import type { Seat } from '../services.ts';
import { defineTool, wholeNumber } from './define.ts';

const DETAIL_CHARACTERS = 2000;

export function taskTools(seat: Seat): RoomTool[] {
  const { hub, roomId } = seat;
  const idOf = async (name: string | undefined): Promise<string | undefined> =>
    name ? requireByName((await hub.getRoom(roomId)).participants, name).id : undefined;
  const optionalText = z.string().optional();
  return [
    defineTool(
      'create_task',
      "Add a task to the room's board. It wakes nobody: also send the assignee a message.",
      { subject: z.string(), detail: optionalText, assignee: optionalText },
      async ({ assignee, ...task }) =>
        `Created ${describeTask(await hub.createTask(roomId, { ...task, assigneeId: await idOf(assignee) }))}`,
    ),
    defineTool(
      'update_task',
      'Change a task. It stays open until it is completed or cancelled.',
      {
        number: wholeNumber,
        status: Task.shape.status.optional(),
        assignee: optionalText,
        subject: optionalText,
        detail: optionalText,
        comment: optionalText,
      },
      async ({ number, assignee, ...change }) =>
        updateTask(seat, number, { ...change, assigneeId: await idOf(assignee) }),
    ),
    defineTool('list_tasks', "List the room's tasks.", {}, async () => {
      const lines = (await hub.listTasks(roomId)).map((task) => {
        const showDetail = task.detail !== '' && task.status !== 'completed' && task.status !== 'cancelled';
        return (
          describeTask(task) +
          (showDetail ? `\n  ${JSON.stringify(oneLine(task.detail, DETAIL_CHARACTERS))}` : '')
        );
      });
      return lines.join('\n') || 'There are no tasks.';
    }),
  ];
}

async function updateTask(seat: Seat, number: number, change: TaskChange): Promise<string> {
  const { hub, roomId, agentId, work } = seat;
  const gate = work.verification.tasks;
  const update = async (fields: TaskChange): Promise<string> =>
    describeTask(await hub.updateTask(roomId, number, fields));
  const { status, ...details } = change;
  if (status !== 'completed') {
    if (status !== undefined) await gate.reopen(number);
    return update(change);
  }
  const tasks = await hub.listTasks(roomId);
  const task = tasks.find((one) => one.number === number && one.status !== 'completed');
  const places = task ? await gate.placesOf(task, tasks, agentId) : [];
  if (places.length === 0) return update(change);

  // A refusal is no reason to lose the comment that came with it.
  if (Object.values(details).some((value) => value !== undefined)) await update(details);
  return gate.complete({ id: agentId, name: seat.agent().name }, number, places, () => update({ status }));
}
