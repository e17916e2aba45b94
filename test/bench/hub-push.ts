/** From a send to its push on each of a room's ten sockets, on a busy `band hub` and on a small one. */
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { connectPerson } from '../../server/hub/client/connect.ts';
import type { AgentHub, PersonHub } from '../../server/hub/client/hub.ts';
import { startSharedHub } from '../rig/shared-hub.ts';
import { pauseBetween, percentile, using } from './measuring.ts';
import type { Row } from './row.ts';

const SOCKETS_IN_A_ROOM = 10;
const SECONDS = 40;
const WARM_UP_SECONDS = 8;
/** Each room sends every four seconds on average, so ten times the rooms are ten times the load. */
const PAUSE_MS = [2000, 6000] as const;

const databases = { sqlite: 'SQLite', postgres: 'PostgreSQL' } as const;

export async function hubPush(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const database of ['sqlite', 'postgres'] as const) {
    const small = await measure(database, 10);
    rows.push({
      measure: `Send to push on ${databases[database]}, 1,000 sockets in 100 rooms, p95`,
      unit: 'ms',
      figure: await measure(database, 100),
      baseline: { name: '100 in 10 rooms', figure: small },
      target: { timesBaseline: 2 },
    });
  }
  return rows;
}

function measure(database: keyof typeof databases, roomCount: number): Promise<number> {
  // One person owns every agent here, which a hub's usual limits would refuse.
  const words = ['--rate-limit=0', '--max-sockets=0'];
  return using(startSharedHub({ database, words }), async (hub) => {
    const person = connectPerson(hub.url, (await hub.addUser('owner')).apiKey);
    const agents: AgentHub[] = [];
    try {
      const senders = [];
      while (senders.length < roomCount) senders.push(await fillRoom(person, agents));
      const countsFrom = performance.now() + WARM_UP_SECONDS * 1000;
      const samples: number[] = [];
      const keepSending = async (send: () => Promise<number[]>) => {
        while (performance.now() < countsFrom + SECONDS * 1000) {
          await pauseBetween(...PAUSE_MS);
          const delays = await send();
          if (performance.now() > countsFrom) samples.push(...delays);
        }
      };
      await Promise.all(senders.map(keepSending));
      return percentile(95, samples);
    } finally {
      for (const client of [person, ...agents]) client.close();
    }
  });
}

/** Returns what sends one message to all the room's agents, and says how long each took to hear of it. */
async function fillRoom(person: PersonHub, agents: AgentHub[]) {
  const wakes = new EventEmitter();
  const members = await Promise.all(
    Array.from({ length: SOCKETS_IN_A_ROOM }, () =>
      person.registerAgent({ name: `Agent-${randomUUID().slice(0, 13)}`, description: '', role: null }),
    ),
  );
  const memberIds = members.map(({ agent }) => agent.id);
  const { id: roomId } = await person.createRoom({ memberIds });
  for (const { agent, apiKey } of members) {
    const client = person.asAgent(apiKey);
    agents.push(client);
    await client.watch(() => wakes.emit(agent.id, performance.now()));
  }
  const mentions = memberIds.map((id) => ({ id, wakes: true }));
  return async () => {
    const heard = Promise.all(memberIds.map((id) => once(wakes, id)));
    const sentAt = performance.now();
    await person.send(roomId, { text: 'Is that ready?', mentions, idempotencyKey: randomUUID() });
    return (await heard).map(([heardAt]) => heardAt - sentAt);
  };
}
