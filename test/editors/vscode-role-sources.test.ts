/** Picking, opening and copying role sources, in real VS Code. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { addAgent } from '../../server/protocol/index.ts';
import { useVsCode } from './suite.ts';

describe('role sources in VS Code', () => {
  const startMachine = useVsCode();

  it('picks and opens a file that fails, reveals a folder, and copies a packaged skill', async () => {
    const { band, openWindow } = await startMachine({ files: { 'role.md': '', 'skills/README.md': '' } });
    const skills = join(band.project.path, 'skills');
    await (await band.connect()).request(addAgent, { name: 'Reviewer', harness: 'codex', prompt: 'Review.' });
    const window = await openWindow();
    const { page, sidebar } = window;

    await window.runCommand('Band: Copy a Packaged Skill...');
    await window.pick('band-engineer');
    await page.getByText('Name the copy').waitFor();
    await page.keyboard.press('Enter');
    await window.choosePath(`${skills}/`);
    await page.getByRole('tab', { name: /SKILL\.md/ }).waitFor();
    assert.match(band.project.read('skills/my-engineer/SKILL.md'), /^---\nname: "my-engineer"\n/);

    await window.openBand();
    await sidebar.getByRole('tab', { name: 'Agents' }).click();
    await sidebar
      .getByRole('button', { name: /^Reviewer / })
      .first()
      .click();
    const source = sidebar.getByLabel('Role source');
    await source.selectOption('Markdown file');
    await window.button('Browse…').click();
    await window.choosePath(join(band.project.path, 'role.md'));
    await sidebar.getByText('It is empty.').waitFor();
    await window.button('Open file').click();
    await page.getByRole('tab', { name: /role\.md/ }).waitFor();

    await source.selectOption('Skills folder');
    await sidebar.getByLabel('Folder path').fill(skills);
    await sidebar.getByText('The skills folder passes.').waitFor();
    await window.button('Reveal folder').click();
    await page.getByRole('treeitem', { name: /^skills/, selected: true }).waitFor();
  });
});
