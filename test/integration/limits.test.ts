/** Each limit, far exceeded, on a server and a shared hub whose memory is capped. */
import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import * as fs from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { text as readText } from 'node:stream/consumers';
import { SocketMessageReader } from 'vscode-jsonrpc/node';
import { WebSocket } from 'ws';
import type { BandClient } from '../../client/sdk/index.ts';
import { installRuntime } from '../../client/sdk/runtime.ts';
import { readServerRecord } from '../../client/sdk/server-socket.ts';
import {
  addAgent,
  createRoom,
  limits,
  listRooms,
  roomHistory,
  sendMessage,
  stopRooms,
  uploadFile,
} from '../../server/protocol/index.ts';
import { createBand, type Band } from '../rig/band.ts';
import { runCommand, say } from '../rig/model/steps.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { engineer, openWindow, watchRoom } from '../rig/team.ts';

const MEGABYTE = 2 ** 20;
const HEAP_CAP = '--max-old-space-size=192';
/** Buffers lie outside the heap, so the whole process is measured too. */
const PEAK_MEGABYTES = 400;
/** More than the process may hold. */
const FLOOD_BYTES = 512 * MEGABYTE;
const REFUSAL_SECONDS = 2;

/** The texts that make the most objects, and the most complaints, for their size. */
const swarms = ['{},', '1,'].map(
  (item) => `[${item.repeat(Math.floor((limits.frameBytes - 300) / item.length))}1]`,
);

/** Reads `/proc`. Processor time stands for speed, since a busy machine does not stretch it. */
function meter({ child: { pid } }: RunningCommand) {
  const seconds = () => {
    const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11);
    return (Number(user) + Number(system)) / 100;
  };
  return {
    async quickly<Result>(work: () => Promise<Result>): Promise<Result> {
      const before = seconds();
      const result = await work();
      assert.ok(seconds() - before < REFUSAL_SECONDS, `It took ${seconds() - before} s.`);
      return result;
    },
    assertPeak() {
      const peak = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
      assert.ok(peak < PEAK_MEGABYTES, `Its memory reached ${peak} MB.`);
    },
  };
}

/** Stops early once the other end has hung up. */
async function flood(stream: Writable): Promise<void> {
  const block = Buffer.alloc(MEGABYTE, ' ');
  const closed = new Promise((resolve) => stream.once('close', resolve));
  for (let sent = 0; sent < FLOOD_BYTES && !stream.destroyed; sent += block.length)
    await Promise.race([new Promise((resolve) => stream.write(block, resolve)), closed]);
}

