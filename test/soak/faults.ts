/** A long conversation that is hurt at points drawn from a seed, and then left to finish. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { readBack } from '../../client/sdk/history.ts';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { createRoom, listApprovals, roomHistory, SERVER_LOG_PATH } from '../../server/protocol/index.ts';
import { using } from '../bench/measuring.ts';
import { createBand, type Band } from '../rig/band.ts';
import { startFaultyNetwork } from '../rig/faulty-network.ts';
import { startSharedHub } from '../rig/shared-hub.ts';
import { openWindow } from '../rig/team.ts';
import { line, setUpConversation } from './conversation.ts';
import { hubInjuries, LARGEST_DRAW, localInjuries, type Injury, type Scene } from './injuries.ts';
import { Person } from './person.ts';
import { isRunning, kill, outlasting, processesOf } from './processes.ts';
import { seededRandom } from './seeded-random.ts';
import type { Aftermath } from './verdict.ts';

const MOST_STEPS_BETWEEN = 6;
const LONGEST_OFFSET_MS = 150;
const STALL_MS = 90_000;

export interface FaultRunOptions {
  seed: number;
  points: number;
  /** Uses the hub inside the server, which has no faults of its own. */
  embedded?: boolean;
  report?: (text: string) => void;
}

export interface FaultRun extends Aftermath {
  /** The names of the faults, in order. */
  injuries: string[];
  resumptions: string[];
  serverLog: string;
}

export function runFaults(options: FaultRunOptions): Promise<FaultRun> {
  if (options.embedded) return using(createBand(), (band) => converse(band, {}, options));
  return using(startSharedHub(), async (hub) => {
    const { apiKey } = await hub.addUser('owner');
    const network = await startFaultyNetwork(hub.url);
    return using(createBand(), async (band) => {
      const login = await band.run(['login', network.url, '--api-key', '-'], { input: apiKey });
      assert.equal(login.code, 0, login.stderr);
      return converse(band, hubInjuries(hub, network), options);
    }).finally(() => network.close());
  });
}

async function converse(
  band: Band,
  more: Record<string, Injury>,
  options: FaultRunOptions,
): Promise<FaultRun> {
  const { client } = await openWindow(band);
  await setUpConversation(band, client, {
    personName: options.embedded ? 'user' : 'owner',
    bothRun: true,
    // What it leaves in the background would outlast the run, if Band did not end it.
    commandFor: (job) => `(sleep 3600 >/dev/null 2>&1 &); sleep 0.1; echo ${job} > ${band.root}/job.txt`,
  });
  const { room } = await client.request(createRoom, { text: line(1, 'wanted'), maxIdleHops: 10_000 });
  client.close();
  const person = new Person(band, room.id, options.seed);
  const scene: Scene = { band, person, doomed: [] };
  const injuries: string[] = [];
  try {
    try {
      await hurt(person, { ...localInjuries(scene), ...more }, options, injuries);
      person.wantsMore = false;
      await untilSatisfied(person);
    } catch (error) {
      if (!(error instanceof Error) || error.name !== 'AbortError') throw error;
      person.surprises.push(`The conversation stood still for ${STALL_MS / 1000} s.`);
    }
    return { ...(await gatherAftermath(scene, room.id)), injuries, resumptions: person.resumptions };
  } finally {
    await person.leave();
  }
}

/** Faults are drawn like cards, so that even a short run has each kind. */
async function hurt(
  person: Person,
  kinds: Record<string, Injury>,
  { seed, points, report }: FaultRunOptions,
  done: string[],
): Promise<void> {
  const random = seededRandom(seed, 'faults');
  const deck: string[] = [];
  while (done.length < points) {
    if (deck.length === 0) deck.push(...Object.keys(kinds));
    const name = deck.splice(random(deck.length), 1)[0]!;
    const [steps, offset, draw] = [
      random(MOST_STEPS_BETWEEN),
      random(LONGEST_OFFSET_MS),
      random(LARGEST_DRAW),
    ];
    for (let step = 0; step < steps; step++) await nextStep(person);
    await delay(offset);
    while (!(await unlessStalled(kinds[name]!(draw)))) await nextStep(person);
    done.push(name);
    report?.(`${done.length}. ${name}, in job ${person.jobsWanted}`);
  }
}

function unlessStalled(injury: ReturnType<Injury>): Promise<boolean> {
  // The timer's error has the name that `converse` takes for a stall.
  const stall = delay(2 * STALL_MS, false, { ref: false, signal: AbortSignal.timeout(STALL_MS) });
  return Promise.race([injury, stall]);
}

async function nextStep(person: Person): Promise<void> {
  await once(person.events, 'step', { signal: AbortSignal.timeout(STALL_MS) });
}

async function untilSatisfied(person: Person): Promise<void> {
  while (!person.isSatisfied) await once(person.events, 'change', { signal: AbortSignal.timeout(STALL_MS) });
}

async function gatherAftermath({ band, person, doomed }: Scene, roomId: string) {
  const client = await band.connect();
  const timeline = await readBack(client, { roomId }, await client.request(roomHistory, { roomId }));
  const { approvals } = await client.request(listApprovals, {});
  // Looked at before the server stops, which would hide what it had overlooked until then.
  const survivors = await outlasting(doomed);
  await person.leave();
  const last = processesOf(band);
  await stopRunningServer({ home: band.bandHome, environment: band.environment });
  const leftProcesses = [...survivors, ...(await outlasting([...last, ...processesOf(band)]))];
  leftProcesses.filter(isRunning).forEach(kill);
  const serverLog = readFileSync(join(band.bandHome, SERVER_LOG_PATH), 'utf8');
  return {
    jobs: person.jobsWanted,
    acknowledged: [...person.acknowledged.values()],
    timeline,
    listedApprovals: approvals,
    leftProcesses,
    surprises: [...person.surprises, ...(serverLog.match(/Unhandled: .*|.*a fault in Band.*/g) ?? [])],
    serverLog,
  };
}
