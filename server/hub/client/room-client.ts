/** The calls that a person's client and an agent's client share. */
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { TEAM_API } from '../wire/fields.ts';
import { WireMessage, WireRoom, WireTask } from '../wire/shapes.ts';
import { checked } from './answers.ts';
import { fromOutgoing, fromProgress, toMessage, toRoom, toTask } from './convert.ts';
import type { RoomAccess } from './hub.ts';
import { segment, type Line } from './line.ts';
import type {
  HubFile,
  HubMessage,
  HubRoom,
  HubTask,
  MessageRange,
  NewTask,
  OutgoingMessage,
  Progress,
  TaskChange,
  Upload,
} from './model.ts';
import { download, upload } from './transfer.ts';

const MessagePage = z.object({ data: z.array(WireMessage), metadata: z.object({ has_more: z.boolean() }) });
const Tasks = z.array(WireTask);

export class RoomClient implements RoomAccess {
  constructor(protected readonly line: Line) {}

  async getRoom(roomId: string): Promise<HubRoom> {
    return toRoom(await this.line.http.data(WireRoom, { method: 'GET', path: this.line.chat(roomId) }));
  }

  /** The most recently active first. */
  async listRooms(): Promise<HubRoom[]> {
    const rooms = await this.line.http.list(WireRoom, `${this.line.api}/chats`);
    return rooms.map(toRoom).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async addParticipant(roomId: string, memberId: string): Promise<void> {
    const body = { participant: { participant_id: memberId } };
    await this.line.http.send({
      method: 'POST',
      path: `${this.line.chat(roomId)}/participants`,
      body,
      repeatable: true,
    });
  }

  async listMessages(
    roomId: string,
    range: MessageRange,
  ): Promise<{ messages: HubMessage[]; hasMore: boolean }> {
    const { before, after, limit, senderIds, types, omitToolsOf } = range;
    const fields = { before, after, limit, types, sender_ids: senderIds, omit_tools_of: omitToolsOf };
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(fields)) {
      if (value !== undefined && String(value) !== '') search.set(name, String(value));
    }
    const path = `${this.teamChat(roomId)}/messages?${search.toString()}`;
    const { data, metadata } = checked(MessagePage, await this.line.http.send({ method: 'GET', path }));
    return { messages: data.map(toMessage), hasMore: metadata.has_more };
  }

  async send(roomId: string, message: OutgoingMessage, progress?: Progress): Promise<HubMessage> {
    const body = { message: fromOutgoing(message), progress: fromProgress(progress) };
    const path = `${this.teamChat(roomId)}/messages`;
    return toMessage(
      await this.line.http.data(WireMessage, { method: 'POST', path, body, repeatable: true }),
    );
  }

  async listTasks(roomId: string): Promise<HubTask[]> {
    return (await this.line.http.data(Tasks, { method: 'GET', path: `${this.teamChat(roomId)}/tasks` })).map(
      toTask,
    );
  }

  async createTask(roomId: string, { assigneeId, ...task }: NewTask): Promise<HubTask> {
    const body = { ...task, assignee_id: assigneeId, idempotency_key: randomUUID() };
    return toTask(
      await this.line.http.data(WireTask, {
        method: 'POST',
        path: `${this.teamChat(roomId)}/tasks`,
        body,
        repeatable: true,
      }),
    );
  }

  async updateTask(roomId: string, number: number, { assigneeId, ...change }: TaskChange): Promise<HubTask> {
    const body = { ...change, assignee_id: assigneeId };
    const path = `${this.teamChat(roomId)}/tasks/${number}`;
    // A second copy of a comment would show in the task's history.
    const repeatable = change.comment === undefined;
    return toTask(await this.line.http.data(WireTask, { method: 'PATCH', path, body, repeatable }));
  }

  async uploadFile(roomId: string, file: Upload): Promise<HubFile> {
    return upload(this.line.http, `${this.teamChat(roomId)}/files`, file);
  }

  async downloadFile(roomId: string, fileId: string, path: string): Promise<HubFile> {
    const route = `${this.teamChat(roomId)}/files/${segment(fileId)}`;
    return { id: fileId, ...(await download(this.line.http, route, path)) };
  }

  close(): void {
    this.line.close();
  }

  protected teamChat(roomId: string): string {
    return `${TEAM_API}/chats/${segment(roomId)}`;
  }
}
