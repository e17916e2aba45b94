/** Agents that share a name because they belong to different teams. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { migrations } from '../../../server/hub/store/migrations.ts';
import type { Tables } from '../../../server/hub/store/tables.ts';
import { openDatabase } from '../../../server/storage/database.ts';
import { useHub } from './fixture.ts';

describe('team keys on the hub', () => {
  const fixture = useHub();
  const register = (name: string, teamKey?: string) =>
    fixture.owner.hub.registerAgent({ name, description: '', role: null }, teamKey);

  it('keeps names apart within a team and within a room', async () => {
    const { hub } = fixture.owner;
    const own = (await hub.listAgents()).find(({ name }) => name === 'Architect')!;
    const helper = (await register('Helper')).agent;
    const member = await register('Architect', 'one');
    const teammate = await register('Builder', 'one');
    await register('Architect', 'two');
    await register('Stranger', 'two');
    assert.deepEqual([own.teamKey, member.agent.teamKey], [undefined, 'one']);
    await assert.rejects(register('ARCHITECT', 'one'), /already have an agent/);
    await assert.rejects(register('Poet', '/home/project'), { status: 422 });

    await assert.rejects(hub.createRoom({ memberIds: [own.id, member.agent.id] }), /cannot hold two/);
    const room = await hub.createRoom({ memberIds: [teammate.agent.id, helper.id, member.agent.id] });
    await assert.rejects(hub.addParticipant(room.id, own.id), /cannot hold two/);
    await assert.rejects(hub.updateAgent(helper.id, { name: 'builder' }), /shares a room/);

    const { body } = await fixture.call(teammate.apiKey, 'GET /api/v1/agent/peers?type=Agent');
    assert.deepEqual(
      new Set(body.data.map(({ id }) => id)),
      new Set([member.agent.id, helper.id, fixture.engineer.id]),
    );
  });

  it('opens format 1 with its members whole and their names still unique', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'band-hub-format-'));
    const earlier = await openDatabase(join(folder, 'hub.db'), migrations.slice(0, 1));
    await sql`insert into members (id, kind, owner_id, name, name_key, handle, description, created_at, updated_at)
      values ('p', 'person', 'p', 'owner', 'owner', 'owner', '', 1, 1), ('a', 'agent', 'p', 'Poet', 'poet', 'owner/poet', '', 1, 1)`.execute(
      earlier,
    );
    await earlier.destroy();

    const database = await openDatabase<Tables>(join(folder, 'hub.db'), migrations);
    try {
      const poet = await database
        .selectFrom('members')
        .selectAll()
        .where('id', '=', 'a')
        .executeTakeFirstOrThrow();
      assert.deepEqual([poet.name, poet.team_key], ['Poet', '']);
      const addNamesake = (team_key: string) =>
        database
          .insertInto('members')
          .values({ ...poet, id: 'b', handle: 'owner/poet-2', team_key })
          .execute();
      await assert.rejects(addNamesake(''), /UNIQUE/);
      await addNamesake('one');
    } finally {
      await database.destroy();
      rmSync(folder, { recursive: true });
    }
  });
});
