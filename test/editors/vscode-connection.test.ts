/** The extension's connection in real VS Code: when it starts, and what reloads, crashes and updates cost. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as protocol from '../../server/protocol/index.ts';
import { copyPackage } from '../rig/band.ts';
import { hold, holdMidStream, say } from '../rig/model/steps.ts';
import { useVsCode } from './suite.ts';

const ARCHITECT = 'You are Architect,';

describe("the VS Code extension's connection", () => {
  const startMachine = useVsCode();

  it('takes its agents back after a reload in mid-turn, with the sidebar out of sight', async () => {
    const { band, openWindow } = await startMachine();
    const reply = holdMidStream(say('Before the reload, and after it as well.'));
    band.model.script(ARCHITECT, [reply]);
    const window = await openWindow();
    await window.openBand();
    await window.send('Take your time.');
    await window.sidebar.locator('[aria-busy=true]', { hasText: 'Before the reload' }).waitFor();
    await window.composer.fill('Half a thought');
    await window.runCommand('View: Show Explorer');

    const watcher = await band.connect();
    await watcher.request(protocol.watchServer, {});
    const [before] = (await watcher.request(protocol.listRooms, {})).rooms;
    const handedOver = new Promise<protocol.Room>((resolve) => {
      watcher.on(protocol.roomChanged, ({ room }) => room.hostId !== before?.hostId && resolve(room));
    });
    await window.reload();
    assert.equal((await handedOver).state, 'working');
    assert.equal(await window.page.locator('iframe.webview').count(), 0);

    reply.release();
    await window.openBand();
    await window.message('Architect', 'Before the reload, and after it as well.').waitFor();
    assert.equal(await window.draft(), 'Half a thought');
    assert.equal(band.model.requests.length, 1);
  });

  it('reopens the room after a crash, and leaves a stopped server stopped', async () => {
    const { band, openWindow } = await startMachine();
    const lost = hold(say('Lost in the crash.'));
    band.model.script(ARCHITECT, [lost, say('Back again.')]);
    const window = await openWindow();
    await window.openBand();
    await window.send('Say something.');
    await lost.reached;

    await band.killServer();
    await window.button('Start').click();
    await window.message('Architect', 'Back again.').waitFor();

    await band.run(['server', 'stop']);
    await window.sidebar.getByRole('alert').getByText('not running').waitFor();
    await window.status('Band: Disconnected').waitFor();
    await window.button('Reconnect').click();
    await window.sidebar
      .getByRole('listitem')
      .filter({ hasText: 'Architect' })
      .getByText('Stopped')
      .waitFor();
  });

  it('gives up on a server that keeps dying', async () => {
    const { band, openWindow } = await startMachine({ tools: [] });
    const window = await openWindow();
    await window.openBand();
    await window.sidebar.getByText('One ready tool is enough').waitFor();

    const reconnecting = window.sidebar.getByText('Reconnecting…');
    for (let crash = 1; crash <= 4; crash++) {
      await Promise.all([reconnecting.waitFor(), band.killServer()]);
      await reconnecting.waitFor({ state: 'detached' });
    }
    await band.killServer();
    await window.sidebar.getByText('ended 5 times').waitFor();
  });

  it('offers to restart an older server that is busy', async () => {
    const { band, openWindow } = await startMachine();
    const slow = hold(say('Never said.'));
    band.model.script(ARCHITECT, [slow]);
    const older = await band.connect({ packageRoot: copyPackage(join(band.root, 'older'), 1) });
    await older.request(protocol.openHost, { kind: 'terminal', folder: band.project.path, trusted: true });
    await older.request(protocol.ensureTeam, {});
    await older.request(protocol.createRoom, { text: 'Keep busy.' });
    await slow.reached;

    const window = await openWindow();
    await window.openBand();
    await window.sidebar.getByRole('button', { name: /Keep busy.*Working/ }).waitFor();
    await window.toast('older server').getByRole('button', { name: 'Restart Server' }).click();
    await window.sidebar.getByRole('button', { name: /Keep busy.*Interrupted/ }).waitFor();
    const { build } = await (await band.connect({ start: false })).request(protocol.serverStatus, {});
    assert.ok(build.builtAt > 1);
  });

  it('starts nothing without exactly one trusted folder, and connects when trust is granted', async () => {
    const { band, openWindow } = await startMachine({ workspaceTrust: true });
    const workspace = join(band.root, 'two.code-workspace');
    fs.writeFileSync(
      workspace,
      JSON.stringify({ folders: [{ path: band.project.path }, { path: band.home }] }),
    );
    for (const [query, explanation] of [
      [{ ew: 'true' }, 'Agents work in a project folder'],
      [{ workspace }, 'This workspace has several folders'],
    ] as const) {
      const window = await openWindow(query);
      await window.openBand();
      await window.sidebar.getByText(explanation).waitFor();
      await window.page.close();
    }

    const window = await openWindow();
    await window.openBand();
    await window.button('Manage Workspace Trust').click();
    assert.deepEqual(fs.readdirSync(band.bandHome), []);
    await window.page
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await window.button('Set up the team').waitFor();
  });

  it('starts no server for a window that never opened Band', async () => {
    const { band, openWindow } = await startMachine();
    const window = await openWindow();
    await window.runCommand('Band: Show Output');
    await window.page.locator('.part.panel .output-view').waitFor();
    assert.deepEqual(fs.readdirSync(band.bandHome), []);
  });
});
