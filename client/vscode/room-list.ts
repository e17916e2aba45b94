/** The window's own copy of the rooms, which stays current whether or not the sidebar was ever opened. */
import * as vscode from 'vscode';
import * as protocol from '../../server/protocol/index.ts';
import type { ServerConnection } from './connection.ts';

export class RoomList implements vscode.Disposable {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  /** Null marks a deleted room, which a list that was on its way must not bring back. */
  private rooms = new Map<string, protocol.Room | null>();
  private readonly lifetime: vscode.Disposable;

  constructor(
    private readonly connection: ServerConnection,
    output: vscode.LogOutputChannel,
  ) {
    const reload = (): void => {
      this.rooms = new Map();
      this.changes.fire();
      if (connection.link.state !== 'connected') return;
      this.load().catch((error) => output.warn(`The chats were not listed: ${protocol.errorMessage(error)}`));
    };
    this.lifetime = vscode.Disposable.from(
      this.changes,
      connection.on(protocol.roomChanged, ({ room }) => this.set(room.id, room)),
      connection.on(protocol.roomRemoved, ({ roomId }) => this.set(roomId, null)),
      connection.onDidChangeLink(reload),
      // What was asked while the hub was away has failed.
      connection.on(protocol.accountChanged, ({ account, switched }) => {
        if (!switched && account.state === 'online') reload();
      }),
    );
  }

  get(roomId: string): protocol.Room | undefined {
    return this.rooms.get(roomId) ?? undefined;
  }

  /** The rooms of this window's folder. */
  here(): protocol.Room[] {
    const { link } = this.connection;
    if (link.state !== 'connected') return [];
    return [...this.rooms.values()].filter((room): room is protocol.Room => room?.folder === link.folder);
  }

  dispose(): void {
    this.lifetime.dispose();
  }

  private async load(): Promise<void> {
    const known = this.rooms;
    await this.connection.request(protocol.watchServer, {});
    const { rooms } = await this.connection.request(protocol.listRooms, {});
    for (const room of rooms) if (!known.has(room.id)) known.set(room.id, room);
    this.changes.fire();
  }

  private set(roomId: string, room: protocol.Room | null): void {
    this.rooms.set(roomId, room);
    this.changes.fire();
  }
}
