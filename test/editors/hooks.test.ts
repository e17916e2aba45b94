/** Claude Code's hooks and the workspace's status, in the app and in VS Code's status bar. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { assertAccessible, openApp, useApp } from '../rig/app.ts';
import type { Band } from '../rig/band.ts';
import { hold, say } from '../rig/model/steps.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { architect, useTeams } from '../rig/team.ts';
import { useVsCode } from './suite.ts';

/** Runs the real Claude Code outside Band, and keeps it working until `whileWorking` is done. */
async function runClaude(band: Band, whileWorking: () => Promise<void>): Promise<void> {
  const reply = hold(say('Done.'));
  band.model.script('', [reply]);
  const run = new RunningCommand(['claude', '--print', 'Say done'], {
    cwd: band.project.path,
    env: band.environment,
  });
  run.end();
  try {
    await whileWorking();
  } finally {
    reply.release();
    await run.finished;
  }
}

describe('the hooks in the app', () => {
  useApp();
  const createTeam = useTeams();

  it('are installed, show a run until it is dismissed, and are removed', async () => {
    const band = await createTeam([architect], { tools: ['claude-code'] });
    const file = join(band.home, '.claude', 'settings.json');
    fs.mkdirSync(join(file, '..'), { recursive: true });
    fs.writeFileSync(file, '{,}');
    const page = await openApp(band, { width: 280 });
    const hooks = page.getByRole('region', { name: 'Claude Code hooks' });
    const runs = page.getByRole('region', { name: 'Claude Code outside Band' });

    await page.getByRole('tab', { name: 'Agents' }).click();
    await hooks.getByText(/line 1: This is not valid JSON/).waitFor();
    fs.writeFileSync(file, '{ "hooks": {} }');
    await hooks.getByRole('button', { name: 'Install hooks' }).click();
    await hooks.getByText('Installed', { exact: true }).waitFor();
    await assertAccessible(page);

    await page.getByRole('tab', { name: 'Chats' }).click();
    await runClaude(band, () => runs.getByText('Working').waitFor());
    await runs.getByText('Needs attention').waitFor();
    await page.reload();
    await runs.getByText('Finished its turn').waitFor();
    await assertAccessible(page);
    await runs.getByRole('button', { name: 'Dismiss' }).click();
    await runs.waitFor({ state: 'detached' });

    await page.getByRole('tab', { name: 'Agents' }).click();
    await hooks.getByRole('button', { name: 'Remove hooks' }).click();
    await hooks.getByText('Not installed').waitFor();
    assert.equal(fs.readFileSync(file, 'utf8'), '{ "hooks": {} }');
  });
});

describe('the hooks in VS Code', () => {
  const startMachine = useVsCode();

  it('show a run in the status bar of a window that has never opened Band', async () => {
    const { band, openWindow } = await startMachine({ tools: ['claude-code'] });
    await band.run(['hooks', 'install']);
    await band.run(['server', 'stop']);
    const window = await openWindow();

    await runClaude(band, () => window.status('Band: Working').waitFor());
    await window.status('Band: Needs attention').click();
    await window.button('Dismiss: Finished its turn').click();
    await window.status(/^\s*Band\s*$/).waitFor();
  });
});
