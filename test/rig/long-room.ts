/** Gives a sandbox a very long room, by writing to its stores while its server is stopped. */
import { join } from 'node:path';
import { randomUUID } from 'node:crypto';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { prepareHome } from '../../server/daemon/home.ts';
import { connectPerson } from '../../server/hub/client/connect.ts';
import type { Member } from '../../server/hub/client/model.ts';
import { startEmbeddedHub } from '../../server/hub/embedded.ts';
import { fold } from '../../server/hub/store/search.ts';
import type { MessageBody } from '../../server/hub/store/tables.ts';
import { openSqlite } from '../../server/storage/sqlite.ts';
import { Transcript } from '../../server/team/session/transcript.ts';
import { ActivityLog } from '../../server/team/store/activity-log.ts';
import { openTeamDatabase } from '../../server/team/store/database.ts';
import { RoomRecords } from '../../server/team/store/room-records.ts';
import type { Sandbox } from './sandbox.ts';

/** It is in the room, and wrote only message 3. */
export const RARE_SENDER = 'Archivist';

const SECOND = 1000;
const SENTENCE = 'The parser keeps its place in the stream, so a retry reads no byte twice. ';
const BODIES = [
  'Done.',
  SENTENCE,
  `See \`src/parser.ts:42\`. ${SENTENCE.repeat(3)}`,
  'Two things are left:\n\n- **Rename** the option\n- Add a test for an empty file',
  'Try this:\n\n```ts\nexport function total(prices: number[]): number {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n```',
  'Is that ready for review?',
  `${SENTENCE.repeat(6)}\n\n${SENTENCE.repeat(8)}`,
];

/**
 * Stops the sandbox's server, so connect and open windows afterwards. Returns the id of the room "A long room".
 * The text of message N starts with "Message N.", and all are read. The person and the sandbox's agents take
 * turns; with no agents yet, two that run nowhere stand in. The newest entry is a tool call with a 5 MB result.
 */
export async function seedLongRoom(sandbox: Sandbox, messageCount = 50_000): Promise<string> {
  await stopRunningServer({ home: sandbox.bandHome, environment: sandbox.environment });
  const home = prepareHome(sandbox.bandHome);
  const { roomId, person, agents, rare } = await createRoom(home.hubDatabase);
  const regulars = [person, ...agents];
  writeMessages(home.hubDatabase, roomId, messageCount, (sequence) => {
    const sender = sequence === 3 ? rare : regulars[(sequence - 1) % regulars.length]!;
    return { sender, recipient: sender === person ? agents[0]! : person };
  });

  const database = await openTeamDatabase(join(home.data, 'team.db'));
  try {
    await new RoomRecords(database).bind(roomId, sandbox.project.path);
    const { id, name } = agents.at(-1)!;
    const transcript = new Transcript(new ActivityLog(database), roomId, {
      agent: { id, name },
      turnId: randomUUID(),
    });
    const output = 'ok - the parser reads one more of its cases right\n'.repeat((5 * 2 ** 20) / 50);
    await transcript.observe({
      type: 'tool-use',
      id: 'call',
      kind: 'command',
      name: 'Bash',
      summary: 'npm test',
      input: {},
    });
    await transcript.observe({ type: 'tool-result', id: 'call', isError: false, output });
  } finally {
    await database.destroy();
  }
  return roomId;
}

async function createRoom(databasePath: string) {
  const embedded = await startEmbeddedHub({ databasePath, log: console.error });
  const hub = connectPerson(embedded.url, embedded.personKey);
  try {
    const known = await hub.listAgents();
    const named = async (name: string) =>
      known.find((agent) => agent.name === name) ??
      (await hub.registerAgent({ name, description: '', role: null })).agent;
    const own = known.filter(({ name }) => name !== RARE_SENDER);
    const agents = own.length > 0 ? own : [await named('Planner'), await named('Builder')];
    const rare = await named(RARE_SENDER);
    const { id } = await hub.createRoom({ memberIds: [...agents, rare].map((agent) => agent.id) });
    await hub.updateRoom(id, { title: 'A long room' });
    return { roomId: id, person: await hub.profile(), agents, rare };
  } finally {
    hub.close();
    await embedded.close();
  }
}

function writeMessages(
  databasePath: string,
  roomId: string,
  count: number,
  partiesOf: (sequence: number) => { sender: Member; recipient: Member },
): void {
  const file = openSqlite(databasePath);
  try {
    file.exec('PRAGMA cache_size = -200000; BEGIN');
    const addMessage = file.prepare(
      `insert into messages (id, room_id, sequence, created_at, sender_id, body, type) values (?, ?, ?, ?, ?, ?, 'text')`,
    );
    const addText = file.prepare(
      'insert into search_texts (room_id, sequence, created_at, folded) values (?, ?, ?, ?)',
    );
    const addReceipt = file.prepare(
      `insert into receipts (room_id, sequence, updated_at, agent_id, requester_id, state, attempts) values (?, ?, ?, ?, ?, 'done', 1)`,
    );
    const end = Date.now() - SECOND;
    for (let sequence = 1; sequence <= count; sequence++) {
      const { sender, recipient } = partiesOf(sequence);
      const text = `Message ${sequence}. ${BODIES[sequence % BODIES.length]}`;
      const mention = {
        id: recipient.id,
        name: recipient.name,
        handle: recipient.name.toLowerCase(),
        wakes: true,
      };
      const body: MessageBody = { text, mentions: [mention], question: false };
      const place = [roomId, sequence, end - (count - sequence) * 20 * SECOND];
      addMessage.run([randomUUID(), ...place, sender.id, JSON.stringify(body)]);
      addText.run([...place, fold(text)]);
      if (recipient.kind === 'agent') addReceipt.run([...place, recipient.id, sender.ownerId]);
    }
    file
      .prepare('update rooms set last_sequence = ?, last_message_at = ? where id = ?')
      .run([count, end, roomId]);
    file.prepare('update participants set read_sequence = ? where room_id = ?').run([count, roomId]);
    file.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  } finally {
    file.close();
  }
}
