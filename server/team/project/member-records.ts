/** What this machine keeps about each member of a project's team. Leaving the file deletes none of it. */
import { randomUUID } from 'node:crypto';
import { memberKey } from '../../roles/team-file/member-key.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { Choices } from './choices.ts';
import type { KeptPlacement } from './kept-placement.ts';

export interface MemberRecord {
  /** Its place in the file when that was last read. Null once it has left. */
  position: number | null;
  placement: KeptPlacement;
  choices: Choices;
}

export class MemberRecords {
  constructor(
    private readonly database: TeamDatabase,
    private readonly project: string,
  ) {}

  /** Stands for the project on the hub, and is random so that it says nothing of the path. */
  async teamKey(): Promise<string> {
    const { database, project: folder } = this;
    const known = await database
      .selectFrom('projects')
      .selectAll()
      .where('folder', '=', folder)
      .executeTakeFirst();
    if (known) return known.team_key;
    const key = randomUUID();
    await database.insertInto('projects').values({ folder, team_key: key }).execute();
    return key;
  }

  /** By `memberKey`. */
  async all(): Promise<Map<string, MemberRecord>> {
    const rows = await this.database
      .selectFrom('members')
      .selectAll()
      .where('project', '=', this.project)
      .execute();
    return new Map(
      rows.map(({ name_key, position, placement, choices }) => [
        name_key,
        {
          position,
          placement: JSON.parse(placement) as KeptPlacement,
          choices: JSON.parse(choices) as Choices,
        },
      ]),
    );
  }

  async save(name: string, { position, placement, choices }: MemberRecord): Promise<void> {
    const fields = { position, placement: JSON.stringify(placement), choices: JSON.stringify(choices) };
    await this.database
      .insertInto('members')
      .values({ project: this.project, name_key: memberKey(name), ...fields })
      .onConflict((conflict) => conflict.columns(['project', 'name_key']).doUpdateSet(fields))
      .execute();
  }
}
