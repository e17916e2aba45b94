/** Messages by which a person changes a room's task board. They need the feature `tasks`. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Task } from './room.ts';

const fields = {
  roomId: z.string().min(1),
  subject: z.string().trim().min(1),
  detail: z.string().optional(),
  /** A participant's name or id. */
  assignee: z.string().min(1).optional(),
};

/** Client to server. It wakes nobody. */
export const createTask = defineRequest('task/create', z.object(fields), Task);

/** Client to server. */
export const updateTask = defineRequest(
  'task/update',
  z.object({
    ...fields,
    number: z.number().int().min(1),
    subject: fields.subject.optional(),
    status: Task.shape.status.optional(),
  }),
  Task,
);
