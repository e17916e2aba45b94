/** What an answer's data is wrapped in, and the queries that page a list. */
import * as z from 'zod';
import { WirePaging } from './shapes.ts';

const Count = z.coerce.number().int().min(1).max(1_000_000_000).optional();

export const PagingQuery = z.object({
  cursor: z.string().optional().describe('The `next_cursor` of the page before.'),
  limit: Count.describe('Items on a page; more than 100 count as 100.'),
  page: Count.describe('Pages by number, from 1, in place of a cursor.'),
  page_size: Count.describe('Like `limit`, for paging by number.'),
});
export type PagingQuery = z.infer<typeof PagingQuery>;

export interface Page<Item> {
  data: Item[];
  metadata: WirePaging;
}

export function one<Data>(data: z.ZodType<Data>): z.ZodType<{ data: Data }> {
  return z.object({ data });
}

export function all<Item>(item: z.ZodType<Item>): z.ZodType<{ data: Item[] }> {
  return one(z.array(item));
}

export function paged<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ data: z.array(item), metadata: WirePaging });
}

/** The first items of a list that has no cursor. */
export function some<Item>(
  item: z.ZodType<Item>,
): z.ZodType<{ data: Item[]; metadata: { has_more: boolean } }> {
  return z.object({ data: z.array(item), metadata: z.object({ has_more: z.boolean() }) });
}
