/** The server's own store, opened from each earlier format. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { openDatabase } from '../../server/storage/database.ts';
import { Agents } from '../../server/team/agents.ts';
import { migrations, openTeamDatabase } from '../../server/team/store/database.ts';

describe('the team store', () => {
  let folder: string;
  beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'band-store-'))));
  afterEach(() => rmSync(folder, { recursive: true }));

  it('opens format 1 with its agents whole', async () => {
    const path = join(folder, 'team.db');
    const earlier = await openDatabase(path, migrations.slice(0, 1));
    await sql`insert into agents (id, name, harness, role, model, effort, permission, prompt)
      values ('a1', 'Poet', 'codex', 'custom', 'gpt-5.5', 'high', 'edit', 'Write in verse.')`.execute(
      earlier,
    );
    await earlier.destroy();

    const database = await openTeamDatabase(path);
    const agents = new Agents({ database } as never);
    await agents.load();
    await database.destroy();
    assert.deepEqual(agents.list(), [
      {
        id: 'a1',
        name: 'Poet',
        harness: 'codex',
        role: 'custom',
        model: 'gpt-5.5',
        effort: 'high',
        permission: 'edit',
        prompt: 'Write in verse.',
        promptFile: null,
        skillsFolder: null,
        project: null,
        arguments: [],
      },
    ]);
  });
});
