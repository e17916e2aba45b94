/** The committed sample of each stored format opens whole, and no format lacks one. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { findPackageRoot, stopRunningServer } from '../../client/sdk/index.ts';
import { openPostgresStore } from '../../server/hub/service/postgres/store.ts';
import { postgresMigrations } from '../../server/hub/store/migrations.ts';
import { listAgents, listChangedTurns, listRooms, undoTurn } from '../../server/protocol/index.ts';
import { migrate, openDatabase } from '../../server/storage/database.ts';
import { createBand, type Band } from '../rig/band.ts';
import { files, fixedLine, report, task } from '../rig/fix-the-test.ts';
import { createDatabase, requirePostgres } from '../rig/postgres.ts';
import { watchRoom } from '../rig/team.ts';
import { databases, plainRow, SAMPLES, schemaIn, unpack, withFile, type Rows } from '../stores/databases.ts';
import { jsonStores, NOT_IN_BAND_HOME } from '../stores/json-stores.ts';

const upTo = (last: number) => Array.from({ length: last }, (_, index) => index + 1);
const sourceOf = (file: string) => fs.readFileSync(join(findPackageRoot(), file), 'utf8');

/** The highest format that a source file declares, or 0. */
function formatIn(file: string): number {
  const declarations = /\b(?:(?:FORMAT_)?VERSION = |version: z\.literal\(|version: (?=\d+;))(\d+)/g;
  return Math.max(0, ...[...sourceOf(file).matchAll(declarations)].map(([, format]) => Number(format)));
}

/** Later formats may add tables, columns and rows. */
async function assertHolds(database: Kysely<any>, sample: Rows): Promise<void> {
  for (const [table, rows] of Object.entries(sample)) {
    assert.ok(rows.length > 0, `Add a row to ${table} in the sample.`);
    const stored = await database.selectFrom(table).select(Object.keys(rows[0]!)).execute();
    const texts = new Set(stored.map((row) => JSON.stringify(plainRow(row))));
    for (const row of rows) assert.ok(texts.has(JSON.stringify(row)), `${table} lost ${JSON.stringify(row)}`);
  }
}

describe('stored formats', () => {
  let folder: string;
  beforeEach(() => (folder = fs.mkdtempSync(join(tmpdir(), 'band-formats-'))));
  afterEach(() => fs.rmSync(folder, { recursive: true, force: true }));

  it('each have a sample, as docs/data.md describes', () => {
    const sources = ['server', 'client']
      .flatMap((top) => {
        const names = fs.readdirSync(join(findPackageRoot(), top), { recursive: true, encoding: 'utf8' });
        return names.map((name) => `${top}/${name.replaceAll(sep, '/')}`);
      })
      .filter((file) => /\.tsx?$/.test(file));
    assert.deepEqual(
      new Set(sources.filter((file) => formatIn(file) > 0)),
      new Set([...Object.values(jsonStores).map(({ source }) => source), ...NOT_IN_BAND_HOME]),
    );
    const migrationLists = sources.filter((file) => /\bconst migrations\b/.test(sourceOf(file)));
    assert.equal(migrationLists.length, Object.keys(databases).length, migrationLists.join(', '));

    const names = (name: string, last: number, ending: string) =>
      upTo(last).map((format) => `${name}-${format}.${ending}`);
    assert.deepEqual(
      new Set(fs.readdirSync(SAMPLES)),
      new Set([
        ...Object.entries(databases).flatMap(([name, { length }]) => names(name, length, 'sql')),
        ...Object.entries(jsonStores).flatMap(([name, { source }]) => names(name, formatIn(source), 'json')),
        'checkpoints.bundle',
      ]),
    );
  });

  it("hold no machine's path, and no token but a dummy", () => {
    for (const name of fs.readdirSync(SAMPLES).filter((name) => !name.endsWith('.bundle'))) {
      const text = fs.readFileSync(join(SAMPLES, name), 'utf8');
      assert.doesNotMatch(text, /\/(tmp|home|Users|root|var|work)\/|\b[A-Z]:\\\\/, name);
      assert.doesNotMatch(text, /(token|secret)": *"(?!dummy)/i, name);
    }
  });

  for (const [name, migrations] of Object.entries(databases)) {
    for (const format of upTo(migrations.length)) {
      it(`keeps every row of ${name} ${format}, and gives it the tables of a new store`, async () => {
        const [old, fresh] = [join(folder, 'old.db'), join(folder, 'fresh.db')];
        const rows = unpack(name, format, old);
        const database = await openDatabase(old, migrations);
        await assertHolds(database, rows);
        assert.deepEqual((await sql`pragma foreign_key_check`.execute(database)).rows, []);
        await database.destroy();
        await (await openDatabase(fresh, migrations)).destroy();
        const schemaOf = (path: string) =>
          new Set(withFile(path, schemaIn).map((entry) => entry.sql.replace(/\s+/g, ' ')));
        assert.deepEqual(schemaOf(old), schemaOf(fresh), 'A released migration is never edited.');
      });
    }
  }

  for (const format of upTo(postgresMigrations.length)) {
    it(`keeps every row of hub ${format} on PostgreSQL`, async function () {
      requirePostgres(this);
      const { migrations: _, ...rows } = unpack('hub', format, join(folder, 'hub.db'));
      const { url, drop } = await createDatabase();
      try {
        const pool = new pg.Pool({ connectionString: url });
        const old = new Kysely<any>({ dialect: new PostgresDialect({ pool }) });
        await migrate(old, postgresMigrations.slice(0, format));
        for (const [table, values] of Object.entries(rows))
          await old.insertInto(table).values(values).execute();
        await old.destroy();
        const store = await openPostgresStore(
          { kind: 'postgres', url, shown: '' },
          'command',
          () => undefined,
        );
        await assertHolds(store.database, rows).finally(() => store.close());
      } finally {
        await drop();
      }
    });
  }

  for (const [name, { source, check }] of Object.entries(jsonStores)) {
    for (const format of upTo(formatIn(source))) {
      it(`reads all of ${name} ${format}`, async () => {
        const text = fs.readFileSync(join(SAMPLES, `${name}-${format}.json`), 'utf8');
        const put = (path: string) => {
          fs.mkdirSync(join(folder, path, '..'), { recursive: true });
          fs.writeFileSync(join(folder, path), text);
          return join(folder, path);
        };
        await check({ home: folder, put, text, content: JSON.parse(text) });
      });
    }
  }

  describe('as a whole home', () => {
    let band: Band;
    before(async () => (band = await createBand({ tools: [], files })));
    after(() => band.dispose());

    async function openHome(formatOf: (newest: number) => number) {
      await stopRunningServer({ home: band.bandHome, environment: band.environment });
      const data = join(band.bandHome, 'data');
      fs.rmSync(data, { recursive: true, force: true });
      fs.mkdirSync(data);
      for (const [name, { length }] of Object.entries(databases))
        unpack(name, formatOf(length), join(data, `${name}.db`), (text) =>
          text.replaceAll('/sample', band.root),
        );
      const client = await band.connect();
      const { rooms } = await client.request(listRooms, {});
      const room = await watchRoom(client, rooms[0]!.id);
      const { agents } = await client.request(listAgents, {});
      assert.deepEqual(
        [
          agents.map(({ name }) => name),
          room.view.room.folder,
          room.view.tasks.map(({ subject }) => subject),
        ],
        [['Architect', 'Engineer'], band.project.path, ['Fix the sort in median']],
      );
      const texts = room.messages().map(({ text }) => text);
      assert.deepEqual([texts[0], ...texts.slice(-2)], [task, report, 'Read “Größe” 😀 next.']);
      assert.ok(room.view.entries.some((entry) => entry.type === 'tool' && entry.output.includes('pass 1')));
      return { client, roomId: room.id };
    }

    it('shows the room of the oldest formats', () => openHome(() => 1));

    it("undoes a turn of the newest, from the trees in the repository's refs", async () => {
      const { project } = band;
      project.git('fetch', '--quiet', join(SAMPLES, 'checkpoints.bundle'), 'refs/band/*:refs/band/*');
      project.write('median.js', files['median.js'].replace('const sorted = values.sort();', fixedLine));
      const { client, roomId } = await openHome((newest) => newest);
      const { turns } = await client.request(listChangedTurns, { roomId });
      for (const { turnId } of turns.toSorted((a, b) => b.at - a.at))
        await client.request(undoTurn, { turnId });
      assert.deepEqual([turns.length, project.read('median.js')], [2, files['median.js']]);
    });
  });
});
