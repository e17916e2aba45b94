/** The published routes for room tasks and the board. An agent's status is about its own share of the work. */
import { presentBoard, presentTask, presentTaskEvent } from '../present.ts';
import { getBoard, setBoard } from '../store/board.ts';
import { createTask, updateTask } from '../store/task-changes.ts';
import { getTask, listTaskEvents, listTasks } from '../store/tasks.ts';
import { one, paged, PagingQuery } from '../wire/envelopes.ts';
import { LARGEST_PAGE } from '../wire/fields.ts';
import * as requests from '../wire/requests.ts';
import { WireBoard, WireTask, WireTaskEvent, WireTaskWithHistory } from '../wire/shapes.ts';
import { parameter, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { serve } from './operation.ts';
import { pageOfList, readPaging } from './paging.ts';

export function agentTaskRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /chats/:room/tasks', {
    name: 'listTasks',
    summary: 'List tasks by number, 50 a page by default',
    query: requests.TasksQuery,
    answer: paged(WireTask),
    async handle(call, { query }) {
      const tasks = (await readRoom(call, listTasks)).filter(({ state }) =>
        [state, 'all'].includes(query.state),
      );
      const page = pageOfList(readPaging(query, { size: 50 }), tasks, (task) => [task.number, task.id]);
      return { ...page, data: page.data.map(presentTask) };
    },
  });

  serve(app, 'POST /chats/:room/tasks', {
    name: 'createTask',
    summary: 'Create a task, with nobody assigned',
    body: requests.CreateTask,
    answer: one(WireTask),
    creates: 'always',
    async handle(call, { body: { subject, detail, supersedes_id } }) {
      const wanted = { subject, detail: detail ?? '', supersedes: supersedes_id?.toString() };
      return { data: presentTask(await writeRoom(call, (work) => createTask(work, wanted))) };
    },
  });

  serve(app, 'GET /chats/:room/tasks/:task', {
    name: 'getTask',
    summary: 'Read a task, and on request its last 100 changes',
    query: requests.TaskQuery,
    answer: one(WireTaskWithHistory),
    handle: (call, { query }) =>
      readRoom(call, async (view) => {
        const task = await getTask(view, parameter(call, 'task'));
        const events = query.include === 'history' ? await listTaskEvents(view, task) : undefined;
        return {
          data: { ...presentTask(task), history: events?.slice(-LARGEST_PAGE).map(presentTaskEvent) },
        };
      }),
  });

  serve(app, 'POST /chats/:room/tasks/:task', {
    name: 'updateTask',
    summary: 'Change a task; your first status assigns you to it',
    body: requests.UpdateTask,
    answer: one(WireTask),
    async handle(call, { body: { status, active_form, linked_native_id, ...rest } }) {
      const edit = { ...rest, own: { status, active_form, linked_native_id } };
      const task = await writeRoom(call, (work) => updateTask(work, parameter(call, 'task'), edit));
      return { data: presentTask(task) };
    },
  });

  serve(app, 'GET /chats/:room/tasks/:task/history', {
    name: 'listTaskHistory',
    summary: "List a task's changes, oldest first",
    query: PagingQuery,
    answer: paged(WireTaskEvent),
    async handle(call, { query }) {
      const events = await readRoom(call, async (view) =>
        listTaskEvents(view, await getTask(view, parameter(call, 'task'))),
      );
      const page = pageOfList(readPaging(query), events, (event) => [event.position, '']);
      return { ...page, data: page.data.map(presentTaskEvent) };
    },
  });

  return app;
}

/** As published for agents. People have the same routes under our prefix. */
export function boardRoutes(): Routes {
  const app = routes();

  serve(app, 'GET /chats/:room/board', {
    name: 'getBoard',
    summary: "Read the room's goal, which is null until it is set",
    answer: one(WireBoard),
    handle: (call) =>
      readRoom(call, async (view) => ({ data: presentBoard(view.room.id, await getBoard(view)) })),
  });

  serve(app, 'PUT /chats/:room/board', {
    name: 'setBoard',
    summary: "Set the room's goal; a field that is left out stays",
    body: requests.SetBoard,
    answer: one(WireBoard),
    handle: (call, { body }) =>
      writeRoom(call, async (work) => ({ data: presentBoard(work.room.id, await setBoard(work, body)) })),
  });

  return app;
}
