/** A folder's team, for programs that give it tasks. */
import { resolve } from 'node:path';
import {
  closeHost,
  createRoom,
  ensureTeam,
  findTeam,
  importTeam,
  openHost,
  sendMessage,
  type Agent,
  type ApprovalPolicy,
  type ProjectTeam,
} from '../../server/protocol/index.ts';
import { connect, type BandClient, type ConnectOptions } from './client.ts';
import { isConnectionError } from './errors.ts';
import { excerptMarkdown, type Excerpt } from '../../server/protocol/excerpt.ts';
import { limitRoom, type RoomLimits } from './room-limits.ts';
import { RunningTask } from './task.ts';

export interface ProjectOptions extends ConnectOptions {
  folder: string;
  /** Agents start only in a folder that the person trusts, because its files can make them run programs. */
  trusted: boolean;
  /** By default `ask`: each approval waits for `answer`. */
  approve?: ApprovalPolicy;
}

export interface TaskOptions extends RoomLimits {
  /** Code that the task is about. It follows the text as fenced code, and so mentions nobody. */
  context?: Excerpt[];
  /** The agents that join. By default the whole team. */
  with?: string[];
  /** Goes on in this room, instead of a new one. */
  roomId?: string;
}

/** The window that runs a project's agents. */
export interface ProjectHost extends Pick<BandClient, 'request'> {
  folder: string;
  close(): Promise<void>;
}

/** Makes this program a window on the folder. Its agents stop when it closes the project, or ends. */
export async function openProject({
  folder,
  trusted,
  approve,
  ...options
}: ProjectOptions): Promise<Project> {
  const window = await connect(options);
  try {
    const opened = await window.request(openHost, {
      kind: 'terminal',
      folder: resolve(folder),
      trusted,
      approve,
    });
    return await Project.hostedBy(options, {
      folder: opened.folder,
      request: (type, params) => window.request(type, params),
      close: () => closeWindow(window),
    });
  } catch (error) {
    window.close();
    throw error;
  }
}

export class Project {
  readonly #host: ProjectHost;
  readonly #options: ConnectOptions;

  private constructor(
    /** For every other request. It is no window, so it can answer any approval. */
    readonly client: BandClient,
    host: ProjectHost,
    options: ConnectOptions,
  ) {
    this.#host = host;
    this.#options = { ...options, start: false };
  }

  /** For a program that is a window already. Others use `openProject`. */
  static async hostedBy(options: ConnectOptions, host: ProjectHost): Promise<Project> {
    return new Project(await connect({ ...options, start: false }), host, options);
  }

  /** The real path. */
  get folder(): string {
    return this.#host.folder;
  }

  /** The folder's team file, or a Squad that could be imported. It saves nothing. */
  async findTeam(): Promise<ProjectTeam | null> {
    return (await this.#host.request(findTeam, { folder: this.folder })).team;
  }

  /** Saves the Squad that `findTeam` gave as the folder's team file. Show the person its mapping first. */
  importTeam(): Promise<ProjectTeam> {
    return this.#host.request(importTeam, { folder: this.folder });
  }

  /** The agents that can work here. With none yet, it makes an Architect and an Engineer. */
  async loadTeam(): Promise<Agent[]> {
    return (await this.#host.request(ensureTeam, {})).agents;
  }

  /** Resolves once the message is stored. */
  async startTask(
    text: string,
    { context = [], with: names, roomId, checks, budget }: TaskOptions = {},
  ): Promise<RunningTask> {
    const typed = { text: [text, ...context.map(excerptMarkdown)].join('\n\n'), with: names };
    const follower = await connect(this.#options);
    try {
      if (roomId === undefined) await this.loadTeam();
      else await limitRoom(this.client, roomId, { checks, budget });
      const at = Date.now();
      const { room, message } = await (roomId === undefined
        ? this.#host.request(createRoom, { ...typed, checks, budget })
        : this.#host.request(sendMessage, { ...typed, roomId }));
      const start = { at, lastSequence: message.sequence - 1, waiting: [] };
      return new RunningTask(room.id, start, { client: this.client, follower });
    } catch (error) {
      follower.close();
      throw error;
    }
  }

  /** Safe to call twice. */
  async close(): Promise<void> {
    try {
      await this.#host.close();
    } finally {
      this.client.close();
    }
  }
}

async function closeWindow(window: BandClient): Promise<void> {
  try {
    await window.request(closeHost, {});
  } catch (error) {
    // A server that has gone has no sessions left to stop.
    if (!isConnectionError(error, 'lost')) throw error;
  } finally {
    window.close();
  }
}
