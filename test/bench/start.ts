/** The server's start, its memory at rest and `band notify`, each in turn with a Node that does nothing. */
import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { listRooms } from '../../server/protocol/index.ts';
import { createBand, type Band } from '../rig/band.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { median, millisecondsOf, residentMebibytes, using } from './measuring.ts';
import type { Row } from './row.ts';

const STARTS = 11;
const NOTIFICATIONS = 41;
const SETTLING_MS = 2500;

export function start(): Promise<Row[]> {
  return using(createBand(), async (band) => {
    // The first start also copies the bundle and creates the stores.
    await startServer(band);
    const starts = await inTurns(
      STARTS,
      () => startServer(band),
      () => startNode(band),
    );
    const event = JSON.stringify({ session_id: 'one', cwd: band.project.path, hook_event_name: 'Stop' });
    const notifications = await inTurns(
      NOTIFICATIONS,
      () => millisecondsOf(() => band.run(['notify'], { input: event })),
      () => millisecondsOf(() => node(band, '').finished),
    );
    assert.match((await band.run(['status', '--json'])).stdout, /"one"/);

    const row = <Sample>(
      measure: string,
      unit: Row['unit'],
      samples: { band: Sample[]; bare: Sample[] },
      read: (sample: Sample) => number,
      timesBaseline: number,
    ): Row => ({
      measure,
      unit,
      figure: median(samples.band.map(read)),
      baseline: { name: 'bare node', figure: median(samples.bare.map(read)) },
      target: { timesBaseline },
    });
    return [
      row('Server start to first answer', 'ms', starts, ({ milliseconds }) => milliseconds, 6),
      row("The server's memory at rest", 'MiB', starts, ({ mebibytes }) => mebibytes, 2.5),
      row('`band notify`', 'ms', notifications, (milliseconds) => milliseconds, 1.5),
    ];
  });
}

async function inTurns<Sample>(count: number, band: () => Promise<Sample>, bare: () => Promise<Sample>) {
  const samples = { band: [] as Sample[], bare: [] as Sample[] };
  while (samples.band.length < count) {
    samples.band.push(await band());
    samples.bare.push(await bare());
  }
  return samples;
}

async function startServer(band: Band) {
  const milliseconds = await millisecondsOf(async () => (await band.connect()).request(listRooms, {}));
  await delay(SETTLING_MS);
  const mebibytes = residentMebibytes(await band.serverPid());
  await stopRunningServer({ home: band.bandHome, environment: band.environment });
  return { milliseconds, mebibytes };
}

async function startNode(band: Band) {
  const startedAt = performance.now();
  const command = node(band, 'console.log("ready"); process.stdin.resume()');
  await command.waitForLine(/ready/);
  const milliseconds = performance.now() - startedAt;
  const mebibytes = residentMebibytes(command.child.pid!);
  command.end();
  await command.finished;
  return { milliseconds, mebibytes };
}

function node({ environment, project }: Band, program: string): RunningCommand {
  project.write('nothing.cjs', program);
  return new RunningCommand([process.execPath, 'nothing.cjs'], { cwd: project.path, env: environment });
}
