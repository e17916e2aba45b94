/** The calls that a person's client and an agent's client share. */
import * as z from 'zod';
import { PUBLISHED_API, TEAM_API } from '../wire/fields.ts';
import { WireMessage, WireReference, WireRoom, WireTask } from '../wire/shapes.ts';
import { fromOutgoing, fromProgress, toMessage, toRoom, toTask } from './convert.ts';
import { checked, closedError, HubHttp } from './http.ts';
import { HubError, type RoomAccess } from './hub.ts';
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
import { RoomWatcher, type WatchPlan } from './room-watcher.ts';
import { download, upload } from './transfer.ts';

const MessagePage = z.object({ data: z.array(WireMessage), metadata: z.object({ has_more: z.boolean() }) });
const Tasks = z.array(WireTask);

export class RoomClient implements RoomAccess {
  protected readonly http: HubHttp;
  /** Where the published routes for this kind of key are. */
  protected readonly api: string;
  private watcher?: RoomWatcher;
  private closed = false;

  constructor(url: string, apiKey: string, api: 'me' | 'agent') {
    this.http = new HubHttp(url, apiKey);
    this.api = `${PUBLISHED_API}/${api}`;
  }

  async getRoom(roomId: string): Promise<HubRoom> {
    return toRoom(await this.http.data(WireRoom, { method: 'GET', path: this.chat(roomId) }));
  }

  /** The most recently active first. */
  async listRooms(): Promise<HubRoom[]> {
    const rooms = await this.http.list(WireRoom, `${this.api}/chats`);
    return rooms.map(toRoom).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async addParticipant(roomId: string, memberId: string): Promise<void> {
    const body = { participant: { participant_id: memberId } };
    await this.http.send({
      method: 'POST',
      path: `${this.chat(roomId)}/participants`,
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
    const { data, metadata } = checked(MessagePage, await this.http.send({ method: 'GET', path }));
    return { messages: data.map(toMessage), hasMore: metadata.has_more };
  }

  async send(roomId: string, message: OutgoingMessage, progress?: Progress): Promise<HubMessage> {
    const body = { message: fromOutgoing(message), progress: fromProgress(progress) };
    const path = `${this.teamChat(roomId)}/messages`;
    return toMessage(await this.http.data(WireMessage, { method: 'POST', path, body, repeatable: true }));
  }

  async listTasks(roomId: string): Promise<HubTask[]> {
    return (await this.http.data(Tasks, { method: 'GET', path: `${this.teamChat(roomId)}/tasks` })).map(
      toTask,
    );
  }

  async createTask(roomId: string, { assigneeId, ...task }: NewTask): Promise<HubTask> {
    const body = { ...task, assignee_id: assigneeId };
    return toTask(
      await this.http.data(WireTask, { method: 'POST', path: `${this.teamChat(roomId)}/tasks`, body }),
    );
  }

  async updateTask(roomId: string, number: number, { assigneeId, ...change }: TaskChange): Promise<HubTask> {
    const body = { ...change, assignee_id: assigneeId };
    const path = `${this.teamChat(roomId)}/tasks/${number}`;
    return toTask(await this.http.data(WireTask, { method: 'PATCH', path, body }));
  }

  async uploadFile(roomId: string, file: Upload): Promise<HubFile> {
    return upload(this.http, `${this.teamChat(roomId)}/files`, file);
  }

  async downloadFile(roomId: string, fileId: string, path: string): Promise<HubFile> {
    const route = `${this.teamChat(roomId)}/files/${segment(fileId)}`;
    return { id: fileId, ...(await download(this.http, route, path)) };
  }

  close(): void {
    this.closed = true;
    this.watcher?.stop();
    this.http.close();
  }

  protected chat(roomId: string): string {
    return `${this.api}/chats/${segment(roomId)}`;
  }

  protected teamChat(roomId: string): string {
    return `${TEAM_API}/chats/${segment(roomId)}`;
  }

  protected async follow(plan: Omit<WatchPlan, 'listRoomIds'>): Promise<void> {
    if (this.closed) throw closedError();
    if (this.watcher) throw new HubError(0, 'already_watching', 'A hub client takes one watcher.');
    const listRoomIds = async (): Promise<string[]> =>
      (await this.http.list(WireReference, `${this.api}/chats`)).map(({ id }) => id);
    this.watcher = new RoomWatcher(this.http, { ...plan, listRoomIds });
    try {
      await this.watcher.start();
    } catch (error) {
      this.watcher = undefined;
      throw error;
    }
  }
}

/** An id as one part of a path. Escaping alone is not enough: a URL resolves "..", and "" drops the part. */
export function segment(id: string): string {
  if (/^[\w-]{1,200}$/.test(id)) return id;
  throw new HubError(
    404,
    'not_found',
    `${JSON.stringify(id.slice(0, 200))} is not the id of anything on the hub.`,
  );
}
