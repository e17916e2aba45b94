/** `band lsp` as an editor uses it. */
import assert from 'node:assert/strict';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { type Band, createBand } from '../../rig/band.ts';

describe('band lsp', () => {
  let band: Band;
  beforeEach(async () => (band = await createBand({ tools: [] })));
  afterEach(() => band.dispose());

  async function startEditor() {
    const command = band.start(['lsp', '--stdio', '--clientProcessId=1']);
    const connection = createMessageConnection(command.child.stdout, command.child.stdin);
    connection.listen();
    const params = { processId: process.pid, rootUri: null, capabilities: {} };
    const { capabilities } = await connection.sendRequest<any>('initialize', params);
    return { command, connection, capabilities };
  }

  it('carries requests and answers, and nothing else, until the editor says exit', async () => {
    const { command, connection, capabilities } = await startEditor();
    assert.ok(capabilities.experimental.band.features.includes('team'));
    const added = await connection.sendRequest<any>('agent/add', { name: 'Ingénieur', harness: 'codex' });
    assert.equal(added.name, 'Ingénieur');
    await connection.sendRequest('shutdown');
    await connection.sendNotification('exit');

    const { code, stdout, stderr } = await command.finished;
    assert.deepEqual({ code, stderr }, { code: 0, stderr: '' });
    const [before, ...bodies] = stdout.split(/Content-Length: \d+\r\n\r\n/);
    assert.deepEqual([before, ...bodies.map((body) => JSON.parse(body).id)], ['', 0, 1, 2]);
  });

  it('ends when its input does', async () => {
    const { command } = await startEditor();
    command.end();
    assert.equal((await command.finished).code, 0);
  });

  it('answers all that came before the end of its input, which may be in mid-frame', async () => {
    const frame = (message: object) => {
      const body = JSON.stringify({ jsonrpc: '2.0', ...message });
      return `Content-Length: ${body.length}\r\n\r\n${body}`;
    };
    const chatter = frame({ method: 'initialized', params: {} }).repeat(200);
    const input =
      frame({ id: 1, method: 'initialize', params: {} }) + chatter + frame({ id: 2, method: 'shutdown' });
    for (const ending of ['', frame({ method: 'exit' })]) {
      const { code, stdout } = await band.run(['lsp'], { input: input + ending });
      const answers = stdout
        .split(/Content-Length: \d+\r\n\r\n/)
        .slice(1)
        .map((body) => JSON.parse(body));
      assert.deepEqual([code, ...answers.map(({ id, error }) => error ?? id)], [0, 1, 2]);
    }
    assert.equal((await band.run(['lsp'], { input: input.slice(0, 40) })).code, 0);
  });

  it('fails when the server hangs up on what is no frame', async () => {
    const command = band.start(['lsp']);
    command.child.stdin.write('hello\n');
    const { code, stdout } = await command.finished;
    assert.equal(code, 1);
    assert.match(stdout, /-32700/);
  });

  it('fails when the server is lost', async () => {
    const { command } = await startEditor();
    await band.killServer();
    const { code, stderr } = await command.finished;
    assert.equal(code, 1);
    assert.match(stderr, /was lost/);
  });
});