describe("the server's limits, under a memory cap", () => {
  let band: Band;
  let server: RunningCommand;
  let client: BandClient;
  let window: Awaited<ReturnType<typeof openWindow>>;
  let roomId: string;
  let gauge: ReturnType<typeof meter>;

  before(async () => {
    band = await createBand({ tools: ['codex'] });
    // A client would start it without Node's options.
    const main = join(await installRuntime(band.bandHome, band.packageRoot), 'server', 'main.cjs');
    server = new RunningCommand([process.execPath, HEAP_CAP, main, band.bandHome], { env: band.environment });
    await server.waitForLine(/listening/);
    gauge = meter(server);
    client = await band.connect({ start: false });
    await client.request(addAgent, { ...engineer, permission: 'full' });
    window = await openWindow(band);
  });
  afterEach(() => gauge.assertPeak());
  after(async () => {
    await band.dispose();
    await server.finished;
  });

  const stored = async () => {
    const { rooms } = await client.request(listRooms, {});
    const { entries } = await client.request(roomHistory, { roomId, filter: { types: ['message'] } });
    return {
      seats: rooms.map(({ participants }) => participants.length),
      messages: entries.map(({ id }) => id),
    };
  };
  async function refuses(attempt: () => Promise<unknown>, message: RegExp) {
    const before = await stored();
    await gauge.quickly(() => assert.rejects(attempt(), { name: 'Refusal', message }));
    assert.deepEqual(await stored(), before);
  }
  async function rawConnection() {
    const socket = createConnection((await readServerRecord(band.bandHome))!.address);
    const frames = on(socket, 'frame', { close: ['close'] });
    new SocketMessageReader(socket).listen((message) => socket.emit('frame', message));
    const answer = async () => {
      for (;;) {
        const [frame] = (await frames.next()).value ?? assert.fail(`The server hung up.\n${server.stderr}`);
        if ('id' in frame) return frame;
      }
    };
    const ask = (method: string, params: string) => {
      const body = `{"jsonrpc":"2.0","id":1,"method":"${method}","params":${params}}`;
      socket.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      return answer();
    };
    return { socket, answer, ask };
  }

  describe('in a room whose agent has run a noisy command', () => {
    let output: string;
    before(async () => {
      band.model.script('', [runCommand('seq 1 5000000'), say('Done.')]);
      const room = await window.start('Go.');
      roomId = room.id;
      await room.rest();
      output = room.view.entries.find((entry) => entry.type === 'tool')!.output;
      await client.request(stopRooms, {});
    });

    it('keeps the head and the tail of its output', () => {
      assert.ok(Buffer.byteLength(output) <= limits.toolOutputBytes);
      assert.match(output, /^1\n2\n[^]*bytes left out[^]*\n5000000\n$/);
    });

    it('refuses a long message, first or later', async () => {
      for (const length of [limits.messageCharacters + 1, limits.frameBytes - 1000]) {
        const text = '@a '.repeat(length).slice(0, length);
        await refuses(() => client.request(sendMessage, { roomId, text }), /limit is 200,000/);
        await refuses(() => window.client.request(createRoom, { text }), /limit is 200,000/);
      }
    });

    it('refuses a huge frame at its header, skips it, and answers the next', async () => {
      const { socket, answer, ask } = await rawConnection();
      socket.write(`Content-Length: ${FLOOD_BYTES}\r\n\r\n`);
      assert.match((await gauge.quickly(answer)).error.message, /limit of 8 MB/);
      await flood(socket);
      assert.equal((await ask('server/status', '{}')).result.pid, server.child.pid);
      socket.destroy();
    });

    it('refuses a frame that fits, but holds millions of values', async () => {
      const { socket, ask } = await rawConnection();
      for (const swarm of swarms) {
        const params = `{"roomId":"${roomId}","text":"Hi.","with":${swarm}}`;
        const { error } = await gauge.quickly(() => ask('room/send', params));
        assert.match(error.message, /limit of 100,000 values/);
      }
      socket.destroy();
    });

    it('refuses a large file and an eleventh one, and sends ten with the largest', async () => {
      const path = join(band.root, 'file');
      const upload = (bytes: number) => {
        fs.writeFileSync(path, '');
        fs.truncateSync(path, bytes);
        return client.request(uploadFile, { roomId, path, uploadId: 'mine' });
      };
      await refuses(() => upload(100 * limits.attachmentBytes), /limit of 100 MB/);
      const ids = [(await upload(limits.attachmentBytes)).id];
      while (ids.length <= limits.attachments) ids.push((await upload(1)).id);
      const send = (attachmentIds: string[]) =>
        client.request(sendMessage, { roomId, text: '', attachmentIds });
      await refuses(() => send(ids), /at most 10 files/);
      assert.equal((await send(ids.slice(0, -1))).message.attachments?.length, limits.attachments);
    });

    it('drops a client that does not read, which finds every message when it returns', async () => {
      const slow = await rawConnection();
      assert.deepEqual((await slow.ask('room/open', JSON.stringify({ roomId }))).result, { roomId });
      slow.socket.pause();
      const sent: string[] = [];
      while (!server.stderr.includes('dropped') && sent.length < 40) {
        const text = '語'.repeat(limits.messageCharacters);
        sent.push((await client.request(sendMessage, { roomId, text })).message.id);
      }
      assert.match(server.stderr, /A client was dropped.*limit of 8 MB/);
      await once(slow.socket.resume(), 'close');

      const back = await band.connect({ start: false });
      const { view } = await watchRoom(back, roomId);
      const ids = view.entries.map(({ id }) => id);
      for (let { earlier } = view; earlier !== null;) {
        const page = await back.request(roomHistory, { roomId, earlier });
        ids.unshift(...page.entries.map(({ id }) => id));
        earlier = page.earlier;
      }
      assert.deepEqual(ids.slice(-sent.length), sent);
    });

    it('seats none of those who would make a 65th participant', async () => {
      const names = Array.from({ length: limits.roomParticipants - 1 }, (_, number) => `Agent${number}`);
      for (const name of names) await client.request(addAgent, { name, harness: 'codex' });
      await refuses(() => window.client.request(createRoom, { text: 'Go.' }), /holds 64 participants/);
      const send = (joining: string[]) => client.request(sendMessage, { roomId, text: 'Hi.', with: joining });
      await refuses(() => send(names), /holds 64 participants/);
      assert.equal((await send(names.slice(1))).room.participants.length, limits.roomParticipants);
    });
  });
});

