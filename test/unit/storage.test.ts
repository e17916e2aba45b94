/** Opening, migrating and refusing SQLite stores, on whichever engine this Node has. */
import assert from 'node:assert/strict';
import {
  copyFileSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql } from 'kysely';
import { openDatabase, type Migration } from '../../server/storage/database.ts';

interface Tables {
  notes: { text: string; extra?: unknown };
}

function step(...statements: string[]): Migration {
  return async (database) => {
    for (const statement of statements) await sql.raw(statement).execute(database);
  };
}

const createNotes = step('create table notes (text text)', "insert into notes values ('first')");
const addExtra = step('alter table notes add column extra');

describe('openDatabase', () => {
  let folder: string;
  let path: string;

  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'band-storage-'));
    path = join(folder, 'store.db');
  });
  afterEach(() => rmSync(folder, { recursive: true, force: true }));

  async function notesAfter(migrations: Migration[], file = path): Promise<object[]> {
    const database = await openDatabase<Tables>(file, migrations);
    const rows = await database.selectFrom('notes').selectAll().execute();
    await database.destroy();
    return rows.map((row) => ({ ...row }));
  }

  it('runs each migration once, and later ones on the data that is there', async () => {
    assert.deepEqual(await notesAfter([createNotes]), [{ text: 'first' }]);
    assert.deepEqual(await notesAfter([createNotes]), [{ text: 'first' }]);
    assert.deepEqual(await notesAfter([createNotes, addExtra]), [{ text: 'first', extra: null }]);
  });

  it('undoes a migration that fails halfway', async () => {
    const broken = step('delete from notes', 'alter table missing add column extra');
    await assert.rejects(openDatabase(path, [createNotes, broken]), /Cannot open .*store\.db: .*missing/);
    assert.deepEqual(await notesAfter([createNotes, addExtra]), [{ text: 'first', extra: null }]);
  });

  it('refuses a store from a newer version, and leaves it usable by that version', async () => {
    await notesAfter([createNotes, addExtra]);
    await assert.rejects(openDatabase(path, [createNotes]), /newer Band.*format 2.*up to 1.*Update Band/);
    assert.deepEqual(await notesAfter([createNotes, addExtra]), [{ text: 'first', extra: null }]);
  });

  const damages: Record<string, (bytes: Buffer) => Buffer> = {
    'is not a database': () => Buffer.from('Some other file.\n'.repeat(100)),
    'has a ruined schema': (bytes) => bytes.fill(0xff, 100, 4096),
    'is cut short': (bytes) => bytes.subarray(0, 4096),
  };
  for (const [name, damage] of Object.entries(damages)) {
    it(`refuses a file that ${name}, says what to do and does not touch it`, async () => {
      await notesAfter([createNotes]);
      const damaged = join(folder, 'damaged.db');
      const bytes = damage(readFileSync(path));
      writeFileSync(damaged, bytes);
      await assert.rejects(
        openDatabase(damaged, [createNotes]),
        /Cannot open .*damaged\.db.*restore a backup/,
      );
      assert.ok(readFileSync(damaged).equals(bytes));
    });
  }

  it('names the path when its folder is missing', async () => {
    await assert.rejects(openDatabase(join(folder, 'gone', 'store.db'), []), /Cannot open .*gone.*ENOENT/);
  });

  it('leaves everything in the one file when it closes', async () => {
    await notesAfter([createNotes]);
    const copy = join(folder, 'copy.db');
    copyFileSync(path, copy);
    assert.deepEqual(await notesAfter([step()], copy), [{ text: 'first' }]);
  });

  it('syncs each commit, checks foreign keys, and keeps its files from other users', async () => {
    const database = await openDatabase(path, [createNotes]);
    const pragma = async (name: string) => ({
      ...(await sql.raw<object>(`pragma ${name}`).execute(database)).rows[0],
    });
    assert.deepEqual(await pragma('journal_mode'), { journal_mode: 'wal' });
    assert.deepEqual(await pragma('synchronous'), { synchronous: 2 });
    assert.deepEqual(await pragma('foreign_keys'), { foreign_keys: 1 });
    if (process.platform !== 'win32') {
      const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
      assert.deepEqual(modes, [0o600, 0o600, 0o600]);
    }
    await database.destroy();
  });

  it('binds booleans, bytes and times, and counts changed rows', async () => {
    const database = await openDatabase<Tables>(path, [createNotes, addExtra]);
    const store = (extra: unknown) => database.updateTable('notes').set({ extra });
    const stored = async (extra: unknown) =>
      (await store(extra).returning('extra').executeTakeFirstOrThrow()).extra;
    assert.equal(await stored(true), 1);
    assert.equal(await stored(1_800_000_000_123), 1_800_000_000_123);
    assert.deepEqual([...new Uint8Array((await stored(Buffer.from([1, 2]))) as Uint8Array)], [1, 2]);
    assert.equal((await store(null).executeTakeFirstOrThrow()).numUpdatedRows, 1n);
    await database.destroy();
  });
});
