/** Cost in the browser app, with the real server and coding tools. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { ensurePriceFile } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp } from '../rig/app.ts';
import { say, withUsage } from '../rig/model/steps.ts';
import { ENGINEER, engineer, useTeams } from '../rig/team.ts';
import { RoomPage } from './room-page.ts';

describe('cost in the app', () => {
  useApp();
  const makeTeam = useTeams();

  it('shows a request, its agents and turns, and follows each save of the price file', async () => {
    const band = await makeTeam([{ ...engineer, model: 'gpt-5.5' }]);
    const usage = { inputTokens: 100_000, cachedInputTokens: 40_000, outputTokens: 10_000 };
    band.model.script(ENGINEER, [withUsage(say('Built.'), usage)]);
    const page = await openApp(band, { width: 280 });
    const room = new RoomPage(page);
    await room.send('Build it.');
    const line = page.getByRole('article', { name: 'Cost' });
    await line.getByText('Request cost: $0.62 (estimated) · 110,000 tokens').waitFor();

    await room.button(/^Cost \$0\.62 \(estimated\)/i).click();
    await page.getByRole('list', { name: 'Cost by agent' }).getByText('1 turn').click();
    const turns = page.getByRole('list', { name: 'Turns of Engineer' });
    assert.match(await turns.innerText(), /gpt-5\.5\s+~\$0\.62\s+100K in \(40K cached\), 10K out/);
    await assertAccessible(page);
    await screenshot(page, 'cost-narrow');

    const { file } = await (await band.connect()).request(ensurePriceFile, {});
    writeFileSync(file, '{ "models": { "gpt-5.5": { "input": 10, "output": 100 } } }');
    await line.getByText('$2.00 (estimated)').waitFor();
    await turns.getByText('~$2.00').waitFor();

    writeFileSync(file, '{\n"models": oops }');
    await page.setViewportSize({ width: 1200, height: 720 });
    await setTheme(page, 'light');
    await page.getByRole('alert').getByText('prices.json, line 2').waitFor();
    await line.getByRole('img', { name: 'prices.json, line 2' }).waitFor();
    await assertAccessible(page);
    await screenshot(page, 'cost-wide');

    await page.setViewportSize({ width: 280, height: 720 });
    await room.button('Back to chats').click();
    await page.locator('.chat-cost').getByText('~$0.62').waitFor();
  });
});
