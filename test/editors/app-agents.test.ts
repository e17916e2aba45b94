/** The first run and the Agents tab, in the browser app. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';
import {
  diagnose,
  listAgents,
  listRules,
  answerApproval,
  listUnconnectedAgents,
} from '../../server/protocol/index.ts';
import { assertAccessible, newBrowserPage, openApp, screenshot, serveApp, useApp } from '../rig/app.ts';
import type { Band } from '../rig/band.ts';
import { runCommand, say } from '../rig/model/steps.ts';
import { architect, engineer, ENGINEER, openWindow, useTeams } from '../rig/team.ts';

describe('the first run and the Agents tab', () => {
  useApp();
  const createTeam = useTeams();

  const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
  const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });
  const row = (page: Page, name: string) =>
    page.getByRole('list', { name: 'Agents' }).getByRole('button', { name: new RegExp(`^${name} `) });
  const showAgents = (page: Page) => page.getByRole('tab', { name: 'Agents' }).click();

  async function agentsOf(band: Band) {
    const { agents } = await (await band.connect()).request(listAgents, {});
    return agents.map((agent) => {
      const { name, harness, role, model, effort, permission, prompt } = agent;
      return { name, harness, role, model, effort, permission, prompt };
    });
  }

  /** While `losing` is set, the page's next save never arrives, or its answer never does. */
  async function openWithLossyLink(band: Band) {
    const [{ url, command }, page] = await Promise.all([serveApp(band), newBrowserPage()]);
    const link: { losing?: 'request' | 'answer' } = {};
    const losses = new EventEmitter();
    await page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
      let saveId: string | undefined;
      socket.onMessage((frame) => {
        const { id, method } = JSON.parse(String(frame));
        if (link.losing && /^agent\/(add|edit)$/.test(method)) saveId = id;
        if (saveId && id === saveId && link.losing === 'request') losses.emit('lost');
        else server.send(frame);
      });
      server.onMessage((frame) => {
        if (!saveId || JSON.parse(String(frame)).id !== saveId) return socket.send(frame);
        losses.emit('lost');
        void socket.close();
      });
    });
    await page.clock.install();
    await page.goto(url);
    await showAgents(page);
    return { page, command, link, lost: once(losses, 'lost') };
  }

  it('says what each tool lacks, checks again, and makes a team in one click', async () => {
    const band = await createTeam([], { tools: ['codex'], signedOut: ['codex'] });
    const page = await openApp(band);
    const tools = page.getByRole('region', { name: 'Coding tools' }).getByRole('listitem');
    await tools.getByText('Signed out').waitFor();
    const { tools: reports } = await (await band.connect()).request(diagnose, {});
    await screenshot(page, 'first-run');
    for (const fold of await tools.getByText('How to add it').all()) await fold.click();
    const texts = await tools.allInnerTexts();
    assert.match(texts[0]!, /^Claude Code Not installed/);
    reports.forEach(({ problem }, index) => assert.ok(texts[index]!.includes(problem!.replaceAll('`', ''))));
    assert.ok(await button(page, 'Set up the team').isDisabled());
    await assertAccessible(page);

    const config = `${band.home}/.codex/config.toml`;
    band.project.write(config, band.project.read(config).replace('requires_openai_auth = true', ''));
    await button(page, 'Check again').click();
    await tools.getByText(/^Ready/).waitFor();
    await button(page, 'Set up the team').click();
    await page.getByRole('heading', { name: 'Start a chat' }).waitFor();
    assert.deepEqual(
      (await agentsOf(band)).map(({ name, harness }) => `${name} on ${harness}`),
      ['Architect on codex', 'Engineer on codex'],
    );
  });

  it('adds and edits an agent with the choices that its tool reports', async () => {
    const band = await createTeam([architect], { signedOut: ['claude-code'] });
    const page = await openApp(band);
    const [claude, codex] = (await (await band.connect()).request(diagnose, {})).tools;
    const model = codex!.models.find(({ efforts }) => efforts.length > 1)!;
    await showAgents(page);
    await row(page, 'Architect').getByText('Signed out').waitFor();
    await assertAccessible(page);

    await button(page, 'Add agent').click();
    await field(page, 'Harness').selectOption('claude-code');
    await page.getByText(claude!.problem!.replaceAll('`', '')).waitFor();
    await field(page, 'Harness').selectOption('codex');
    assert.deepEqual(await field(page, 'Model').locator('option').allInnerTexts(), [
      'Default',
      ...codex!.models.map(({ title }) => title),
      'Other…',
    ]);
    await field(page, 'Model').selectOption(model.id);
    assert.deepEqual(await field(page, 'Effort').locator('option').allInnerTexts(), [
      'Default',
      ...model.efforts,
    ]);
    await field(page, 'Effort').selectOption(model.efforts[1]!);
    await field(page, 'Role').selectOption('consultant');
    assert.ok(await page.getByRole('radio', { name: `Read only ${codex!.modes['read-only']}` }).isChecked());
    await page.getByRole('radio', { name: `Edit ${codex!.modes.edit}` }).check();
    await field(page, 'Role').selectOption('custom');

    await field(page, 'Name').fill('two words');
    await button(page, 'Add').click();
    assert.match((await page.getByRole('alert').allInnerTexts()).join(), /letters and digits.*should do/);
    await assertAccessible(page);
    await field(page, 'Prompt').fill('Write the <b>docs</b>.');
    await field(page, 'Name').fill('architect');
    await field(page, 'Name').press('Enter');
    await page.getByRole('alert').getByText('the name of another agent').waitFor();

    await page.reload();
    await showAgents(page);
    await field(page, 'Name').fill('Writer');
    await button(page, 'Add').click();
    await row(page, 'Writer').waitFor();
    const added = {
      name: 'Writer',
      harness: 'codex',
      role: 'custom',
      model: model.id,
      effort: model.efforts[1],
      permission: 'edit',
      prompt: 'Write the <b>docs</b>.',
    };
    assert.deepEqual((await agentsOf(band))[1], added);
    assert.equal(await button(page, 'Review').count(), 0);

    await row(page, 'Writer').click();
    await field(page, 'Name').fill('Scribe');
    await field(page, 'Harness').selectOption('claude-code');
    await field(page, 'Model').selectOption({ label: 'Other…' });
    await field(page, 'Model name').pressSequentially('my-model');
    await button(page, 'Save').click();
    await row(page, 'Scribe').waitFor();
    assert.deepEqual((await agentsOf(band))[1], {
      ...added,
      name: 'Scribe',
      harness: 'claude-code',
      model: 'my-model',
      effort: null,
    });
  });

  it('removes an agent by keyboard, and connects the profile that was kept', async () => {
    const band = await createTeam([architect, engineer], { tools: [] });
    const client = await band.connect();
    const page = await openApp(band);
    await page.getByRole('tab', { name: 'Chats' }).press('ArrowRight');
    await row(page, 'Architect').press('Delete');
    await page.getByRole('alertdialog', { name: 'Remove Architect?' }).waitFor();
    await assertAccessible(page);
    await page.keyboard.press('Enter');
    await page.getByRole('alertdialog').waitFor({ state: 'detached' });
    assert.equal((await agentsOf(band)).length, 2);

    await page.keyboard.press('Delete');
    await page.getByRole('checkbox', { name: 'Keep its profile' }).press('Space');
    await button(page, 'Remove').press('Enter');
    await row(page, 'Engineer').and(page.locator(':focus')).waitFor();
    await button(page, 'Connect Architect').click();
    assert.equal(await field(page, 'Role').inputValue(), 'architect');
    await field(page, 'Harness').selectOption('codex');
    await button(page, 'Connect').click();
    await row(page, 'Architect').getByText('Codex').waitFor();
    await button(page, 'Connect Architect').waitFor({ state: 'detached' });

    await row(page, 'Engineer').hover();
    await button(page, 'Remove Engineer').click();
    await button(page, 'Remove').click();
    await row(page, 'Engineer').waitFor({ state: 'detached' });
    assert.deepEqual(await client.request(listUnconnectedAgents, {}), { agents: [] });
  });

  it('blocks another save after a lost answer, across a restart, until it is reviewed', async () => {
    const band = await createTeam([architect], { tools: [] });
    const { page: first, command, link } = await openWithLossyLink(band);
    link.losing = 'answer';
    await button(first, 'Add agent').click();
    await field(first, 'Name').fill('Tester');
    await button(first, 'Add').click();
    await button(first, 'Review').waitFor();
    assert.equal(await field(first, 'Name').inputValue(), 'Tester');
    assert.ok(await button(first, 'Add').isDisabled());
    command.signal('SIGKILL');
    await command.finished;

    const page = await openApp(band);
    await showAgents(page);
    await row(page, 'Architect').click();
    assert.ok(await button(page, 'Save').isEnabled());
    await button(page, 'Cancel').click();
    await row(page, 'Tester').click();
    await button(page, 'Review').waitFor();
    assert.ok(await button(page, 'Save').isDisabled());
    await button(page, 'Cancel').click();

    await button(page, 'Review').click();
    await page.getByRole('alertdialog').getByText('The save worked').waitFor();
    await assertAccessible(page);
    await button(page, 'Clear').click();
    await field(page, 'Role').selectOption('consultant');
    await button(page, 'Save').click();
    await row(page, 'Tester').getByText('Consultant').waitFor();
    assert.deepEqual(
      (await agentsOf(band)).map(({ name }) => name),
      ['Architect', 'Tester'],
    );
    assert.equal(await button(page, 'Review').count(), 0);
  });

  it('counts a save that is never answered as unconfirmed, also in a tab that was open before', async () => {
    const band = await createTeam([engineer], { tools: [] });
    const { page, link, lost } = await openWithLossyLink(band);
    const other = await openApp(band);
    await showAgents(other);
    await row(other, 'Engineer').click();
    await field(other, 'Name').fill('Renamed');

    link.losing = 'request';
    await row(page, 'Engineer').click();
    await page.getByRole('radio', { name: 'Full access' }).check();
    await button(page, 'Save').click();
    await lost;
    await button(other, 'Save').dispatchEvent('click');
    await button(other, 'Review').waitFor();
    assert.equal((await agentsOf(band))[0]!.name, 'Engineer');

    await page.clock.fastForward(30_000);
    await button(page, 'Review').click();
    await page.getByRole('alertdialog').getByText('Full access Now: Ask').waitFor();
    link.losing = undefined;
    await button(page, 'Clear').click();
    await button(page, 'Save').click();
    await row(page, 'Engineer').getByText('Full access').waitFor();
  });

  it('lists what is always allowed, and revokes it', async () => {
    const band = await createTeam([engineer]);
    const window = await openWindow(band);
    band.model.script(ENGINEER, [runCommand('touch made'), say('Done.')]);
    const page = await openApp(band);
    await showAgents(page);
    const rules = page.getByRole('region', { name: 'Always allowed' });
    await rules.getByText('Nothing yet').waitFor();

    const room = await window.start('Make a file.');
    const { id, covers } = await room.approval('Run touch made');
    await window.client.request(answerApproval, {
      approvalId: id,
      answer: { decision: 'allow', scope: 'always' },
    });
    await rules.getByText('In this folder').waitFor();
    await assertAccessible(page);
    await button(page, `Revoke: ${covers}`).click();
    await rules.getByText('Nothing yet').waitFor();
    assert.deepEqual(await window.client.request(listRules, {}), { rules: [] });
  });
});
