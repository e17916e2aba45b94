/** What a person and their agents know together of a published hub. It is all read with the person's credential. */
import { EventEmitter } from 'node:events';
import { hasStatus } from '../answers.ts';
import type { Line } from '../line.ts';
import type { HubRoom, HubTask } from '../model.ts';
import { Members } from './members.ts';
import { RoomCopy } from './room-copy.ts';
import * as shapes from './shapes.ts';

/** Each room costs several calls, and the hub's rate limits are not published. */
const ROOMS_AT_ONCE = 4;

/** Only an agent's key opens the task routes. */
export interface TaskReader {
  agentId(): Promise<string>;
  listTasks(roomId: string): Promise<HubTask[]>;
}

export class Mirror {
  /** Changes that the hub knows nothing of, or may not push. */
  readonly events = new EventEmitter<{
    room: [roomId: string];
    tasks: [roomId: string];
    receipts: [roomId: string, messageId: string];
    resumed: [roomId: string];
  }>();
  readonly members: Members;
  readonly taskReaders = new Set<TaskReader>();
  private readonly rooms = new Map<string, RoomCopy>();

  constructor(private readonly line: Line) {
    this.members = new Members(line);
    this.events.setMaxListeners(0);
  }

  room(roomId: string): RoomCopy {
    const known = this.rooms.get(roomId);
    if (known) return known;
    const room: RoomCopy = new RoomCopy(this.line, this.members, roomId, () => {
      this.events.emit('room', roomId);
      if (!room.guard.pause) this.events.emit('resumed', roomId);
    });
    this.rooms.set(roomId, room);
    return room;
  }

  forget(roomId: string): void {
    this.rooms.delete(roomId);
  }

  async getRoom(roomId: string): Promise<HubRoom> {
    return this.describe(
      await this.line.http.data(shapes.Room, { method: 'GET', path: this.line.chat(roomId) }),
    );
  }

  /** The most recently active first. */
  async listRooms(): Promise<HubRoom[]> {
    const headings = await this.line.http.list(shapes.Room, `${this.line.api}/chats`);
    const rooms: HubRoom[] = [];
    const work = async (): Promise<void> => {
      for (let heading; (heading = headings.pop());) {
        try {
          rooms.push(await this.describe(heading));
        } catch (error) {
          if (!hasStatus(error, 404)) throw error;
        }
      }
    };
    await Promise.all(Array.from({ length: ROOMS_AT_ONCE }, work));
    return rooms.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** None, unless one of the participants is an agent with a client here. */
  async listTasks(roomId: string, participants: { id: string }[]): Promise<HubTask[]> {
    for (const reader of this.taskReaders) {
      try {
        const agentId = await reader.agentId();
        if (participants.some(({ id }) => id === agentId)) return await reader.listTasks(roomId);
      } catch (error) {
        // An agent that was deleted or closed must not cost the person the room.
        if (!hasStatus(error, 401, 403) && this.taskReaders.has(reader)) throw error;
      }
    }
    return [];
  }

  private async describe(heading: shapes.Room): Promise<HubRoom> {
    const room = await this.room(heading.id).describe(heading);
    const tasks = await this.listTasks(room.id, room.participants);
    const openTasks = tasks.filter(({ status }) => status !== 'completed' && status !== 'cancelled').length;
    return { ...room, openTasks };
  }
}
