/** Which window hosts which room, and what becomes of a room when its window goes. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { Environment } from '../harness/coding-agent.ts';
import { errorMessage, Refusal, type CheckedParamsOf, type openHost } from '../protocol/index.ts';
import type { SettingsFile } from '../settings/settings.ts';
import type { Crew, Host } from './crew.ts';
import { Serial } from './serial.ts';

export const WINDOW_CLOSED = 'The window that hosted it closed.';
export const SERVER_STOPPED = 'The Band server stopped.';

export class Hosting {
  private readonly windows = new Set<Host>();
  private readonly crews = new Map<string, Crew>();
  private readonly graceTimers = new Map<Host, NodeJS.Timeout>();
  /** A room's old processes are gone before its next host starts any. */
  private readonly handovers = new Map<string, Serial>();
  private closed = false;

  constructor(
    private readonly parts: {
      settings: SettingsFile;
      makeCrew(roomId: string, host: Host): Crew;
      hostChanged(roomId: string): Promise<void>;
      log(line: string): void;
    },
  ) {}

  crewOf(roomId: string): Crew | undefined {
    return this.crews.get(roomId);
  }

  allCrews(): Crew[] {
    return [...this.crews.values()];
  }

  /** `existing` is the connection's window, when it only reports a change. */
  async open(
    params: CheckedParamsOf<typeof openHost>,
    environment: Environment,
    existing?: Host,
  ): Promise<Host> {
    const folder = await realFolder(params.folder);
    if (existing && existing.folder !== folder) {
      throw new Refusal(
        'wrong-folder',
        `This window is on ${existing.folder}. Connect again for another folder.`,
      );
    }
    const host = Object.assign(existing ?? { id: randomUUID(), connected: true }, {
      ...params,
      folder,
      environment,
    });
    if (this.closed) throw new Refusal('busy', 'The Band server is stopping. Connect again.');
    this.windows.add(host);
    const isLeftHere = ({ host: old }: Crew): boolean =>
      host.kind === 'editor' && old.kind === 'editor' && !old.connected && old.folder === folder;
    if (host.trusted) await this.pass(this.allCrews().filter(isLeftHere), host);
    else
      await this.stop('Its folder is no longer trusted.', (crew) => crew.host === host || isLeftHere(crew));
    return host;
  }

  /** Makes `host` the room's host, unless a connected window is. A detached run gives way only if `insist` is set. */
  async host(roomId: string, host: Host, { insist }: { insist: boolean }): Promise<Crew> {
    return this.handoversOf(roomId).run(async () => {
      let crew = this.crews.get(roomId);
      if (crew?.host.connected || (crew?.host.detach && !insist)) return crew;
      if (!this.windows.has(host)) throw new Refusal('not-host', 'This window has closed.');
      crew ??= this.parts.makeCrew(roomId, host);
      this.crews.set(roomId, crew);
      await this.pass([crew], host);
      return crew;
    });
  }

  /** `dropped` is an end that the window did not announce, such as a reload. */
  async close(host: Host, how: 'closed' | 'dropped'): Promise<void> {
    if (!this.windows.delete(host)) return;
    host.connected = false;
    if (host.detach) return;
    if (host.kind !== 'editor' || how === 'closed') return this.stopRoomsOf(host, WINDOW_CLOSED);

    const settings = await this.parts.settings.read().catch(() => undefined);
    const heir = [...this.windows].find(
      ({ kind, trusted, folder }) => kind === 'editor' && trusted && folder === host.folder,
    );
    if (heir) return this.pass(this.crewsOf(host), heir);
    if (settings?.agents.keepRunning || this.crewsOf(host).length === 0) return;
    const expire = (): void => {
      this.graceTimers.delete(host);
      this.stopRoomsOf(host, WINDOW_CLOSED).catch((error: unknown) => this.parts.log(errorMessage(error)));
    };
    this.graceTimers.set(host, setTimeout(expire, (settings?.agents.reloadGraceSeconds ?? 30) * 1000));
  }

  /** Returns the rooms that were hosted. */
  async stop(reason: string, which: (crew: Crew) => boolean): Promise<string[]> {
    const stopOne = async (roomId: string): Promise<string[]> => {
      const crew = this.crews.get(roomId);
      if (!crew || !which(crew)) return [];
      await crew.stop(reason);
      this.crews.delete(roomId);
      await this.parts.hostChanged(roomId);
      return [roomId];
    };
    const stops = this.allCrews()
      .filter(which)
      .map(({ roomId }) => this.handoversOf(roomId).run(() => stopOne(roomId)));
    return (await Promise.all(stops)).flat();
  }

  async shutDown(): Promise<void> {
    this.closed = true;
    this.windows.clear();
    for (const timer of this.graceTimers.values()) clearTimeout(timer);
    await this.stop(SERVER_STOPPED, () => true);
  }

  private async pass(crews: Crew[], host: Host): Promise<void> {
    for (const crew of crews) crew.host = host;
    for (const { roomId } of crews) await this.parts.hostChanged(roomId);
  }

  private handoversOf(roomId: string): Serial {
    const handovers = this.handovers.get(roomId) ?? new Serial();
    this.handovers.set(roomId, handovers);
    return handovers;
  }

  private crewsOf(host: Host): Crew[] {
    return this.allCrews().filter((crew) => crew.host === host);
  }

  private async stopRoomsOf(host: Host, reason: string): Promise<void> {
    await this.stop(reason, (crew) => crew.host === host);
  }
}

/** Throws unless `host` may run the sessions of a room bound to `folder`. */
export function checkCanHost(host: Host | undefined, folder?: string): asserts host is Host {
  if (!host)
    throw new Refusal(
      'not-host',
      'Only a window can run agents. Use "band run", or open the folder in an editor.',
    );
  if (!host.trusted)
    throw new Refusal('untrusted-folder', `Agents only run in a trusted folder. Trust ${host.folder} first.`);
  if (folder !== undefined && folder !== host.folder) {
    const fix = existsSync(folder)
      ? '. Go to that folder and try again.'
      : ', which is gone. Put it back at that path, and try again there.';
    throw new Refusal('wrong-folder', `This room's agents only run in ${folder}${fix}`);
  }
}

export async function realFolder(path: string): Promise<string> {
  const real = isAbsolute(path) ? await realpath(path).catch(() => undefined) : undefined;
  if (real !== undefined && (await stat(real)).isDirectory()) return real;
  throw new Refusal('invalid-input', `${path} is not a folder. Give the absolute path of one that exists.`);
}
