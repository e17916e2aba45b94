/** The agent form's choices that depend on the tool and its settings. */
import assert from 'node:assert/strict';
import { listAgents, setSetting } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, useApp } from '../rig/app.ts';
import { architect, useTeams } from '../rig/team.ts';

describe("the agent form's tool", () => {
  useApp();
  const createTeam = useTeams();

  it("starts from the defaults, and shows the tool's skills and arguments", async () => {
    const skill = '---\nname: release\ndescription: Cuts a <b>release</b>.\n---\nTag it.\n';
    const band = await createTeam([architect], { files: { '.agents/skills/release/SKILL.md': skill } });
    const client = await band.connect();
    await client.request(setSetting, { key: 'defaultCodingAgent', value: 'codex' });
    await client.request(setSetting, { key: 'codingAgents.codex.model', value: 'gpt-5.5' });
    const page = await openApp(band, { width: 280, height: 1300 });
    const field = (name: string) => page.getByLabel(name, { exact: true });
    const add = page.getByRole('button', { name: 'Add', exact: true });
    const words = field('Additional CLI arguments');
    await page.getByRole('tab', { name: 'Agents' }).click();
    await page
      .getByText(/^Ready/)
      .first()
      .waitFor();
    await page.getByRole('button', { name: 'Add agent' }).click();
    assert.equal(await field('Harness').inputValue(), 'codex');
    assert.equal(await field('Model').locator('option').first().innerText(), 'Default (gpt-5.5)');

    await words.fill('--strict-config');
    await field('Harness').selectOption('opencode');
    await words.waitFor({ state: 'detached' });
    await field('Harness').selectOption('codex');
    assert.equal(await words.inputValue(), '');

    await page.getByText('Allowed flags').click();
    await page.getByRole('listitem').getByText('--strict-config').waitFor();
    await page.getByText('Skills that Codex brings').click();
    await page.getByText('Cuts a <b>release</b>.').waitFor();
    await field('Name').fill('Engineer');
    await words.fill('--yolo');
    await add.click();
    await page.getByRole('alert').getByText('does not allow').waitFor();
    await assertAccessible(page);
    await screenshot(page, 'agent-form-tool');

    await words.fill('-c\n\nmodel_verbosity=low\n');
    await add.click();
    await page.getByRole('list', { name: 'Agents' }).getByText('Engineer').first().waitFor();
    const { agents } = await client.request(listAgents, {});
    assert.deepEqual(agents[1]!.arguments, ['-c', 'model_verbosity=low']);
  });
});
