/** One editor's standard LSP features. It stays silent, and is no window, until the person runs a command. */
import {
  ErrorCodes,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  type CancellationToken,
} from 'vscode-languageserver';
import {
  errorMessage,
  hostAlert,
  hostAttention,
  LanguageClientOptions,
  type Alert,
} from '../../protocol/index.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import type { Rooms } from '../rooms/rooms.ts';
import { adviceFor } from './advice.ts';
import { ApprovalCommands } from './approval-commands.ts';
import { ApprovalPrompts } from './approval-prompts.ts';
import { COMMANDS, takesActionLiterals, type CommandName } from './capabilities.ts';
import { codeActionsFor } from './code-actions.ts';
import { wordsOf } from './command-arguments.ts';
import type { Documents } from './documents.ts';
import { Progress } from './progress.ts';
import { RoomCommands } from './room-commands.ts';
import { RoomDisplay } from './room-display.ts';
import { Screen } from './screen.ts';
import { codeAction, didChange, didClose, didOpen, executeCommand } from './standard-messages.ts';
import type { Transcripts } from './transcripts.ts';
import { WorkCommands } from './work-commands.ts';
import type { WorkspaceWindow } from './workspace-window.ts';

export interface SessionParts {
  client: Client;
  team: Team;
  rooms: Rooms;
  feed: RoomFeed;
  transcripts: Transcripts;
  documents: Documents;
  workspace: WorkspaceWindow;
}

export class LanguageSession {
  private readonly screen: Screen;
  private readonly prompts: ApprovalPrompts;
  private readonly progress: Progress;
  private readonly roomCommands: RoomCommands;
  private readonly approvalCommands: ApprovalCommands;
  private readonly workCommands: WorkCommands;
  private readonly isPlugin: boolean;
  /** Whether the server speaks for this window: false for a plugin, and for a client that opened its own. */
  private presents = false;

  constructor(private readonly parts: SessionParts) {
    const { client, team, rooms, workspace } = parts;
    const { connection, lifecycle } = client.peer;
    const greeting = lifecycle.greeting ?? {};
    const isPlugin =
      LanguageClientOptions.safeParse(greeting.initializationOptions).data?.band?.plugin ?? false;
    const screen = new Screen(connection, greeting, AbortSignal.any([client.closed, lifecycle.shutDown]));
    const display = new RoomDisplay({ ...parts, screen, isPlugin });
    this.isPlugin = isPlugin;
    this.screen = screen;
    this.prompts = new ApprovalPrompts(client, team, screen, display);
    this.roomCommands = new RoomCommands({ client, rooms, screen, display, workspace });
    this.approvalCommands = new ApprovalCommands(client, team, screen, workspace);
    this.workCommands = new WorkCommands(client, screen, this.roomCommands);
    this.progress = new Progress({
      ...parts,
      screen,
      isPlugin,
      concerns: ({ id, hostId }) => id === this.roomCommands.currentId || hostId === client.window?.id,
    });
  }

  serve(): void {
    const { client, team, documents, workspace } = this.parts;
    client.receive(didOpen, ({ textDocument: { uri, text, languageId } }) =>
      documents.open(uri, { text, language: languageId ?? undefined }),
    );
    client.receive(didChange, ({ textDocument, contentChanges }) => {
      documents.change(textDocument.uri, contentChanges);
      // A transcript changes when the editor loads it again, with nobody at the keys.
      if (!this.parts.transcripts.holds(textDocument.uri)) this.noteAttention();
    });
    client.receive(didClose, ({ textDocument }) => documents.close(textDocument.uri));
    client.handle(codeAction, (params, token) =>
      cancellable(token, async () =>
        codeActionsFor(params, {
          document: await documents.read(params.textDocument.uri),
          folder: await workspace.folder().catch(() => ''),
          approvals: await this.approvalCommands.answerable(),
          hasCurrentRoom: this.roomCommands.currentId !== undefined,
          takesLiterals: takesActionLiterals(client.peer.lifecycle.greeting ?? {}),
        }),
      ),
    );
    client.handle(executeCommand, ({ command, arguments: given }, token) =>
      cancellable(token, (signal) => this.execute(command, given, signal)),
    );

    client.peer.initialized
      .then(() => (this.isPlugin ? this.progress.watch() : this.inherit()))
      .catch((error: unknown) => team.services.log(errorMessage(error)));
  }

