/** What a person's profile holds besides their row. */
import type { Database } from './tables.ts';

/** Null unless a sign-in provider vouched for one. */
export async function emailOf(database: Database, personId: string): Promise<string | null> {
  const query = database.selectFrom('identities').select('email').where('member_id', '=', personId);
  return (await query.executeTakeFirst())?.email ?? null;
}
