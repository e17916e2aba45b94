/** Messages by which a client keeps the server's secrets in a safe place of its own. No page ever sees them. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

/** Client to server, before `host/open`. From now on this connection answers the requests below. */
export const offerSecrets = defineNotification('secrets/offer', z.object({}));

/** Server to client. */
export const listSecrets = defineRequest(
  'secrets/list',
  z.object({}),
  z.object({ keys: z.array(z.string()) }),
);

/** Server to client. */
export const getSecret = defineRequest(
  'secrets/get',
  z.object({ key: z.string() }),
  z.object({ secret: z.string().nullable() }),
);

/** Server to client. Null deletes it. */
export const setSecret = defineRequest(
  'secrets/set',
  z.object({ key: z.string(), secret: z.string().nullable() }),
  z.null(),
);
