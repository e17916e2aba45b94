/** What agents changed: the sidebar's way into the diff editor, and the commands to show changes and undo a turn. */
import * as vscode from 'vscode';
import * as protocol from '../../../server/protocol/index.ts';
import { openChanges } from '../../ui/shell.ts';
import type { Attention } from '../attention.ts';
import type { ServerConnection } from '../connection.ts';
import { hostedFolder } from '../hosted-folder.ts';
import type { Relay } from '../relay.ts';
import { toastText } from '../toast-text.ts';
import { choose, type Choice } from './choose.ts';
import { ChangeComments } from './comments.ts';
import { ChangeDocuments } from './documents.ts';
import { ChangesEditor } from './editor.ts';
import { pathsOf, Undo } from './undo.ts';

interface ChangesParts {
  connection: ServerConnection;
  relay: Relay;
  attention: Attention;
  state: vscode.Memento;
}

type RoomCommand = (room: protocol.Room, turns: protocol.ChangesEntry[]) => Promise<void>;

export function registerChanges({ connection, relay, attention, state }: ChangesParts): vscode.Disposable {
  const documents = new ChangeDocuments(connection);
  const editor = new ChangesEditor(connection, documents);
  const undo = new Undo(connection);

  relay.handle(openChanges, async ({ roomId, scope, path }) => {
    await editor.open({ roomId, scope }, path);
    return null;
  });

  const register = (name: string, run: RoomCommand): vscode.Disposable =>
    vscode.commands.registerCommand(name, async () => {
      try {
        const room = await meantRoom(connection, attention.roomId);
        if (!room) return;
        await run(room, (await connection.request(protocol.listChangedTurns, { roomId: room.id })).turns);
      } catch (error) {
        void vscode.window.showWarningMessage(toastText(protocol.errorMessage(error)));
      }
    });

  return vscode.Disposable.from(
    documents,
    undo,
    new ChangeComments(connection, state),
    register('band.showChanges', async (room, turns) => {
      const scope = await choose(`Show changes in "${room.title}"`, scopesOf(room, turns));
      if (scope) await editor.open({ roomId: room.id, scope });
    }),
    register('band.undoTurn', async (room, turns) => {
      const choices = turns.filter(({ undone }) => !undone).map((turn) => turnChoice(turn, turn));
      if (choices.length === 0) throw new Error(`"${room.title}" has no turn whose changes can be undone.`);
      const turn = await choose(`Undo a turn in "${room.title}"`, choices);
      if (turn) await undo.run(turn);
    }),
  );
}

/** The one that the sidebar has open, the folder's only one, or else the person's choice. */
async function meantRoom(
  connection: ServerConnection,
  openId: string | null,
): Promise<protocol.Room | undefined> {
  const folder = await hostedFolder(connection);
  const { rooms } = await connection.request(protocol.listRooms, {});
  const open = rooms.find(({ id }) => id === openId);
  if (open) return open;
  const here = rooms.filter((room) => room.folder === folder && !room.archived);
  if (here.length === 0) throw new Error('This folder has no chat yet. Start one with "Band: New Chat".');
  if (here.length === 1) return here[0];
  const choices = here.map((room) => ({
    label: room.title,
    description: timeOf(room.updatedAt),
    value: room,
  }));
  return choose('Choose a chat', choices);
}

function scopesOf(
  { worktrees = [] }: protocol.Room,
  turns: protocol.ChangesEntry[],
): Choice<protocol.ChangeScope>[] {
  const tasks = [...new Set(turns.flatMap(({ taskNumbers }) => taskNumbers))].sort((a, b) => a - b);
  type Scope = Choice<protocol.ChangeScope>;
  return [
    { label: 'The latest request', description: 'from its start to now', value: { of: 'request' } },
    ...worktrees
      .filter(({ hasUnlandedWork }) => hasUnlandedWork)
      .map(({ name, agentId }): Scope => {
        return {
          label: `${name}'s worktree`,
          description: 'not landed',
          value: { of: 'worktree', agent: agentId },
        };
      }),
    ...tasks.map((number): Scope => ({ label: `Task ${number}`, value: { of: 'task', number } })),
    ...turns.map((turn): Scope => turnChoice(turn, { of: 'turn', turnId: turn.turnId })),
  ];
}

function turnChoice<const Value>(turn: protocol.ChangesEntry, value: Value): Choice<Value> {
  return {
    label: protocol.describeTurnChanges(turn),
    description: timeOf(turn.at),
    detail: pathsOf(turn),
    value,
  };
}

function timeOf(at: number): string {
  return new Date(at).toLocaleString(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });
}
