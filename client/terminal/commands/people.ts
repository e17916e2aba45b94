/** `band people`, `invite`, `join`, `remove` and `leave`, and `band agent stop` and `play`. */
import {
  addParticipant,
  type BandClient,
  getAccount,
  invitePerson,
  listPeople,
  listRooms,
  openHost,
  type Participant,
  Refusal,
  removeParticipant,
  removePerson,
  type Room,
  startSession,
  stopSession,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { wrongUsage } from '../exit-codes.ts';
import { type JsonLine, type OutputOptions, print, warn } from '../output.ts';
import { dim } from '../show/style.ts';
import { printableLine, shortId, table } from '../show/text.ts';

export async function list(roomId: string | undefined, options: OutputOptions): Promise<void> {
  if (roomId !== undefined) return listParticipants(roomId, options);
  const { people } = await withServer((client) => client.request(listPeople, {}));
  print(
    options,
    people.map((person) => ({ type: 'person', ...person })),
    people.length > 0
      ? table([['NAME', 'ID'].map(dim), ...people.map(({ name, id }) => [name, id].map(printableLine))])
      : 'Nobody else has signed in to this hub yet.',
  );
}

export async function invite(roomId: string, person: string, options: OutputOptions): Promise<void> {
  const room = await withServer((client) => client.request(invitePerson, { roomId, person }));
  print(
    options,
    roomLine(room),
    `${printableLine(person)} is in the room. To bring an agent, they run this in their project:\n` +
      `  band join ${shortId(room.id)} AGENT`,
  );
}

export async function join(roomId: string, agents: string[], options: OutputOptions): Promise<void> {
  const room = await withServer(async (client) => {
    await openBackgroundWindow(client);
    for (const agent of agents) await client.request(addParticipant, { roomId, agent });
    return findRoom(client, roomId);
  });
  const id = shortId(room.id);
  const joined = `${printableLine(agents.join(', '))} ${agents.length > 1 ? 'are' : 'is'} in room ${id}`;
  print(
    options,
    roomLine(room),
    room.hostId === null
      ? `${joined}.`
      : [
          `${joined}, working in ${printableLine(room.folder ?? '')}.`,
          'Others need your consent before your agents take turns from them.',
          '  Answer it:   band approvals',
          `  Read it:     band log ${id}`,
          `  Stop it:     band stop ${id}`,
        ],
  );
  for (const { name, session, stopped } of room.participants) {
    if (!session || !(stopped || (session.state === 'stopped' && session.detail))) continue;
    warn(
      `${printableLine(name)} is stopped. To let it go on, run: band agent play ${id} ${printableLine(name)}`,
    );
  }
}

export async function remove(roomId: string, name: string, options: OutputOptions): Promise<void> {
  const room = await withServer(async (client) => {
    const { id, participants } = await findRoom(client, roomId);
    const wanted = name.replace(/^@/, '').toLowerCase();
    const person = participants.find(
      (one) => one.kind === 'person' && [one.id, one.name.toLowerCase()].includes(wanted),
    );
    if (person) await client.request(removePerson, { roomId: id, person: person.id });
    else await client.request(removeParticipant, { roomId: id, agent: name });
    return { id };
  });
  const text = `Removed ${printableLine(name)} from room ${shortId(room.id)}.`;
  print(options, { type: 'removed', roomId: room.id, name }, text);
}

export async function leave(roomId: string, options: OutputOptions): Promise<void> {
  const id = await withServer(async (client) => {
    const [room, { person }] = await Promise.all([findRoom(client, roomId), client.request(getAccount, {})]);
    await client.request(removePerson, { roomId: room.id, person: person.id });
    return room.id;
  });
  print(options, { type: 'left', roomId: id }, `You and your agents have left room ${shortId(id)}.`);
}

export async function stop(roomId: string, agent: string, options: OutputOptions): Promise<void> {
  const room = await withServer((client) => client.request(stopSession, { roomId, agent }));
  const name = printableLine(agent);
  print(
    options,
    roomLine(room),
    `Stopped ${name}. To go on, run: band agent play ${shortId(room.id)} ${name}`,
  );
}

export async function play(roomId: string, agent: string, options: OutputOptions): Promise<void> {
  let isHostedNow = false;
  const room = await withServer(async (client) => {
    try {
      return await client.request(startSession, { roomId, agent });
    } catch (error) {
      // The agent is this machine's, and no window runs its room.
      if (!(error instanceof Refusal) || error.reason !== 'not-host') throw error;
      await openBackgroundWindow(client);
      isHostedNow = true;
      return client.request(startSession, { roomId, agent });
    }
  });
  const id = shortId(room.id);
  print(options, roomLine(room), [
    `Played ${printableLine(agent)}. "band people ${id}" shows how it fares.`,
    ...(isHostedNow ? [`The room runs in ${printableLine(room.folder ?? '')} until "band stop ${id}".`] : []),
  ]);
}

async function listParticipants(roomId: string, options: OutputOptions): Promise<void> {
  const { participants } = await withServer((client) => findRoom(client, roomId));
  const rows = participants.map((one) => {
    const owner = one.kind === 'agent' ? (one.owner?.name ?? 'you') : '';
    return [one.name, one.role ?? one.kind, owner, describeState(one)].map(printableLine);
  });
  print(
    options,
    participants.map((participant) => ({ type: 'participant', ...participant })),
    table([['NAME', 'ROLE', 'OWNER', 'STATE'].map(dim), ...rows]),
  );
}

function describeState({ session, remote, stopped }: Participant): string {
  if (stopped) return stopped.by ? `stopped by ${stopped.by}` : 'stopped';
  if (session) return session.state === 'stopped' && !session.detail ? 'no tool running' : session.state;
  if (!remote) return '';
  if (remote.presence === 'disconnected') return 'not connected';
  if (remote.state === 'stopped') return 'not running on its machine';
  return remote.presence === 'unknown' ? 'elsewhere' : `${remote.state ?? remote.presence} elsewhere`;
}

async function openBackgroundWindow(client: BandClient): Promise<void> {
  await client.request(openHost, { kind: 'terminal', folder: process.cwd(), trusted: true, detach: true });
}

async function findRoom(client: BandClient, start: string): Promise<Room> {
  const { rooms } = await client.request(listRooms, {});
  const [room, ...more] = rooms.filter(({ id }) => id.startsWith(start.trim().toLowerCase()));
  if (!room) throw new Refusal('not-found', `No room has the id ${start}. "band rooms" lists them.`);
  if (more.length > 0) throw wrongUsage(`${more.length + 1} rooms start with ${start}. Give more of the id.`);
  return room;
}

function roomLine(room: Room): JsonLine {
  return { type: 'room', ...room };
}
