/** One process of an ACP tool and the protocol connection to it, from launch to end. */
import { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTurnOfLoop, setTimeout as delay } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { harnessTitles } from '../../protocol/vocabulary.ts';
import { HarnessError } from '../coding-agent.ts';
import { followScrubbed, scrubArguments } from '../extra-arguments/scrub.ts';
import type { OwnedProcess } from '../processes/ledger.ts';
import { withLoopbackUnproxied } from '../loopback.ts';
import { exitFailure, lacks } from './failures.ts';
import type { Driver, LaunchOptions, Profile } from './profile.ts';
import { Workbench } from './workbench.ts';

export interface Listener {
  /** The next message waits for this. */
  updated?(notification: acp.SessionNotification): void | Promise<void>;
  notified?(method: string, params: unknown): void;
  askedPermission?(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>;
  askedForm?(request: acp.CreateElicitationRequest): Promise<acp.CreateElicitationResponse>;
}

const answerTimeoutMs = 120_000;
const keptStderrLength = 4000;

export class Connection<OwnDriver extends Driver = Driver> {
  /** Resolves once the process and all that it started are gone, with the failure that this is if unasked for. */
  readonly closed: Promise<HarnessError>;
  listener: Listener = {};
  private readonly owned: OwnedProcess;
  private readonly link: acp.ClientConnection;
  private handling: void | Promise<void> = undefined;
  private stderr = '';
  private hasAnswered = false;
  private ending = false;

  /** Starts the tool. Call `initialize` next, and `end` whatever happens. */
  static async launch<OwnDriver extends Driver>(
    profile: Profile<OwnDriver>,
    options: LaunchOptions,
  ): Promise<Connection<OwnDriver>> {
    const workbench = await Workbench.create(options);
    try {
      return new Connection(options, workbench, await profile.prepare(options, workbench));
    } catch (error) {
      await workbench.remove();
      throw error;
    }
  }

  private constructor(
    readonly options: LaunchOptions,
    readonly workbench: Workbench,
    readonly driver: OwnDriver,
  ) {
    const { executable, leadingArguments } = workbench.tool;
    const words = [...leadingArguments, ...driver.arguments, ...(options.extraArguments ?? [])];
    this.owned = options.processes.spawn(executable, words, {
      cwd: driver.startFolder ?? options.folder,
      env: withLoopbackUnproxied(driver.environment),
    });
    const { stderr } = this.owned.child;
    followScrubbed(stderr, options.extraArguments ?? [], (text) => {
      this.stderr = (this.stderr + text).slice(-keptStderrLength);
      options.log?.(`${options.type}: ${text.trimEnd()}`);
    });
    this.link = this.connect();
    const drained = Promise.allSettled([this.link.closed, finished(stderr)]);
    this.closed = this.owned.exited.then(async (exit) => {
      await this.endProcesses();
      // A process that could not be ended may hold the pipes open.
      await Promise.race([drained, delay(1000, undefined, { ref: false })]);
      this.link.close();
      await workbench.remove();
      return exitFailure(options.type, exit, this.stderr, this.hasAnswered);
    });
  }

  get alive(): boolean {
    return !this.ending;
  }

  get hasLostRace(): boolean {
    return this.driver.lostRace?.test(this.stderr) ?? false;
  }

  async initialize(): Promise<acp.InitializeResponse> {
    const answer = await this.request<acp.InitializeResponse>('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: 'band', title: 'Band', version: '1' },
      clientCapabilities: { elicitation: { form: {} }, ...this.driver.capabilities },
    });
    if (answer.protocolVersion === acp.PROTOCOL_VERSION) return answer;
    throw lacks(this.options.type, `it speaks version ${answer.protocolVersion} of ACP`);
  }

  /** Rejects with the tool's `RequestError`, or with a `HarnessError` once the tool is gone. */
  async request<Answer = unknown>(method: string, params: unknown): Promise<Answer> {
    let silence: HarnessError | undefined;
    const giveUp = (): void => {
      const title = harnessTitles[this.options.type];
      const message = `${title} did not answer ${method} in two minutes and was ended. Try again.`;
      silence = new HarnessError('crashed', message);
      void this.end();
    };
    const timer = method === 'session/prompt' ? undefined : setTimeout(giveUp, answerTimeoutMs);
    try {
      const answer = await this.link.agent.request<Answer>(method, params);
      this.hasAnswered = true;
      // When only its launcher has died, the tool still answers while it is being ended.
      if (!this.alive) throw await this.closed;
      return answer;
    } catch (error) {
      if (error instanceof acp.RequestError && this.alive && !this.link.signal.aborted) throw error;
      // A tool that is dying gets a moment to do so, so that its own exit code is the one reported.
      await Promise.race([this.owned.exited, delay(1000, undefined, { ref: false })]);
      await this.end();
      throw silence ?? (await this.closed);
    } finally {
      clearTimeout(timer);
    }
  }

  cancel(sessionId: string): void {
    this.link.agent.notify('session/cancel', { sessionId }).catch(() => undefined);
  }

  scrub(text: string): string {
    return scrubArguments(text, this.options.extraArguments ?? []);
  }

  async end(): Promise<void> {
    await this.endProcesses();
    await this.closed;
  }

  private endProcesses(): Promise<void> {
    this.ending = true;
    return this.owned.end();
  }

  private connect(): acp.ClientConnection {
    const app = acp
      .client({ name: 'band' })
      .onNotification('session/update', ({ params }) => (this.handling = this.listener.updated?.(params)))
      .onRequest(
        'session/request_permission',
        ({ params }) => this.listener.askedPermission?.(params) ?? { outcome: { outcome: 'cancelled' } },
      )
      .onRequest(
        'elicitation/create',
        ({ params }) => this.listener.askedForm?.(params) ?? { action: 'cancel' },
      )
      // OpenCode sends this after an approved edit although it was not offered, and writes the file itself.
      .onRequest('fs/write_text_file', () => ({}));
    for (const method of Object.keys(this.driver.listeners ?? {})) {
      app.onNotification(
        method,
        (params: unknown) => params,
        ({ params }) => this.listener.notified?.(method, params),
      );
    }
    const { stdin, stdout } = this.owned.child;
    const { readable, writable } = acp.ndJsonStream(
      Writable.toWeb(stdin) as WritableStream<Uint8Array>,
      Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
    );
    // The SDK runs handlers side by side, which would let an answer overtake the updates before it.
    const oneAtATime = new TransformStream<acp.AnyMessage, acp.AnyMessage>({
      transform: async (message, controller) => {
        controller.enqueue(message);
        await nextTurnOfLoop();
        await Promise.allSettled([this.handling]);
      },
    });
    return app.connect({ readable: readable.pipeThrough(oneAtATime), writable });
  }
}
