/** The layout of `BAND_HOME`. */
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SERVER_LOG_PATH, SERVER_RECORD_PATH } from '../protocol/launch.ts';

export type Home = Record<
  | 'root'
  | 'settings'
  | 'data'
  | 'hubDatabase'
  | 'spendingDatabase'
  | 'run'
  | 'lock'
  | 'record'
  | 'processes'
  | 'sessions'
  | 'runtimes'
  | 'log',
  string
>;

export function prepareHome(root: string): Home {
  const data = join(root, 'data');
  const record = join(root, SERVER_RECORD_PATH);
  const run = dirname(record);
  const log = join(root, SERVER_LOG_PATH);
  for (const folder of [data, run, dirname(log)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  return {
    root,
    settings: join(root, 'settings.json'),
    data,
    hubDatabase: join(data, 'hub.db'),
    spendingDatabase: join(data, 'spending.db'),
    run,
    lock: join(run, 'server.lock'),
    record,
    processes: join(run, 'processes'),
    sessions: join(root, 'sessions'),
    runtimes: join(root, 'runtime'),
    log,
  };
}
