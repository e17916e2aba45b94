/** This hub keeps no contacts or memories. Their lists are served, empty, because Band's SDKs ask for them. */
import * as z from 'zod';
import { paged, PagingQuery } from '../wire/envelopes.ts';
import { WireReference } from '../wire/shapes.ts';
import { routes, type Routes } from './call.ts';
import { serve } from './operation.ts';
import { pageOfList, readPaging } from './paging.ts';

const Totals = z.object({ total: z.int(), total_pages: z.int() });
const ContactRequests = z.object({
  data: z.object({ received: z.array(WireReference), sent: z.array(WireReference) }),
  metadata: z.object({ page: z.int(), page_size: z.int(), received: Totals, sent: Totals }),
});

export function emptyListRoutes(): Routes {
  const app = routes();

  for (const [path, name] of [
    ['contacts', 'listContacts'],
    ['memories', 'listMemories'],
  ] as const) {
    serve(app, `GET /${path}`, {
      name,
      summary: `List ${path}; always empty`,
      query: PagingQuery,
      answer: paged(WireReference),
      handle: (_call, { query }) =>
        pageOfList<never>(readPaging(query, { byNumber: true }), [], (none) => none),
    });
  }

  serve(app, 'GET /contacts/requests', {
    name: 'listContactRequests',
    summary: 'List contact requests; always empty',
    query: PagingQuery,
    answer: ContactRequests,
    handle(_call, { query }) {
      const { page = 1, size } = readPaging(query);
      const none = { total: 0, total_pages: 0 };
      return {
        data: { received: [], sent: [] },
        metadata: { page, page_size: size, received: none, sent: none },
      };
    },
  });

  return app;
}
