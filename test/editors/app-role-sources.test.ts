/** The role source in the agent form, in the browser app, where a path is typed. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { listAgents } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, useApp } from '../rig/app.ts';
import { architect, useTeams } from '../rig/team.ts';

describe('the role source in the agent form', () => {
  useApp();
  const createTeam = useTeams();

  it('checks a typed path, shows a source that broke, and saves one source only', async () => {
    const files = {
      'skills/review/SKILL.md': '---\nname: review\ndescription: Use when: <b>asked</b>\n---\nReview.\n',
      'role.md': 'Review.',
    };
    const band = await createTeam([architect], { files });
    const page = await openApp(band, { width: 280 });
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const field = (name: string) => page.getByLabel(name, { exact: true });
    const row = page.getByRole('list', { name: 'Agents' }).getByRole('button', { name: /^Reviewer / });
    async function saved() {
      await row.waitFor();
      const { agents } = await (await band.connect()).request(listAgents, {});
      const { prompt, promptFile, skillsFolder } = agents.at(-1)!;
      return [prompt, promptFile, skillsFolder];
    }

    await page.getByRole('tab', { name: 'Agents' }).click();
    await button('Add agent').click();
    await field('Name').fill('Reviewer');
    await field('Role').selectOption('custom');
    await field('Prompt').fill('Typed first.');
    await field('Role source').selectOption('Skills folder');
    await button('Add').click();
    await page.getByRole('alert').getByText('Give the path of a skills folder').waitFor();
    await field('Folder path').fill('skills/review');
    await button('Use the folder above').waitFor();
    await button('Use the folder above').click();
    await page.getByText('The skills folder passes, with warnings.').waitFor();
    await page.getByText('1 skill').click();
    await page.getByText('Use when: <b>asked</b>').waitFor();
    assert.equal(await button('Browse…').count(), 0);
    await assertAccessible(page);
    await button('Add').click();
    const folder = join(band.project.path, 'skills');
    assert.deepEqual(await saved(), [null, null, folder]);

    band.project.write('skills/review/SKILL.md', '---\nname: review\n');
    await row.click();
    await page.getByRole('list', { name: 'Problems' }).getByText('review/SKILL.md:1').waitFor();
    assert.equal(await field('Folder path').inputValue(), folder);
    await button('Save').click();
    await page.getByRole('alert').getByText('nothing was saved').waitFor();
    await assertAccessible(page);

    await field('Role source').selectOption('Markdown file');
    await field('File path').fill('"role.md"');
    await button('Save').click();
    assert.deepEqual(await saved(), [null, join(band.project.path, 'role.md'), null]);
  });
});
