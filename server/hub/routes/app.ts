/** The hub's HTTP interface: admission first, then Band's published routes and ours. */
import type { Admit } from '../access.ts';
import type { FileShelf } from '../file-shelf.ts';
import { errorAnswer, notFound, type Log } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import { PUBLISHED_API, TEAM_API } from '../wire/fields.ts';
import { agentRoutes } from './agent.ts';
import { agentTaskRoutes } from './agent-tasks.ts';
import { only, routes, type Routes } from './call.ts';
import { chatRoutes } from './chats.ts';
import { humanExecutionRoutes, teamExecutionRoutes } from './executions.ts';
import { fileRoutes } from './files.ts';
import { humanRoutes } from './human.ts';
import { teamRoutes } from './team.ts';

export function createApp(store: Store, shelf: FileShelf, admit: Admit, log: Log): Routes {
  const app = routes();
  app.use(async (call, next) => {
    call.set('caller', await admit(call.env.incoming));
    call.set('store', store);
    call.set('shelf', shelf);
    await next();
  });
  app.use(`${PUBLISHED_API}/me/*`, only('person'));
  app.use(`${PUBLISHED_API}/agent/*`, only('agent'));
  for (const part of [chatRoutes('person'), humanRoutes(), humanExecutionRoutes()])
    app.route(`${PUBLISHED_API}/me`, part);
  for (const part of [chatRoutes('agent'), agentRoutes(), agentTaskRoutes(), fileRoutes()]) {
    app.route(`${PUBLISHED_API}/agent`, part);
  }
  for (const part of [teamRoutes(), teamExecutionRoutes(), fileRoutes()]) app.route(TEAM_API, part);
  app.notFound((call) => {
    throw notFound(`This hub has no route ${call.req.method} ${call.req.path}.`);
  });
  app.onError((error, call) => {
    const { status, body } = errorAnswer(error, log);
    return call.json(body, status);
  });
  return app;
}
