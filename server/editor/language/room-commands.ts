/** The commands that act on a room, and the room that they mean when none is named. */
import {
  count,
  createRoom,
  ensureTeam,
  harnessTitles,
  limits,
  listRooms,
  markRead,
  Refusal,
  resumeRoom,
  sendMessage,
  setTrust,
  stopRooms,
  type Room,
} from '../../protocol/index.ts';
import { checkCanHost } from '../../team/hosting.ts';
import { Serial } from '../../team/serial.ts';
import type { Client } from '../client.ts';
import type { Rooms } from '../rooms/rooms.ts';
import { exactLine } from './approval-text.ts';
import { checkAtMost } from './command-arguments.ts';
import type { RoomDisplay } from './room-display.ts';
import type { Screen } from './screen.ts';
import type { WorkspaceWindow } from './workspace-window.ts';

export const NEW_ROOM = 'new';

interface RoomCommandParts {
  client: Client;
  rooms: Rooms;
  screen: Screen;
  display: RoomDisplay;
  workspace: WorkspaceWindow;
}

export class RoomCommands {
  /** The room that this editor last asked in, opened or started. */
  currentId: string | undefined;
  /** Two quick tasks make one room, and ask for trust once. */
  private readonly inOrder = new Serial();

  constructor(private readonly parts: RoomCommandParts) {}

  async ask(words: string[], signal: AbortSignal): Promise<{ roomId: string }> {
    const usage = 'band.ask "the task" ["new" or a room id]';
    checkAtMost(words, 2, usage);
    const [text = '', where] = words;
    if (text.trim() === '') throw new Refusal('invalid-input', `Give the task as text: ${usage}`);
    if (text.length > limits.messageCharacters) {
      const limit = count(limits.messageCharacters);
      throw new Refusal(
        'too-large',
        `The task is over the limit of ${limit} characters. Name the file instead.`,
      );
    }
    const { client, rooms } = this.parts;
    const isNew = where?.trim().toLowerCase() === NEW_ROOM;
    const named = where && !isNew ? await rooms.resolve(where) : undefined;
    return this.inOrder.run(async () => {
      await this.requireTrust(signal);
      const roomId = named ?? (isNew ? undefined : (await this.current())?.id);
      signal.throwIfAborted();
      const { room } = await (roomId
        ? client.call(sendMessage, { roomId, text })
        : this.create(text, signal));
      await this.enter(room);
      return { roomId: room.id };
    });
  }

  async openRoom(words: string[]): Promise<{ roomId: string; uri?: string }> {
    checkAtMost(words, 1, 'band.openRoom [room id]');
    const { client, rooms, display } = this.parts;
    const roomId = (await this.meant(words[0])).id;
    this.currentId = roomId;
    await client.call(markRead, { roomId, sequence: (await rooms.hub.getRoom(roomId)).lastSequence });
    return { roomId, uri: await display.show(roomId, { takeFocus: true }) };
  }

  async start(words: string[], signal: AbortSignal): Promise<{ roomId: string }> {
    checkAtMost(words, 1, 'band.start [room id]');
    const roomId = (await this.meant(words[0])).id;
    return this.inOrder.run(async () => {
      await this.requireTrust(signal);
      signal.throwIfAborted();
      const room = await this.parts.client.call(resumeRoom, { roomId });
      if (room.state === 'quiet') this.parts.screen.say(`Nothing waits in "${room.title}". Use band.ask.`);
      await this.enter(room);
      return { roomId };
    });
  }

  async stop(words: string[]): Promise<{ stopped: string[] }> {
    checkAtMost(words, 1, 'band.stop [room id]');
    const { client, screen } = this.parts;
    const room = words[0] ? await this.meant(words[0]) : await this.running();
    const { stopped } = room ? await client.call(stopRooms, { roomId: room.id }) : { stopped: [] };
    screen.say(
      room && stopped.length > 0 ? `Stopped "${room.title}". band.start carries on.` : 'No agent is running.',
    );
    return { stopped };
  }

  async trust(words: string[]): Promise<{ folder: string }> {
    checkAtMost(words, 0, 'band.trust');
    const { client, screen, workspace } = this.parts;
    const { folder } = await client.call(setTrust, { folder: await workspace.folder(), trusted: true });
    screen.say(`Agents may now run in ${folder} and all below it.`);
    return { folder };
  }

  /** The named room, or else the current one, or else the folder's newest. */
  async meant(named?: string): Promise<Room> {
    const { rooms } = this.parts;
    if (named) return rooms.describe(await rooms.resolve(named));
    const room = (await this.current()) ?? (await this.inFolder())[0];
    if (!room) throw new Refusal('not-found', 'This folder has no room yet. Start one with band.ask.');
    return room;
  }

  private async requireTrust(signal: AbortSignal): Promise<void> {
    const { client, screen, workspace } = this.parts;
    const window = await workspace.open();
    if (window.trusted || !workspace.usesStoredTrust) return checkCanHost(window);
    const folder = exactLine(window.folder);
    const question = `Trust ${folder} and all below it? Agents will read its files and may run its code.`;
    // A prompt that is never answered would otherwise hold up this task and every later one.
    const isMoot = AbortSignal.any([signal, workspace.untilTrusted]);
    const choice = await screen.choose(question, ['Trust', 'Cancel'], isMoot);
    signal.throwIfAborted();
    if (choice === 0) await client.call(setTrust, { folder: window.folder, trusted: true });
    if (window.trusted) return;
    throw new Refusal(
      'untrusted-folder',
      `This folder is not trusted. Run band.trust here, or "band trust" in ${folder}, and try again.`,
    );
  }

  private async create(text: string, signal: AbortSignal): Promise<{ room: Room }> {
    const { client, screen } = this.parts;
    const { agents, created } = await client.call(ensureTeam, {});
    const team = agents.map(({ name, harness }) => `${name} on ${harnessTitles[harness]}`).join(' and ');
    if (created) screen.say(`Made a team: ${team}. Change it with "band agent".`);
    signal.throwIfAborted();
    return client.call(createRoom, { text, with: agents.map(({ name }) => name) });
  }

  private async enter({ id, state, detail }: Room): Promise<void> {
    const isNewHere = id !== this.currentId;
    this.currentId = id;
    if (state === 'waiting' && detail) this.parts.screen.say(detail);
    if (isNewHere) await this.parts.display.show(id, { takeFocus: false });
  }

  private async current(): Promise<Room | undefined> {
    if (this.currentId === undefined) return undefined;
    return (await this.parts.rooms.list()).find(({ id, archived }) => id === this.currentId && !archived);
  }

  private async running(): Promise<Room | undefined> {
    const hosted = (await this.inFolder()).filter(({ hostId }) => hostId !== null);
    const current = hosted.find(({ id }) => id === this.currentId);
    if (current || hosted.length <= 1) return current ?? hosted[0];
    const list = hosted.map(({ id, title }) => `"${id.slice(0, 8)}" (${title})`).join(', ');
    throw new Refusal('invalid-input', `${hosted.length} rooms are running. Give band.stop one of: ${list}.`);
  }

  /** Newest first. */
  private async inFolder(): Promise<Room[]> {
    const { client, workspace } = this.parts;
    const { rooms } = await client.call(listRooms, { folder: await workspace.folder() });
    return rooms.filter(({ archived }) => !archived);
  }
}
