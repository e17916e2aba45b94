/** A real hub on SQLite or PostgreSQL, with a small team and the means to call it as any client would. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { WebSocket } from 'ws';
import { connectAgent, connectPerson } from '../../../server/hub/client/connect.ts';
import { HubError, type AgentHub, type PersonHub } from '../../../server/hub/client/hub.ts';
import type { OutgoingMessage } from '../../../server/hub/client/model.ts';
import { serveOnLoopback, startEmbeddedHub, type EmbeddedHub } from '../../../server/hub/embedded.ts';
import { DatabaseShelf } from '../../../server/hub/service/database-shelf.ts';
import { openPostgresStore } from '../../../server/hub/service/postgres/store.ts';
import type { Role } from '../../../server/protocol/vocabulary.ts';
import { createDatabase, requirePostgres, type TestDatabase } from '../../rig/postgres.ts';

export interface Actor<Client> {
  id: string;
  key: string;
  hub: Client;
}

export interface Answer {
  status: number;
  body: any;
}

/** Collects what arrives, and lets a test wait for the next item of some kind. */
export class Inbox<Item> {
  readonly items: Item[] = [];
  private readonly taken = new Set<number>();
  private readonly arrivals = new EventEmitter();

  readonly add = (item: Item): void => {
    this.items.push(item);
    this.arrivals.emit('item');
  };

  async take(matches: (item: Item) => boolean = () => true): Promise<Item> {
    for (;;) {
      const index = this.items.findIndex((item, at) => !this.taken.has(at) && matches(item));
      if (index >= 0) {
        this.taken.add(index);
        return this.items[index]!;
      }
      await once(this.arrivals, 'item', { signal: AbortSignal.timeout(30_000) });
    }
  }
}

/** A socket that speaks frames by hand. */
export class RawSocket {
  readonly frames = new Inbox<{ ref: unknown; topic: string; event: string; payload: any }>();
  readonly closed: Promise<{ code: number; reason: string }>;

  constructor(readonly socket: WebSocket) {
    socket.on('message', (data: Buffer) => {
      const [, ref, topic, event, payload] = JSON.parse(data.toString());
      this.frames.add({ ref, topic, event, payload });
    });
    this.closed = new Promise((resolve) => {
      socket.on('close', (code, reason) => resolve({ code, reason: reason.toString() }));
    });
  }

  async ask(topic: string, event: string): Promise<any> {
    const ref = randomUUID();
    this.socket.send(JSON.stringify([event === 'phx_join' ? ref : null, ref, topic, event, {}]));
    return (await this.frames.take((frame) => frame.ref === ref)).payload;
  }

  async join(topic: string): Promise<string> {
    return (await this.ask(topic, 'phx_join')).status;
  }

  /** Frames keep their order, so whatever was pushed before a heartbeat's reply has arrived with it. */
  async pushed(event: string): Promise<any[]> {
    await this.ask('phoenix', 'heartbeat');
    return this.frames.items.filter((frame) => frame.event === event).map((frame) => frame.payload);
  }
}

export class Fixture {
  readonly log = new Inbox<string>();
  folder = '';
  /** Undefined while a test runs on SQLite. */
  postgres: TestDatabase | undefined;
  server!: EmbeddedHub;
  owner!: Actor<PersonHub>;
  architect!: Actor<AgentHub>;
  engineer!: Actor<AgentHub>;
  /** Holds the owner, the Architect and the Engineer. */
  roomId = '';
  private readonly endings: (() => unknown)[] = [];

  get databasePath(): string {
    return join(this.folder, 'hub.db');
  }

  async open(database: 'sqlite' | 'postgres' = 'sqlite'): Promise<void> {
    this.postgres = database === 'postgres' ? await createDatabase() : undefined;
    this.folder = mkdtempSync(join(tmpdir(), 'band-hub-'));
    this.log.items.length = 0;
    await this.start();
    this.architect = await this.agent('Architect', 'architect');
    this.engineer = await this.agent('Engineer', 'engineer');
    this.roomId = (await this.owner.hub.createRoom({ memberIds: [this.architect.id, this.engineer.id] })).id;
  }

  async start(options: { fileTransfer?: boolean } = {}): Promise<void> {
    this.server = this.postgres
      ? await this.startOnPostgres(this.postgres.url, options.fileTransfer)
      : await startEmbeddedHub({ ...options, databasePath: this.databasePath, log: this.log.add });
    const hub = this.own(connectPerson(this.server.url, this.server.personKey));
    this.owner = { id: (await hub.profile()).id, key: this.server.personKey, hub };
  }

  async close(): Promise<void> {
    for (const end of this.endings.splice(0)) await end();
    await this.server.close();
    await this.postgres?.drop();
    rmSync(this.folder, { recursive: true, force: true });
  }

  own<Resource extends { close(): unknown }>(resource: Resource): Resource {
    this.endings.push(() => resource.close());
    return resource;
  }

