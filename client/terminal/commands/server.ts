/** `band server start`, `stop` and `status`. */
import { isConnectionError } from '../../sdk/errors.ts';
import { type ServerStatus, serverStatus, stopRunningServer } from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { type OutputOptions, print } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, table } from '../show/text.ts';

const NOT_RUNNING = { type: 'server', running: false, pid: null };

export async function start(options: OutputOptions): Promise<void> {
  printStatus(await withServer((client) => client.request(serverStatus, {})), options);
}

export async function stop(options: OutputOptions): Promise<void> {
  const pid = await stopRunningServer();
  print(options, NOT_RUNNING, pid ? `Stopped the server (process ${pid}).` : 'The server is not running.');
}

export async function status(options: OutputOptions): Promise<void> {
  try {
    printStatus(await withServer((client) => client.request(serverStatus, {}), { start: false }), options);
  } catch (error) {
    if (!isConnectionError(error, 'not-running') && !isConnectionError(error, 'lost')) throw error;
    print(options, NOT_RUNNING, 'The server is not running.');
  }
}

function printStatus(status: ServerStatus, options: OutputOptions): void {
  const facts = {
    Version: status.build.version,
    Folder: status.home,
    Hub: status.hubUrl,
    Clients: `${status.clients}, this command included`,
    Sessions: String(status.sessions),
  };
  print(options, { type: 'server', running: true, ...status }, [
    `The server is running (process ${status.pid}).`,
    ...table(Object.entries(facts).map(([name, value]) => [dim(`  ${name}`), printableLine(value)])),
  ]);
}
