/** Keeps, for an adapter, what its tool forgets to say about a conversation that it resumes. */
import type { ConversationNotes } from '../../harness/coding-agent.ts';
import type { Harness } from '../../protocol/index.ts';
import type { TeamDatabase } from './database.ts';

export function conversationNotes(database: TeamDatabase, harness: Harness): ConversationNotes {
  return {
    async read(id) {
      const row = await database
        .selectFrom('conversation_notes')
        .select('note')
        .where((one) => one.and({ harness, conversation_id: id }))
        .executeTakeFirst();
      return row?.note;
    },
    async write(id, note) {
      await database
        .insertInto('conversation_notes')
        .values({ harness, conversation_id: id, note })
        .onConflict((conflict) => conflict.doUpdateSet({ note }))
        .execute();
    },
  };
}
