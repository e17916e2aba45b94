/** The two MCP commands in VS Code, and its Secret Storage behind them. */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ProtectedMcpServer } from '../rig/protected-mcp-server.ts';
import { useVsCode } from './suite.ts';

describe('the MCP commands in VS Code', () => {
  const startMachine = useVsCode();
  let tracker: ProtectedMcpServer;
  before(async () => (tracker = await ProtectedMcpServer.start()));
  after(() => tracker?.close());

  it('signs in through the browser, keeps the tokens in Secret Storage, and removes them', async () => {
    const content = JSON.stringify({ mcpServers: { tracker: { type: 'http', url: tracker.url } } });
    const { band, openWindow } = await startMachine({ files: { '.omp/mcp.json': content } });
    const window = await openWindow();
    const stored = async () =>
      (await band.run(['mcp', 'list', '--json'])).events.flatMap(({ keptIn }) => keptIn ?? []);

    tracker.consents = false;
    await window.runCommand('Band: Authorize MCP Server...');
    await window.pick('.omp/mcp.json');
    const denial = window.toast('tracker was not authorized. Access was denied in the browser.');
    await denial.waitFor();
    tracker.consents = true;
    await window.page.bringToFront();
    await denial.getByRole('button', { name: 'Retry' }).click();
    await window.toast('tracker is authorized.').waitFor();
    assert.deepEqual(await stored(), ['editor']);
    assert.equal(existsSync(join(band.bandHome, 'data', 'secrets.json')), false);

    await window.page.bringToFront();
    await window.runCommand('Band: Remove MCP Server Authorization...');
    await window.pick(tracker.url);
    await window.toast('Removed the authorization for tracker.').waitFor();
    assert.deepEqual(await stored(), []);
  });
});