  /** Restarting an editor, or its language servers, must not cost the agents their work. */
  private async inherit(): Promise<void> {
    const { client, rooms, workspace } = this.parts;
    if (!(await workspace.hasInheritance()) || client.window) return;
    await this.becomeWindow();
    const isOurs = ({ hostId }: { hostId: string | null }): boolean => hostId === client.window?.id;
    const inherited = (await rooms.list()).filter(isOurs);
    for (const room of inherited) this.progress.update(room);
    this.roomCommands.currentId ??= inherited.find(({ state }) => state !== 'quiet')?.id;
  }

  private async execute(command: string, given: unknown, signal: AbortSignal): Promise<unknown> {
    const { roomCommands, approvalCommands, workCommands, screen } = this;
    const commands: Record<CommandName, (words: string[]) => Promise<object>> = {
      'band.ask': (words) => roomCommands.ask(words, signal),
      'band.openRoom': (words) => roomCommands.openRoom(words),
      'band.start': (words) => roomCommands.start(words, signal),
      'band.stop': (words) => roomCommands.stop(words),
      'band.trust': (words) => roomCommands.trust(words),
      'band.approve': (words) => approvalCommands.approve(words),
      'band.deny': (words) => approvalCommands.deny(words),
      'band.undo': (words) => workCommands.undo(words),
      'band.accept': (words) => workCommands.accept(words),
      'band.budget': (words) => workCommands.budget(words),
    };
    try {
      const name = COMMANDS.find((known) => known === command);
      if (!name) {
        const message = `Band has no command ${command}. It has ${COMMANDS.join(', ')}.`;
        throw new ResponseError(ErrorCodes.InvalidParams, message, { reason: 'invalid-input' });
      }
      const words = wordsOf(name, given);
      await this.becomeWindow();
      signal.throwIfAborted();
      const result = await commands[name](words);
      // The room may have been at work already, with no change to come for a while.
      if ('roomId' in result) this.progress.update(await this.parts.rooms.describe(String(result.roomId)));
      return result;
    } catch (error) {
      // Such an editor, as Helix, only logs a command's error.
      if (!screen.capabilities.window?.showMessage && !signal.aborted)
        screen.say(errorMessage(error), MessageType.Error);
      throw error;
    }
  }

  private async becomeWindow(): Promise<void> {
    const { client, workspace } = this.parts;
    if (!this.isPlugin && !client.window) {
      this.presents = true;
      client.divert(hostAlert, (alert) => void this.present(alert));
    }
    this.progress.watch();
    await workspace.open();
    this.noteAttention();
  }

  private async present(alert: Alert): Promise<void> {
    if (alert.type === 'approval') return this.prompts.ask(alert.approvalId);
    if (alert.type === 'interrupted')
      return this.screen.say(
        `${alert.text} Use band.start "${alert.roomId.slice(0, 8)}".`,
        MessageType.Warning,
      );
    // What follows is only an excerpt, so the person turns to the transcript next.
    await this.parts.transcripts.flush(alert.roomId);
    if (alert.type === 'mention') return this.screen.say(alert.text);
    const isCurrent = alert.roomId === this.roomCommands.currentId;
    const room = await this.parts.rooms.describe(alert.roomId).catch(() => undefined);
    if (isCurrent && room?.state === 'paused' && room.detail?.endsWith(alert.text))
      return this.progress.sayWhyStuck(room);
    const advice = isCurrent && room ? adviceFor(room) : `Use band.openRoom "${alert.roomId.slice(0, 8)}".`;
    this.screen.say(`${alert.text} ${advice}`, MessageType.Warning);
  }

  /** LSP has no word for focus, so typing and commands stand for it. */
  private noteAttention(): void {
    if (this.presents)
      this.parts.client.call(hostAttention, { focused: true, roomId: null }).catch(() => undefined);
  }
}

/** Answers as cancelled at once. The work itself ends at its next look at the signal. */
async function cancellable<Result>(
  token: CancellationToken,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const cancelled = new ResponseError(LSPErrorCodes.RequestCancelled, 'The request was cancelled.');
  if (token.isCancellationRequested) throw cancelled;
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    token.onCancellationRequested(() => {
      controller.abort(cancelled);
      reject(cancelled);
    });
    work(controller.signal).then(resolve, reject);
  });
}
