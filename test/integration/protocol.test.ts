import assert from 'node:assert/strict';
import { on, once } from 'node:events';
import { statSync } from 'node:fs';
import { createConnection } from 'node:net';
import { dirname } from 'node:path';
import { SocketMessageReader } from 'vscode-jsonrpc/node';
import { readServerRecord } from '../../client/sdk/server-socket.ts';
import {
  addAgent,
  createRoom,
  editAgent,
  limits,
  listRooms,
  roomHistory,
  sendMessage,
  serverStatus,
  stopRooms,
} from '../../server/protocol/index.ts';
import { roomTool, say } from '../rig/model/steps.ts';
import { architect, engineer, ENGINEER, openWindow, useTeams } from '../rig/team.ts';

describe('the editor protocol', () => {
  const createTeam = useTeams();
  const frame = (body: string) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
  const request = (method: string, params?: unknown) =>
    frame(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));

  async function rawConnection(band) {
    const socket = createConnection((await readServerRecord(band.bandHome))!.address);
    const answers = on(socket, 'answer');
    new SocketMessageReader(socket).listen((message) => socket.emit('answer', message));
    const exchange = async (...pieces: string[]) => {
      for (const piece of pieces) await new Promise((resolve) => socket.write(piece, resolve));
      return (await answers.next()).value[0];
    };
    return { socket, exchange };
  }

  it('answers each malformed frame with its cause, and goes on', async () => {
    const band = await createTeam([]);
    const pid = await band.serverPid();
    const { socket, exchange } = await rawConnection(band);
    for (const [bytes, code, cause] of [
      [frame('{"jsonrpc":'), -32700, /valid JSON/],
      [frame(''), -32700, /valid JSON/],
      [frame('null'), -32600, /one JSON-RPC request/],
      [frame('[1]'), -32600, /one JSON-RPC request/],
      [frame('{"jsonrpc":"2.0","method":"$/cancelRequest"}'), -32602, /wrong shape/],
      [frame('x'.repeat(limits.frameBytes + 1)), -32600, /limit of 8 MB/],
      [request('room/nothing'), -32601, /room\/nothing/],
      [request('room/send', { roomId: 7 }), -32602, /roomId: .*string.*text: /],
      [request('agent/add', { name: 'two words', harness: 'codex' }), -32602, /name: use up to 64/],
    ] as const) {
      const { error } = await exchange(bytes);
      assert.equal(error.code, code);
      assert.match(error.message, cause);
    }
    assert.equal((await exchange(...request('server/status').split(''))).result.pid, pid);

    const closed = once(socket, 'close');
    assert.match((await exchange('{"method":"no header"}\n')).error.message, /Content-Length/);
    await closed;
    assert.equal((await (await band.connect()).request(serverStatus, {})).pid, pid);
  });

  it("ends only one client's connection on exit, and listens where only the user can", async () => {
    const band = await createTeam([]);
    const { address, pid } = (await readServerRecord(band.bandHome))!;
    assert.deepEqual(
      [address, dirname(address)].map((path) => statSync(path).mode & 0o077),
      [0, 0],
    );
    const { socket, exchange } = await rawConnection(band);
    const { result } = await exchange(
      request('initialize', { processId: null, rootUri: null, capabilities: {} }),
    );
    assert.deepEqual(result.capabilities.experimental.band.features, [
      'rooms',
      'files',
      'tasks',
      'search',
      'room-settings',
      'executions',
      'connect',
      'team',
    ]);
    await exchange(request('shutdown'));
    socket.write(frame('{"jsonrpc":"2.0","method":"exit"}'));
    await once(socket, 'close');
    assert.equal((await (await band.connect()).request(serverStatus, {})).pid, pid);
  });

  it('refuses an oversized or empty message from a person or an agent, and stores a retried one once', async () => {
    const band = await createTeam([engineer]);
    const window = await openWindow(band);
    const oversized = 'x'.repeat(limits.messageCharacters + 1);
    await assert.rejects(window.start(oversized), { reason: 'too-large', message: /200,001.*200,000/ });
    await assert.rejects(window.start(' \n'), { reason: 'invalid-input' });

    band.model.script(ENGINEER, [
      roomTool('send_message', { content: oversized, mentions: ['user'] }),
      say(`${oversized}y`),
    ]);
    const room = await window.start('Go.', { idempotencyKey: 'first' });
    await window.client.request(createRoom, { text: 'Go.', idempotencyKey: 'first' });
    await room.rest();
    assert.equal((await window.client.request(listRooms, {})).rooms.length, 1);
    assert.match(band.model.requests[1]!.latestInput, /limit is 200,000/);
    assert.deepEqual(
      room.messages().map(({ text }) => text.length),
      [3, limits.messageCharacters, 2],
    );
  });

  it('pages a long room backwards with every entry once, in pages that fit a frame', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [roomTool('list_tasks'), say('Done.')]);
    const room = await (await openWindow(band)).start('Go.');
    await room.rest();
    const client = await band.connect();
    await client.request(stopRooms, {});
    for (let number = 0; number < 150; number++) {
      await client.request(sendMessage, {
        roomId: room.id,
        text: `${number} ${'é'.repeat(number < 25 ? 190_000 : 1)}`,
      });
    }
    await room.rest();

    const ids: string[] = [];
    for (let earlier: string | null | undefined; earlier !== null;) {
      const page = await client.request(roomHistory, { roomId: room.id, earlier });
      assert.ok(Buffer.byteLength(JSON.stringify(page)) < limits.frameBytes / 2);
      ids.unshift(...page.entries.map(({ id }) => id));
      earlier = page.earlier;
    }
    assert.equal(ids.length, 154);
    assert.deepEqual(
      ids,
      room.view.entries.map(({ id }) => id),
    );
  });

  it('keeps agent names apart in any letter case, and lets an unchosen permission follow the role', async () => {
    const band = await createTeam([architect, { ...engineer, model: 'gpt-5.5' }]);
    const client = await band.connect();
    for (const name of ['ARCHITECT', 'User']) {
      await assert.rejects(client.request(addAgent, { name, harness: 'codex' }), { reason: 'name-taken' });
    }
    await assert.rejects(client.request(editAgent, { agent: 'Engineer', change: { name: 'architect' } }), {
      reason: 'name-taken',
    });
    const edited = await client.request(editAgent, {
      agent: 'engineer',
      change: { role: 'consultant', harness: 'claude-code' },
    });
    assert.deepEqual([edited.permission, edited.model], ['read-only', null]);
  });

  it('finds the room of a first message that is sent again after a crash', async () => {
    const band = await createTeam([engineer]);
    band.model.respond(ENGINEER, () => say('Done.'));
    const start = async () => (await openWindow(band)).start('Go.', { idempotencyKey: 'first' });
    const first = await start();
    await first.rest();
    await band.killServer();
    const again = await start();
    assert.deepEqual([again.id, again.lines()], [first.id, first.lines()]);
  });

  it('titles a room by the words of its first message, and not by the code in it', async () => {
    const band = await createTeam([engineer]);
    band.model.respond(ENGINEER, () => say('Done.'));
    const room = await (await openWindow(band)).start('`a.js:2`\n```js\nlet a;\n```\nWhat is wrong?');
    assert.equal(room.view.room.title, 'a.js:2 What is wrong?');
  });
});
