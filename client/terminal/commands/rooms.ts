/** `band rooms`, `log`, `send` and `stop`. */
import {
  hasCost,
  shortCost,
  sumCosts,
  listRooms,
  oneLine,
  type Room,
  roomHistory,
  sendMessage,
  stopRooms,
} from '../../sdk/index.ts';
import { withServer } from '../connection.ts';
import { readBack } from '../../sdk/history.ts';
import { readMessage } from '../input.ts';
import { entryLines } from '../json-lines.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { sendOnce } from '../run/outage.ts';
import { showCostNotes } from '../show/cost.ts';
import { showEntry } from '../show/entries.ts';
import { dim, yellow } from '../show/style.ts';
import { dateAndTime, indented, printable, printableLine, shortId, table } from '../show/text.ts';
import { shownState } from '../show/work.ts';
import { noteLocalSessions } from './account.ts';

export async function list(options: OutputOptions): Promise<void> {
  const { rooms } = await withServer((client) => client.request(listRooms, {}));
  const rows = rooms.map((room) =>
    [
      shortId(room.id),
      shownState(room),
      dateAndTime(room.updatedAt),
      hasCost(room.cost) ? shortCost(room.cost) : '',
      oneLine(room.title, 40),
      room.folder ?? '',
    ].map(printableLine),
  );
  const [heading = '', ...lines] = table([
    ['ROOM', 'STATE', 'UPDATED', 'COST', 'TITLE', 'FOLDER'].map(dim),
    ...rows,
  ]);
  const explained = lines.flatMap((line, index) => [line, ...showDetail(rooms[index])]);
  const total = sumCosts(rooms.map(({ cost }) => cost));
  print(
    options,
    rooms.map((room) => ({ type: 'room', ...room })),
    rows.length > 0
      ? [heading, ...explained, ...showCostNotes(total)]
      : 'No rooms yet. Start one with: band run "TASK"',
  );
  if (total.priceProblem) warn(total.priceProblem);
}

export async function log(roomId: string, options: OutputOptions & { activity?: boolean }): Promise<void> {
  const query = { roomId, filter: options.activity ? {} : { types: ['message' as const] } };
  const { entries, rooms } = await withServer(async (client) => ({
    // The state is read first, so that a quiet room's last message is never missing.
    ...(await client.request(listRooms, {})),
    entries: await readBack(client, query, await client.request(roomHistory, query)),
  }));
  const lines = options.json ? [] : entries.flatMap((entry) => showEntry(entry, { withTime: true }));
  const spacedOnce = lines.filter(
    (line, index) => line !== '' || (lines[index - 1] && lines.length > index + 1),
  );
  print(options, entries.flatMap(entryLines), spacedOnce);

  const room = rooms.find(({ id }) => id.startsWith(roomId.trim().toLowerCase()));
  if (options.activity && room?.cost.priceProblem) warn(room.cost.priceProblem);
  if (!room || shownState(room) === 'quiet') return;
  const state = `Room state: ${shownState(room)}`;
  if (options.json) warn([state, ...indented(room.detail ?? room.unverified ?? '')].join('\n').trimEnd());
  else print(options, [], ['', yellow(state), ...showDetail(room)]);
}

function showDetail(room: Room | undefined): string[] {
  const unlanded = (room?.worktrees ?? []).flatMap(({ name, path, hasUnlandedWork }) =>
    hasUnlandedWork && room?.state !== 'working' ? `${name} has work in ${path} that has not landed.` : [],
  );
  const lines = [room?.detail ?? room?.unverified, ...unlanded].filter((line) => line !== undefined);
  return lines.flatMap((line) => indented(printable(line))).map(yellow);
}

export async function send(roomId: string, argument: string, options: OutputOptions): Promise<void> {
  const text = await readMessage(argument, 'message');
  const { room, message } = await withServer((client) =>
    sendOnce((idempotencyKey) => client.request(sendMessage, { roomId, text, idempotencyKey })),
  );
  const recipients = message.mentions.length > 0 ? ` to ${printableLine(message.mentions.join(', '))}` : '';
  print(options, entryLines(message), `Sent${recipients}.`);

  for (const { name, remote, stopped } of room.participants) {
    if (!message.mentions.includes(name)) continue;
    if (stopped) warn(`${printableLine(name)} is stopped, so the message waits until it is played.`);
    else if (remote?.presence === 'disconnected')
      warn(`${printableLine(name)} is not connected, so the message waits.`);
    else if (remote?.state === 'stopped')
      warn(`${printableLine(name)} is not running in this room on its machine, so the message may wait.`);
  }
  const isForAgent = room.participants.some(
    ({ name, session }) => session && message.mentions.includes(name),
  );
  if (room.hostId !== null || !isForAgent) return;
  const place = room.folder === null ? ' in your project' : ` in ${printableLine(room.folder)}`;
  print(
    options,
    { type: 'waiting', roomId: room.id, folder: room.folder },
    `The message waits, because no window hosts this room. To deliver it, run this${place}:\n` +
      `  band run --room ${shortId(room.id)}`,
  );
}

export async function stop(roomId: string | undefined, options: OutputOptions): Promise<void> {
  const { stopped } = await withServer((client) =>
    client.request(stopRooms, { roomId }).finally(() => noteLocalSessions(client)),
  );
  const lines = stopped.map(shortId).map((id) => `Stopped room ${id}. Carry on with: band run --room ${id}`);
  print(options, { type: 'stopped', rooms: stopped }, lines.length > 0 ? lines : 'No agent was running.');
}
