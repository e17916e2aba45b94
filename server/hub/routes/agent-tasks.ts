/** The published routes for room tasks, where an agent's status is about its own share of the work. */
import { presentTask, presentTaskEvent } from '../present.ts';
import { createTask, updateTask } from '../store/task-changes.ts';
import { getTask, listTaskEvents, listTasks } from '../store/tasks.ts';
import { LARGEST_PAGE } from '../wire/fields.ts';
import * as requests from '../wire/requests.ts';
import { body, query, readRoom, routes, writeRoom, type Routes } from './call.ts';
import { pageOfList, readPaging } from './paging.ts';

export function agentTaskRoutes(): Routes {
  const app = routes();

  app.get('/chats/:room/tasks', async (call) => {
    const { state } = query(call, requests.TasksQuery);
    const tasks = (await readRoom(call, listTasks)).filter((task) => state === 'all' || task.state === state);
    const page = pageOfList(readPaging(call, { size: 50 }), tasks, (task) => [task.number, task.id]);
    return call.json({ ...page, data: page.data.map(presentTask) });
  });

  app.post('/chats/:room/tasks', async (call) => {
    const { subject, detail, supersedes_id } = await body(call, requests.CreateTask);
    const wanted = { subject, detail: detail ?? '', supersedes: supersedes_id?.toString() };
    return call.json({ data: presentTask(await writeRoom(call, (work) => createTask(work, wanted))) }, 201);
  });

  app.get('/chats/:room/tasks/:task', (call) =>
    readRoom(call, async (view) => {
      const task = await getTask(view, call.req.param('task'));
      const events = call.req.query('include') === 'history' ? await listTaskEvents(view, task) : undefined;
      return call.json({
        data: { ...presentTask(task), history: events?.slice(-LARGEST_PAGE).map(presentTaskEvent) },
      });
    }),
  );

  app.post('/chats/:room/tasks/:task', async (call) => {
    const { status, active_form, linked_native_id, ...rest } = await body(call, requests.UpdateTask);
    const edit = { ...rest, own: { status, active_form, linked_native_id } };
    const task = await writeRoom(call, (work) => updateTask(work, call.req.param('task'), edit));
    return call.json({ data: presentTask(task) });
  });

  app.get('/chats/:room/tasks/:task/history', async (call) => {
    const events = await readRoom(call, async (view) =>
      listTaskEvents(view, await getTask(view, call.req.param('task'))),
    );
    const page = pageOfList(readPaging(call), events, (event) => [event.position, '']);
    return call.json({ ...page, data: page.data.map(presentTaskEvent) });
  });

  return app;
}
