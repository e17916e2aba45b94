/** Makes one member's writes take turns, where no room's lock does. */
import type { Work } from './store.ts';

/** Without it, two replicas could both find a name or an idempotency key free. */
export async function lockMember({ database }: Work, memberId: string): Promise<void> {
  await database
    .updateTable('members')
    .set((row) => ({ updated_at: row.ref('updated_at') }))
    .where('id', '=', memberId)
    .execute();
}
