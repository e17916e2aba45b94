/** Opens the file that a `path:line` link in a room names. */
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Refusal } from '../../server/protocol/index.ts';
import { openFile } from '../ui/shell.ts';
import { currentProject } from './project.ts';
import type { Relay } from './relay.ts';
import type { RoomList } from './room-list.ts';
import { fileInRoom } from './room-path.ts';

export function handleOpenFile(relay: Relay, rooms: RoomList): void {
  relay.handle(openFile, async ({ roomId, path, line, column = 1, agentId }) => {
    const room = rooms.get(roomId);
    if (!room?.folder) throw new Refusal('not-found', 'This chat has no folder on this machine.');
    const { root, way } = await fileInRoom({ ...room, folder: room.folder }, path, agentId);
    // A workspace may have been opened through a link. By its real path, a file would get a second tab.
    const base = (root === room.folder && rooms.here().includes(room) && currentProject().folder) || root;
    const file = vscode.Uri.file(join(base, way));
    const caret = line === undefined ? undefined : new vscode.Position(line - 1, column - 1);
    const options: vscode.TextDocumentShowOptions = { selection: caret && new vscode.Range(caret, caret) };
    await vscode.commands.executeCommand('vscode.open', file, options);
    return null;
  });
}