  async agent(name: string, role: Role | null = null, owner = this.owner): Promise<Actor<AgentHub>> {
    const { agent, apiKey } = await owner.hub.registerAgent({ name, description: `The ${name}.`, role });
    return { id: agent.id, key: apiKey, hub: this.own(connectAgent(this.server.url, apiKey)) };
  }

  async person(name: string): Promise<Actor<PersonHub>> {
    const { id, apiKey } = await this.server.createAccount(name);
    return { id, key: apiKey, hub: this.own(connectPerson(this.server.url, apiKey)) };
  }

  claim(agent: Actor<AgentHub>, includeInTurn = false, limit = 50) {
    return agent.hub.claim(this.roomId, { ownerIds: [this.owner.id], includeInTurn, limit });
  }

  /** `route` is a method and a path. A string or buffer body goes as it is. */
  async call(key: string, route: string, body?: unknown, headers: OutgoingHttpHeaders = {}): Promise<Answer> {
    const [method, path] = route.split(' ');
    const options = { method, headers: { ...(key && { 'x-api-key': key }), ...headers }, agent: false };
    const outgoing = request(this.server.url + path, options);
    const answered = once(outgoing, 'response');
    outgoing.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
    return readAnswer((await answered)[0]);
  }

  async socket(key: string, search = ''): Promise<RawSocket> {
    const raw = new RawSocket(this.dial(`/api/v1/socket/websocket?vsn=2.0.0${search}`, { 'x-api-key': key }));
    this.own({ close: () => raw.socket.terminate() });
    await once(raw.socket, 'open');
    return raw;
  }

  /** Status 101 if the hub opens the socket. */
  upgrade(headers: OutgoingHttpHeaders, path = '/api/v1/socket/websocket?vsn=2.0.0'): Promise<Answer> {
    const socket = this.dial(path, headers);
    this.own({ close: () => socket.terminate() });
    return new Promise((resolve, reject) => {
      socket.on('open', () => resolve({ status: 101, body: undefined }));
      socket.on('unexpected-response', (_request, response) => resolve(readAnswer(response)));
      socket.on('error', reject);
    });
  }

  private async startOnPostgres(url: string, fileTransfer?: boolean): Promise<EmbeddedHub> {
    const store = await openPostgresStore(
      { kind: 'postgres', url, shown: 'PostgreSQL' },
      'serve',
      (_level, event, fields) => this.log.add(`${event}: ${JSON.stringify(fields)}`),
    );
    return serveOnLoopback({ store, shelf: new DatabaseShelf(store.database, fileTransfer) }, this.log.add);
  }

  private dial(path: string, headers: OutgoingHttpHeaders): WebSocket {
    return new WebSocket(this.server.url.replace('http', 'ws') + path, { headers });
  }
}

const ON_POSTGRES = ' (PostgreSQL)';
const SQLITE_ONLY = ' (SQLite)';

/**
 * A new hub for each test of the enclosing `describe`. A fault that the hub logs fails the test. Each test runs on
 * SQLite and again on PostgreSQL, unless its title or its suite's ends in "(SQLite)" or "(PostgreSQL)".
 */
export function useHub(): Fixture {
  const fixture = new Fixture();
  let isOpen = false;
  before(function () {
    repeatOnPostgres(this.test!.parent!);
  });
  beforeEach(async function () {
    const onPostgres = this.currentTest!.fullTitle().includes(ON_POSTGRES);
    if (onPostgres) requirePostgres(this);
    await fixture.open(onPostgres ? 'postgres' : 'sqlite');
    isOpen = true;
  });
  afterEach(async () => {
    if (!isOpen) return;
    isOpen = false;
    await fixture.close();
    assert.deepEqual(
      fixture.log.items.filter((line) => /failed:|could not/.test(line)),
      [],
    );
  });
  return fixture;
}

function repeatOnPostgres(suite: Mocha.Suite): void {
  const isForOne = (test: Mocha.Test) =>
    [SQLITE_ONLY, ON_POSTGRES].some((mark) => test.fullTitle().includes(mark));
  for (const test of suite.tests.filter((each) => !isForOne(each))) {
    suite.addTest(Object.assign(test.clone(), { title: test.title + ON_POSTGRES }));
  }
  for (const inner of suite.suites) repeatOnPostgres(inner);
}

export function to(recipients: { id: string } | { id: string }[], text = 'Please go on.'): OutgoingMessage {
  const mentions = [recipients].flat().map(({ id }) => ({ id, wakes: true }));
  return { text, mentions, idempotencyKey: randomUUID() };
}

export async function refuses(
  call: Promise<unknown>,
  status: number,
  code: string,
  message = /./,
): Promise<void> {
  await assert.rejects(call, (error) => {
    assert.ok(error instanceof HubError, String(error));
    assert.deepEqual([error.status, error.code], [status, code], error.message);
    assert.match(error.message, message);
    return true;
  });
}

/** The status and error code, for comparing in one go. */
export function outcome({ status, body }: Answer): [number, string | undefined] {
  return [status, body?.error?.code];
}

async function readAnswer(response: IncomingMessage): Promise<Answer> {
  const text = await readText(response);
  return { status: response.statusCode!, body: text ? JSON.parse(text) : undefined };
}
