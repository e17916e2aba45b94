/** Shows each room at work as one `$/progress`, from its first turn to its rest, and says why one is stuck. */
import { randomUUID } from 'node:crypto';
import { MessageType } from 'vscode-languageserver';
import {
  errorMessage,
  oneLine,
  resultTitles,
  stopRooms,
  type Participant,
  type Room,
  type RoomEvent,
  type ToolEntry,
} from '../../protocol/index.ts';
import { describeCall, printableLine } from '../../protocol/plain-text.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import { adviceFor } from './advice.ts';
import type { ProgressValue, Screen } from './screen.ts';
import { cancelProgress } from './standard-messages.ts';
import type { Transcripts } from './transcripts.ts';

const TITLE_CHARACTERS = 40;
const CALL_CHARACTERS = 60;

interface Work {
  room: Room;
  /** The running tool call of each agent. */
  calls: Map<string, ToolEntry>;
  isChecking?: boolean;
  /** Set once the editor has agreed to show it. */
  token?: string;
  message?: string;
}

interface ProgressParts {
  client: Client;
  team: Team;
  feed: RoomFeed;
  screen: Screen;
  transcripts: Transcripts;
  /** Whether a room is this editor's business. */
  concerns: (room: Room) => boolean;
  /** A plugin says itself why a room is stuck. */
  isPlugin: boolean;
}

export class Progress {
  private readonly working = new Map<string, Work>();
  /** By room id: the last warning since it was at work. */
  private readonly warnings = new Map<string, string>();
  private readonly inOrder = new Serial();
  private isWatching = false;

  constructor(private readonly parts: ProgressParts) {}

  /** Call it after `initialize`, during which the library registers a handler of its own for cancelling. */
  watch(): void {
    if (this.isWatching) return;
    this.isWatching = true;
    const { client, team, feed, screen } = this.parts;
    client.receive(cancelProgress, ({ token }) => {
      const work = [...this.working.values()].find((one) => one.token === token);
      if (work) this.report(client.call(stopRooms, { roomId: work.room.id }));
    });
    const onRoom = (room: Room): void => this.update(room);
    const onRemoved = (roomId: string): void => this.end(roomId, 'Deleted');
    const onActivity = (roomId: string, event: RoomEvent): void => this.noteActivity(roomId, event);
    feed.events.on('changed', onRoom).on('removed', onRemoved);
    team.services.activity.events.setMaxListeners(0).on('event', onActivity);
    screen.closed.addEventListener('abort', () => {
      if (!client.peer.closed.aborted) screen.endProgress();
    });
    client.onClose(() => {
      feed.events.off('changed', onRoom).off('removed', onRemoved);
      team.services.activity.events.off('event', onActivity);
    });
  }

  update(room: Room): void {
    const { concerns, isPlugin } = this.parts;
    const known = this.working.get(room.id);
    if (room.state === 'working' || room.state === 'needs-approval') {
      if (known) this.show(Object.assign(known, { room }));
      else if (concerns(room)) this.begin({ room, calls: new Map() });
    } else if (known) {
      const rest = room.unverified === undefined ? 'Done' : resultTitles.unverified;
      this.end(room.id, room.state === 'quiet' ? rest : (room.detail ?? 'Stopped'));
      if (!isPlugin && (room.state === 'failed' || room.state === 'paused')) this.sayWhyStuck(room);
    }
  }

  /** Only once, since a pause at a budget also comes as an alert. */
  sayWhyStuck(room: Room): void {
    const warning = `${room.detail ?? `The room has ${room.state}.`} ${adviceFor(room)}`;
    if (this.warnings.get(room.id) !== warning) this.parts.screen.say(warning, MessageType.Warning);
    this.warnings.set(room.id, warning);
  }

  private noteActivity(roomId: string, event: RoomEvent): void {
    const work = this.working.get(roomId);
    if (!work || event.type !== 'entry') return;
    const { entry } = event;
    if (entry.type === 'checks') work.isChecking = entry.state === 'running';
    else if (entry.type !== 'tool') return;
    else if (entry.state === 'running') work.calls.set(entry.agent.id, entry);
    else if (work.calls.get(entry.agent.id)?.id === entry.id) work.calls.delete(entry.agent.id);
    this.show(work);
  }

  private begin(work: Work): void {
    const { screen } = this.parts;
    this.working.set(work.room.id, work);
    this.warnings.delete(work.room.id);
    if (!screen.capabilities.window?.workDoneProgress) return;
    const begin = async (): Promise<void> => {
      const token = randomUUID();
      await screen.request('window/workDoneProgress/create', { token });
      Object.assign(work, { token, message: describeWork(work) });
      const title = `Band: ${printableLine(oneLine(work.room.title, TITLE_CHARACTERS))}`;
      await this.send(work, { kind: 'begin', title, message: work.message, cancellable: true });
    };
    this.report(this.inOrder.run(begin));
  }

  private show(work: Work): void {
    const show = async (): Promise<void> => {
      const message = describeWork(work);
      if (message === work.message) return;
      work.message = message;
      await this.send(work, { kind: 'report', message, cancellable: true });
    };
    this.report(this.inOrder.run(show));
  }

  private end(roomId: string, message: string): void {
    const work = this.working.get(roomId);
    this.working.delete(roomId);
    if (work)
      this.report(this.inOrder.run(() => this.send(work, { kind: 'end', message: printableLine(message) })));
  }

  /** The transcript is written first, so that an editor can take progress as its cue to load the file again. */
  private async send({ room, token }: Work, value: ProgressValue): Promise<void> {
    if (token === undefined) return;
    await this.parts.transcripts.flush(room.id);
    this.parts.screen.showProgress(token, value);
  }

  private report(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.parts.team.services.log(`Progress: ${errorMessage(error)}`));
  }
}

function describeWork({ room, calls, isChecking }: Work): string {
  const describe = ({ id, name, session, remote }: Participant): string[] => {
    const [state, call] = [session?.state ?? remote?.state, calls.get(id)];
    if (state === 'starting') return [`${name} is starting`];
    if (state === 'needs-approval') return [`${name} waits for an answer`];
    if (state !== 'working') return [];
    return [call ? `${name}: ${oneLine(describeCall(call), CALL_CHARACTERS)}` : `${name} is working`];
  };
  const doings = [...room.participants.flatMap(describe), ...(isChecking ? ['Checks are running'] : [])];
  return printableLine(doings.join(' · ') || 'Waiting for the team');
}
