/** The server's own store, opened from each earlier format. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql, type QueryExecutorProvider } from 'kysely';
import { openDatabase } from '../../server/storage/database.ts';
import { Agents } from '../../server/team/agents.ts';
import { CheckRecords } from '../../server/team/checks/check-records.ts';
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

  it('opens format 4 with every row whole, and what a room gains then goes with it', async () => {
    const path = join(folder, 'team.db');
    const rows = {
      agents: `1, 'a1', 'Poet', 'codex', 'custom', null, null, 'edit', 'Rhyme.', '[]', null, null, '/p', 0`,
      projects: `'/p', 'key'`,
      members: `'/p', 'poet', 0, '{}', '{}'`,
      rooms: `'r1', '/p', 'creation', 'first', 'request', 1, null, null`,
      sessions: `'r1', 'a1', 'codex', 'thread', '[]', null, null`,
      executions: `'r1', 'a1', 'e1', 2, 0, 'play'`,
      crashes: `'r1', 'a1', 'm1', 2`,
      losses: `'r1', 5, 'Lost.'`,
      consents: `'r1', 'a1', 'p1'`,
      activity: `1, 'n1', 'r1', 5, 6, 'notice', null, 0, '{"text":"é"}'`,
      turns: `'t1', 'r1', 'a1', 5, 6, 'completed', 'gpt-5.5', 100, 10, 20, 0.4, 0`,
      approval_rules: `'u1', '/p', '["edits"]', 'edits', 5`,
      confirmations: `'/p', '.mcp.json', 'digest', 5`,
    };
    const contentOf = (database: QueryExecutorProvider, tables = Object.keys(rows)) =>
      Promise.all(
        tables.map(async (table) => (await sql`select * from ${sql.table(table)}`.execute(database)).rows),
      );
    const earlier = await openDatabase(path, migrations.slice(0, 4));
    for (const [table, values] of Object.entries(rows))
      await sql.raw(`insert into ${table} values (${values})`).execute(earlier);
    const stored = await contentOf(earlier);
    await earlier.destroy();

    const database = await openTeamDatabase(path);
    assert.deepEqual(await contentOf(database), stored);
    const checks = new CheckRecords(database, 'r1');
    await checks.write('own', ['make']);
    assert.deepEqual([await checks.read('own'), await checks.read('pinned')], [['make'], null]);
    await database.deleteFrom('rooms').execute();
    assert.deepEqual(await contentOf(database, ['room_checks', 'turns']), [[], []]);
    await database.destroy();
  });
});
