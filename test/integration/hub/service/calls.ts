/** Calls to a running `band hub` that neither retry nor reconnect, so that a test sees each answer as it is. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import {
  startSharedHub,
  type Replica,
  type SharedHub,
  type SharedHubOptions,
} from '../../../rig/shared-hub.ts';
import { RawSocket, type Answer } from '../fixture.ts';

export const PROFILE = 'GET /api/v1/me/profile';

type Place = { url: string };

/** `route` is a method and a path. */
export async function call(
  { url }: Place,
  key: string,
  route: string,
  body?: unknown,
  headers: Record<string, string> = {},
): Promise<Answer & { headers: Headers }> {
  const [method, path] = route.split(' ');
  const response = await fetch(url + path, {
    method,
    headers: { connection: 'close', ...(key && { authorization: `Bearer ${key}` }), ...headers },
    body: Buffer.isBuffer(body) ? new Uint8Array(body) : JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
}

/** The `data` of a call that must succeed. */
export async function data(...words: Parameters<typeof call>): Promise<any> {
  const { status, body } = await call(...words);
  assert.ok(status < 300, `${words[2]}: ${JSON.stringify(body)}`);
  return body?.data;
}

/** Rejects with the HTTP status in its message if the hub refuses. */
export async function dial({ url }: Place, key: string, search = '', origin?: string): Promise<RawSocket> {
  const target = `${url.replace('http', 'ws')}/api/v1/socket/websocket?vsn=2.0.0&token=${key}${search}`;
  const raw = new RawSocket(new WebSocket(target, { origin }));
  await once(
    raw.socket.on('error', () => {}),
    'open',
  );
  return raw;
}

/** Registers an agent of that person's, and makes a room for the two. */
export async function roomWithAgent(hub: Place, key: string, name = 'Engineer') {
  const registered = await data(hub, key, 'POST /api/v1/me/agents/register', {
    agent: { name, description: `The ${name}.` },
  });
  const agent = { id: registered.agent.id as string, key: registered.credentials.api_key as string };
  const roomId: string = (await data(hub, key, 'POST /api/v1/me/chats', { chat: {} })).id;
  await data(hub, key, `POST /api/v1/me/chats/${roomId}/participants`, {
    participant: { participant_id: agent.id },
  });
  const path = `/api/team/v1/chats/${roomId}`;
  return {
    agent,
    roomId,
    path,
    send: (at: Place, text: string) =>
      data(at, key, `POST ${path}/messages`, {
        message: { text, mentions: [{ id: agent.id, wakes: true }] },
      }),
    upload: (at: Place, bytes: Buffer) => data(at, key, `PUT ${path}/files`, bytes, uploadHeaders(bytes)),
    async download({ url }: Place, fileId: string) {
      const response = await fetch(`${url}${path}/files/${fileId}`, { headers: { 'x-api-key': key } });
      return Buffer.from(await response.arrayBuffer());
    },
  };
}

export function uploadHeaders(bytes: Buffer): Record<string, string> {
  return { 'x-file-name': 'bytes', 'x-file-sha256': createHash('sha256').update(bytes).digest('hex') };
}

/** Throws if a line is not JSON. */
export function logOf({ command }: Pick<Replica, 'command'>): Record<string, any>[] {
  return command.stderr
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

export async function untilLogged(replica: Replica, event: string, count = 1): Promise<void> {
  while (logOf(replica).filter((entry) => entry.event === event).length < count) {
    await once(replica.command.child.stderr, 'data');
  }
}

/** Starts hubs that end with the test. A fault that one logs fails it. */
export function useSharedHubs(): (options?: SharedHubOptions) => Promise<SharedHub> {
  const hubs: SharedHub[] = [];
  afterEach(async () => {
    const ended = hubs.splice(0);
    for (const hub of ended) await hub.dispose();
    const log = ended.flatMap(({ replicas }) => replicas.flatMap(logOf));
    assert.deepEqual(
      log.filter(({ event }) => event === 'fault'),
      [],
    );
  });
  return async (options) => {
    const hub = await startSharedHub(options);
    hubs.push(hub);
    return hub;
  };
}
