/** The hub's HTTP interface: admission first, then Band's published routes and ours. */
import type { Admit } from '../access.ts';
import type { FileShelf } from '../file-shelf.ts';
import { openApiDocument } from '../openapi/document.ts';
import { errorAnswer, notFound, type Log } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import { OPENAPI_PATH } from '../wire/fields.ts';
import { apiRoutes } from './api.ts';
import { routes, type Routes } from './call.ts';

/** `features` are those that this hub has besides what every hub has. */
export function createApp(
  store: Store,
  shelf: FileShelf,
  admit: Admit,
  log: Log,
  features: string[] = [],
): Routes {
  const app = routes();
  app.use(async (call, next) => {
    call.set('caller', await admit(call.env.incoming));
    call.set('store', store);
    call.set('shelf', shelf);
    call.set('features', features);
    await next();
  });
  app.get(OPENAPI_PATH, (call) => call.json(openApiDocument()));
  app.route('/', apiRoutes());
  app.notFound((call) => {
    throw notFound(`This hub has no route ${call.req.method} ${call.req.path}.`);
  });
  app.onError((error, call) => {
    const { status, headers, body } = errorAnswer(error, log);
    return call.json(body, status, headers);
  });
  return app;
}
