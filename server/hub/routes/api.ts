/** Every route that takes a key, in three APIs: the two that Band publishes, and ours. */
import type { MemberRow } from '../store/tables.ts';
import { PUBLISHED_API, TEAM_API } from '../wire/fields.ts';
import { agentRoutes } from './agent.ts';
import { agentTaskRoutes, boardRoutes } from './agent-tasks.ts';
import { only, routes, type Routes } from './call.ts';
import { chatRoutes } from './chats.ts';
import { emptyListRoutes } from './empty-lists.ts';
import { humanExecutionRoutes, teamExecutionRoutes } from './executions.ts';
import { fileRoutes } from './files.ts';
import { humanRoutes } from './human.ts';
import { declarationOf, type Operation } from './operation.ts';
import { teamRoutes } from './team.ts';
import { teamWorkRoutes } from './team-work.ts';

interface Api {
  name: string;
  description: string;
  prefix: string;
  key?: MemberRow['kind'];
  parts(): Routes[];
}

export const apis: Api[] = [
  {
    name: 'human',
    description: "Band's published Human API.",
    prefix: `${PUBLISHED_API}/me`,
    key: 'person',
    parts: () => [chatRoutes('person'), humanRoutes(), humanExecutionRoutes(), emptyListRoutes()],
  },
  {
    name: 'agent',
    description: "Band's published Agent API.",
    prefix: `${PUBLISHED_API}/agent`,
    key: 'agent',
    parts: () => [
      chatRoutes('agent'),
      agentRoutes(),
      agentTaskRoutes(),
      boardRoutes(),
      fileRoutes('published'),
      emptyListRoutes(),
    ],
  },
  {
    name: 'team',
    description: 'What this hub adds to the published API.',
    prefix: TEAM_API,
    parts: () => [teamRoutes(), teamWorkRoutes(), teamExecutionRoutes(), boardRoutes(), fileRoutes('team')],
  },
];

export function apiRoutes(): Routes {
  const app = routes();
  for (const api of apis) {
    if (api.key) app.use(`${api.prefix}/*`, only(api.key));
    for (const part of api.parts()) app.route(api.prefix, part);
  }
  return app;
}

export interface DeclaredRoute extends Operation {
  /** Such as `agent.listRooms`. */
  id: string;
  api: string;
  method: string;
  /** In full, with parameters as `:name`. */
  path: string;
}

/** Read from the router itself, so that none can be left out. */
export function declaredRoutes(): DeclaredRoute[] {
  return apiRoutes()
    .routes.filter(({ method }) => method !== 'ALL')
    .map(({ method, path, handler }) => {
      const api = apis.find(({ prefix }) => path.startsWith(`${prefix}/`));
      const operation = declarationOf(handler);
      if (!api || !operation) throw new Error(`Declare ${method} ${path} with serve().`);
      const id = `${api.name}.${operation.name}`;
      return { ...operation, id, api: api.name, key: api.key ?? operation.key, method, path };
    });
}
