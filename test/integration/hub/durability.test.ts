/** What is on disk: it outlives a restart and a kill, holds no key, and is read through indexes. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Kysely, SqliteDialect } from 'kysely';
import { connectAgent, connectPerson } from '../../../server/hub/client/connect.ts';
import { localChangeBus } from '../../../server/hub/store/bus.ts';
import { readRange } from '../../../server/hub/store/history.ts';
import { findKeyHolder } from '../../../server/hub/store/members.ts';
import { claimMessages, nextMessage, settle } from '../../../server/hub/store/receipts.ts';
import { describeRoom, listRoomRows } from '../../../server/hub/store/rooms.ts';
import { Store } from '../../../server/hub/store/store.ts';
import type { Tables } from '../../../server/hub/store/tables.ts';
import { openSqlite } from '../../../server/storage/sqlite.ts';
import { refuses, to, useHub } from './fixture.ts';

describe('hub: durability', () => {
  const f = useHub();

  async function startProcess() {
    await f.server.close();
    const script = fileURLToPath(new URL('hub-process.ts', import.meta.url));
    const child = spawn(process.execPath, ['--import', 'tsx', script, f.databasePath], {
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    const exited = once(child, 'exit');
    f.own({ close: () => child.kill('SIGKILL') });
    const [line] = await once(createInterface(child.stdout), 'line');
    return { child, exited, ...(JSON.parse(line) as { url: string; personKey: string }) };
  }

  it("keeps everything across a restart but the local person's key", async () => {
    const message = to(f.engineer);
    await f.owner.hub.updateRoom(f.roomId, { maxIdleHops: 1 });
    await f.owner.hub.send(f.roomId, message);
    await f.claim(f.engineer);
    await f.architect.hub.createTask(f.roomId, { subject: 'Fix it', assigneeId: f.engineer.id });
    await f.architect.hub.send(f.roomId, to(f.engineer));
    const everything = ({ hub } = f.owner) =>
      Promise.all([
        hub.profile(),
        hub.listAgents(),
        hub.listRooms(),
        hub.listTasks(f.roomId),
        hub.listMessages(f.roomId, { limit: 9 }),
      ]);
    const [before, oldKey] = [await everything(), f.owner.key];

    await f.server.close();
    await f.start();
    assert.equal((await f.owner.hub.send(f.roomId, message)).sequence, 1);
    assert.deepEqual(await everything(), before);
    assert.equal((await f.own(connectAgent(f.server.url, f.engineer.key)).listBacklog(f.roomId)).length, 2);
    await refuses(f.own(connectPerson(f.server.url, oldKey)).profile(), 401, 'unauthorized');
  });

  it('loses no acknowledged message when its process is killed (SQLite)', async () => {
    const { child, exited, url, personKey } = await startProcess();
    const client = f.own(connectPerson(url, personKey));
    const acknowledged: string[] = [];
    const sendUntilKilled = async () => {
      for (;;)
        if (acknowledged.push((await client.send(f.roomId, to(f.engineer))).id) === 20) child.kill('SIGKILL');
    };
    await Promise.all([1, 2, 3].map(() => refuses(sendUntilKilled(), 0, 'unreachable')));
    await exited;

    await f.start();
    const { messages } = await f.owner.hub.listMessages(f.roomId, { limit: 100 });
    assert.deepEqual(
      acknowledged.filter((id) => !messages.some((message) => message.id === id)),
      [],
    );
    assert.ok(
      messages.every(({ sequence, receipts }, index) => sequence === index + 1 && receipts.length === 1),
    );
  });

  it('lets its process end once the hub and the client are closed (SQLite)', async () => {
    const { child, exited, url } = await startProcess();
    await f.own(connectAgent(url, f.engineer.key)).watch(() => undefined);
    child.stdin.end();
    assert.deepEqual(await exited, [0, null]);
  });

  it('writes no key to disk (SQLite)', async () => {
    const keys = [
      f.owner.key,
      f.engineer.key,
      (await f.person('stranger')).key,
      await f.owner.hub.issueAgentKey(f.architect.id),
    ];
    await f.server.close();
    const stored = Buffer.concat(readdirSync(f.folder).map((name) => readFileSync(join(f.folder, name))));
    assert.ok(stored.includes('The Engineer.'));
    assert.deepEqual(
      keys.filter((key) => stored.includes(key.slice(-32))),
      [],
    );
  });

  it("hands off and describes a room without walking the room's history (SQLite)", async () => {
    const { id } = await f.owner.hub.send(f.roomId, to(f.engineer));
    const file = openSqlite(f.databasePath);
    const statements: [text: string, parameters: readonly any[]][] = [];
    const recording = {
      close: () => file.close(),
      prepare(text: string) {
        const all = (parameters: readonly any[]) => {
          statements.push([text, parameters]);
          return file.prepare(text).all(parameters);
        };
        return { reader: true, all, run: () => assert.fail(), iterate: () => assert.fail() };
      },
    };
    const database = new Kysely<Tables>({ dialect: new SqliteDialect({ database: recording }) });
    const store = f.own(new Store(database, localChangeBus(f.log.add)));
    const engineer = (await findKeyHolder(database, f.engineer.key))!;
    await listRoomRows(database, engineer);
    await store.writeRoom(engineer, f.roomId, async (work) => {
      await describeRoom(work);
      await readRange(work, { limit: 20 });
      await nextMessage(work);
      await claimMessages(work, { owner_ids: [f.owner.id], include_in_turn: true, limit: 20 });
      const closing_message = { ...to(f.architect), idempotency_key: 'closing' };
      await settle(work, { state: 'done', message_ids: [id], closing_message });
    });

    const planner = f.own(openSqlite(f.databasePath));
    const plans = statements.flatMap(([text, parameters]) => {
      const steps = planner.prepare(`explain query plan ${text}`).all(parameters) as { detail: string }[];
      return steps.map(({ detail }) => `${detail} <- ${text}`);
    });
    const onHistory = plans.filter((step) => /^(SCAN|SEARCH) (messages|receipts)/.test(step));
    const isNarrow =
      /\(.*\b(id|sequence|state|idempotency_key)=\?.* <- |messages_in_order .* <- .* order by "sequence" desc limit/;
    assert.ok(onHistory.length > 10);
    assert.deepEqual(
      onHistory.filter((step) => !isNarrow.test(step)),
      [],
    );
  });
});
