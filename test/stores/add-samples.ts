/** Writes each missing sample of a database, by migrating the one before it: `node --import tsx test/stores/add-samples.ts`. */
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openDatabase } from '../../server/storage/database.ts';
import { databases, dump, samplePath, unpack, withFile } from './databases.ts';

const folder = mkdtempSync(join(tmpdir(), 'band-samples-'));
for (const [name, migrations] of Object.entries(databases)) {
  for (let format = 1; format <= migrations.length; format++) {
    if (existsSync(samplePath(name, format))) continue;
    const path = join(folder, `${name}-${format}.db`);
    if (format > 1) unpack(name, format - 1, path);
    await (await openDatabase(path, migrations.slice(0, format))).destroy();
    writeFileSync(samplePath(name, format), withFile(path, dump));
    console.log(`Wrote ${samplePath(name, format)}. Add a row to each new table.`);
  }
}
rmSync(folder, { recursive: true, force: true });
