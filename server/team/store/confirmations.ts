/** What the person has said to a project's files. An answer is about one digest, so it lapses when that changes. */
import { sql } from 'kysely';
import type { TeamDatabase } from './database.ts';

export class Confirmations {
  constructor(private readonly database: TeamDatabase) {}

  /** The digest that was last accepted for each subject in the folder. */
  async acceptedIn(folder: string): Promise<Map<string, string>> {
    const rows = await this.database
      .selectFrom('confirmations')
      .selectAll()
      .where('folder', '=', folder)
      .execute();
    return new Map(rows.map(({ subject, digest }) => [subject, digest]));
  }

  async accept(folder: string, subject: string, digest: string): Promise<void> {
    const answer = { digest, at: Date.now() };
    await this.database
      .insertInto('confirmations')
      .values({ folder, subject, ...answer })
      .onConflict((conflict) => conflict.columns(['folder', 'subject']).doUpdateSet(answer))
      .execute();
  }

  async revoke(folder: string, subject: string): Promise<void> {
    await this.database
      .deleteFrom('confirmations')
      .where('folder', '=', folder)
      .where('subject', '=', subject)
      .execute();
  }

  /** A no is kept only as the room's own record of the approval, so it goes when the room does. */
  async wasDeclined(roomId: string, subject: string, digest: string): Promise<boolean> {
    const row = await this.database
      .selectFrom('activity')
      .select('id')
      .where('room_id', '=', roomId)
      .where('type', '=', sql.lit('approval'))
      .where(sql`entry ->> '$.approval.request.path'`, '=', subject)
      .where(sql`entry ->> '$.approval.request.digest'`, '=', digest)
      .where(sql`entry ->> '$.approval.ending.by'`, '=', 'person')
      .where(sql`entry ->> '$.approval.ending.answer.decision'`, '=', 'deny')
      .executeTakeFirst();
    return row !== undefined;
  }
}
