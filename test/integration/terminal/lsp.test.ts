/** `band lsp` as an editor uses it. */
import assert from 'node:assert/strict';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { type Band, createBand } from '../../rig/band.ts';

describe('band lsp', () => {
  let band: Band;
  beforeEach(async () => (band = await createBand({ tools: [] })));
  afterEach(() => band.dispose());

  async function startEditor() {
    const command = band.start(['lsp', '--stdio']);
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

  it('fails when the server is lost', async () => {
    const { command } = await startEditor();
    await band.killServer();
    const { code, stderr } = await command.finished;
    assert.equal(code, 1);
    assert.match(stderr, /was lost/);
  });
});
