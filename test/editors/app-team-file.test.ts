/** A project's team in the browser app, with the real server. */
import assert from 'node:assert/strict';
import { listAgents } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp } from '../rig/app.ts';
import { engineer, useTeams } from '../rig/team.ts';

const files = {
  '.squad/team.md':
    '## Members\n| Name | Role |\n|---|---|\n| Planner | Lead |\n| Builder | Backend Dev |\n| Scribe | Session Logger |\n',
  '.squad/agents/planner/charter.md': '# Planner\n\n## Model\n\n- **Preferred:** Claude Opus 4.7\n',
  '.squad/agents/builder/charter.md': '# Builder\n\n## Model\n\n- **Preferred:** Imaginary 9\n',
};

describe("a project's team in the app", () => {
  useApp();
  const makeTeam = useTeams();

  it('offers the Squad with its mapping, marks its members, and shows what is wrong with the file', async () => {
    const band = await makeTeam([engineer], { files });
    const page = await openApp(band, { width: 280 });
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const offer = page.getByRole('region', { name: 'Squad in this project' });
    await offer.getByText('Architect · Claude Code · claude-opus-4-7').waitFor();
    await assertAccessible(page);
    await screenshot(page, 'squad-offer');
    await button('Not now').click();
    await page.getByRole('heading', { name: 'Start a chat' }).waitFor();
    assert.equal(band.project.exists('.band'), false);

    await page.getByRole('tab', { name: 'Agents' }).click();
    await button('Import this team').click();
    const members = page.getByRole('list', { name: 'Agents from the team file' });
    await members.getByText('Builder').waitFor();
    await page.getByRole('list', { name: 'Agents', exact: true }).getByText('Engineer').waitFor();
    await assertAccessible(page);
    await screenshot(page, 'team-file-narrow');

    await page.setViewportSize({ width: 1100, height: 760 });
    await setTheme(page, 'light');
    await members.getByText('Builder').click();
    await page.getByLabel('Harness').selectOption('codex');
    await screenshot(page, 'team-file-wide');
    await button('Save').click();
    await members.getByText(/^Codex/).waitFor();
    const { agents } = await (await band.connect()).request(listAgents, { folder: band.project.path });
    assert.deepEqual(
      agents.map(({ harness }) => harness),
      ['claude-code', 'codex', 'codex'],
    );

    band.project.write('.band/team.yaml', 'members:\n  - name: Poet\n');
    await page.evaluate("dispatchEvent(new Event('focus'))");
    await page.getByRole('alert').getByText('line 2: "role" is missing').waitFor();
    await assertAccessible(page);

    band.project.git('clean', '-fd');
    band.project.git('rm', '-r', '.squad');
    await button('Read it again').click();
    await button('Write .band/team.yaml').click();
    await members.getByText('Engineer').waitFor();
    assert.match(band.project.read('.band/team.yaml'), /name: Engineer/);
  });
});
