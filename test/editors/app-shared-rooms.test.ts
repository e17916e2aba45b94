/** A shared hub's rooms in a window that has a team: the app under `band open`, signed in. */
import assert from 'node:assert/strict';
import { connectPerson } from '../../server/hub/client/connect.ts';
import { addAgent } from '../../server/protocol/index.ts';
import { openApp, useApp } from '../rig/app.ts';
import { createBand, type Band } from '../rig/band.ts';
import { say } from '../rig/model/steps.ts';
import { startSharedHub, type SharedHub } from '../rig/shared-hub.ts';
import { engineer, ENGINEER } from '../rig/team.ts';
import { button, checkScreen, message } from './hub-page.ts';

describe("a shared hub's rooms in a window", () => {
  useApp();
  let hub: SharedHub;
  let band: Band;
  after(async () => {
    await band?.dispose();
    await hub?.dispose();
  });

  it('starts a room that was made elsewhere, invites a person, and takes back an agent that has moved', async () => {
    [hub, band] = await Promise.all([startSharedHub(), createBand()]);
    const [{ apiKey }] = await Promise.all([hub.addUser('Owner'), hub.addUser('Guest')]);
    assert.equal((await band.run(['login', hub.url, '--api-key', '-'], { input: apiKey })).code, 0);
    band.model.script(ENGINEER, [say('Started here.')]);
    const agent = await (await band.connect()).request(addAgent, engineer);
    const elsewhere = connectPerson(hub.url, apiKey);
    const { id: roomId } = await elsewhere.createRoom({ memberIds: [agent.id] });
    await elsewhere.send(roomId, {
      text: 'From afar',
      mentions: [{ id: agent.id, wakes: true }],
      idempotencyKey: 'one',
    });

    const page = await openApp(band, { width: 280 });
    await button(page, /From afar.*Not started here/).click();
    await page.getByText('has not been started on this machine').waitFor();
    await checkScreen(page, 'window-unbound');
    await button(page, 'Start').click();
    await message(page, 'Started here.').waitFor();

    await button(page, 'Invite people').click();
    await button(page, 'Invite Guest').click();
    await button(page, 'Invited Guest').waitFor();
    await button(page, 'Done').click();

    await button(page, 'Back to chats').click();
    await page.getByRole('tab', { name: 'Agents' }).click();
    await elsewhere.issueAgentKey(agent.id);
    elsewhere.close();
    await button(page, 'Connect Engineer').waitFor();
    await checkScreen(page, 'window-moved');
    await button(page, 'Connect Engineer').click();
    await button(page, 'Connect').click();
    await page.getByRole('list', { name: 'Agents' }).getByText('Engineer').waitFor();
  });
});