describe("a shared hub's limits, under a memory cap", () => {
  let band: Band;
  let hub: RunningCommand;
  let gauge: ReturnType<typeof meter>;
  let url: string;
  let headers: Record<string, string>;

  before(async () => {
    band = await createBand({ tools: [] });
    headers = { 'x-api-key': (await band.run(['hub', 'add-user', 'owner', '--json'])).events[0]!.apiKey };
    hub = band.start(['hub', '--json', '--port=0'], { environment: { NODE_OPTIONS: HEAP_CAP } });
    url = JSON.parse(await hub.waitForLine(/"url"/)).url;
    gauge = meter(hub);
  });
  afterEach(() => gauge.assertPeak());
  after(() => band.dispose());

  async function call(route: string, write: (body: Writable) => unknown, more = {}) {
    const [method, path] = route.split(' ');
    const outgoing = request(url + path, { method, headers: { ...headers, ...more }, agent: false });
    const answered = new Promise<IncomingMessage>((resolve) => outgoing.on('response', resolve));
    const writing = write(outgoing.on('error', () => undefined));
    const text = await readText(await answered);
    outgoing.destroy();
    await writing;
    return text;
  }

  it('refuses an endless body, and one of millions of values, and stores neither', async () => {
    const route = 'POST /api/v1/me/chats';
    assert.match(await gauge.quickly(() => call(route, flood)), /limit of 8 MB/);
    for (const swarm of swarms) {
      const answer = await gauge.quickly(() => call(route, (body) => body.end(`{"chat":${swarm}}`)));
      assert.match(answer, /limit of 100,000 values/);
    }
    assert.deepEqual(JSON.parse(await call('GET /api/v1/me/chats', (body) => body.end())).data, []);
  });

  it('refuses an endless upload', async () => {
    const room = JSON.parse(await call('POST /api/v1/me/chats', (body) => body.end('{"chat":{}}'))).data;
    const file = { 'x-file-name': 'endless', 'x-file-sha256': '0'.repeat(64), 'content-type': 'text/plain' };
    assert.match(await call(`PUT /api/team/v1/chats/${room.id}/files`, flood, file), /limit of 100 MB/);
  });

  it('refuses a socket frame of millions of values, and closes on a huge one', async () => {
    const socket = new WebSocket(`${url.replace('http', 'ws')}/api/v1/socket/websocket?vsn=2.0.0`, {
      headers,
    });
    await once(socket, 'open');
    for (const swarm of swarms) {
      socket.send(`[null,"1","phoenix","heartbeat",${swarm}]`);
      assert.match(String(await gauge.quickly(() => once(socket, 'message'))), /100,000 values/);
    }
    socket.send(' '.repeat(8 * limits.frameBytes));
    assert.match(String(await gauge.quickly(() => once(socket, 'close'))), /limit of 8 MB/);
  });
});
