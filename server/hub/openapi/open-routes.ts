/** The routes that a shared hub answers ahead of its router, since they need no key. */
import * as z from 'zod';
import type { DeclaredRoute } from '../routes/api.ts';
import { one } from '../wire/envelopes.ts';
import { OPENAPI_PATH, TEAM_API } from '../wire/fields.ts';

const Provider = z.object({
  issuer: z.string(),
  client_id: z.string(),
  scope: z.string(),
  audience: z.string().nullable(),
  bearer: z.enum(['id_token', 'access_token']),
});

export const openRoutes: DeclaredRoute[] = [
  {
    name: 'getHealth',
    path: '/health',
    summary: 'Ask whether this replica can serve',
    answer: z.object({ status: z.string() }),
  },
  {
    name: 'getSignIn',
    path: `${TEAM_API}/sign-in`,
    summary: 'Ask which provider signs people in, if any',
    answer: one(z.object({ provider: Provider.nullable() })),
  },
  {
    name: 'getDocument',
    path: OPENAPI_PATH,
    summary: 'Read this document',
    answer: z.looseObject({ openapi: z.string() }),
  },
].map((route) => ({ ...route, id: `open.${route.name}`, api: 'open', method: 'GET' }));
