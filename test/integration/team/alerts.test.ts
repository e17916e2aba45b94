import assert from 'node:assert/strict';
import {
  answerApproval,
  closeHost,
  createRoom,
  hostAlert,
  hostAttention,
  openHost,
  serverStatus,
  setSetting,
  type Alert,
} from '../../../server/protocol/index.ts';
import { hold, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import { engineer, ENGINEER, openWindow, useTeams, watchRoom } from '../../rig/team.ts';

describe('alerts', () => {
  const createTeam = useTeams();

  /** `texts` first writes a setting, which takes longer than the read of them that comes before each alert. */
  async function alertedWindow(band) {
    const client = await band.connect();
    const alerts: Alert[] = [];
    client.on(hostAlert, (alert) => alerts.push(alert));
    await client.request(openHost, { kind: 'editor', folder: band.project.path, trusted: true });
    const settled = () => client.request(setSetting, { key: 'server.idleSeconds', value: 5 });
    return {
      client,
      texts: () => settled().then(() => alerts.splice(0).map(({ type, text }) => `${type}: ${text}`)),
      async attend(focused: boolean, roomId: string | null = null) {
        client.notify(hostAttention, { focused, roomId });
        await client.request(serverStatus, {});
      },
    };
  }
  const start = async ({ client }, text: string) => {
    const { room } = await client.request(createRoom, { text });
    return watchRoom(client, room.id);
  };

  it('tell only the host of an approval, unless it has the room before its eyes or the setting is off', async () => {
    const band = await createTeam([engineer]);
    band.model.script(
      ENGINEER,
      ['a', 'b', 'c', 'd'].map((name) => runCommand(`touch ${name}`)),
    );
    const [host, other] = [await alertedWindow(band), await alertedWindow(band)];
    await other.attend(true);
    const room = await start(host, 'Go.');
    const next = async (name: string, prepare: () => Promise<unknown>) => {
      const { id } = await room.approval(`Run touch ${name}`);
      const texts = await host.texts();
      await prepare();
      await host.client.request(answerApproval, { approvalId: id, answer: { decision: 'deny' } });
      return texts;
    };

    assert.deepEqual(await next('a', () => host.attend(true, room.id)), [
      'approval: Engineer asks: Run touch a',
    ]);
    assert.deepEqual(await next('b', () => host.attend(false, room.id)), []);
    const turnOff = () => host.client.request(setSetting, { key: 'notifications.approvals', value: false });
    assert.deepEqual(await next('c', turnOff), ['approval: Engineer asks: Run touch c']);
    await room.approval('Run touch d');
    assert.deepEqual([await host.texts(), await other.texts()], [[], []]);
  });

  it('tell only the window focused last of a mention, thin out a burst, and elect no heir', async () => {
    const band = await createTeam([engineer]);
    const [host, last] = [await alertedWindow(band), await alertedWindow(band)];
    const mention = (content: string) => roomTool('send_message', { content, mentions: ['user'] });
    const first = hold(say('On screen.'));
    band.model.script(ENGINEER, [
      first,
      say('No presenter.'),
      ...['1', '2', '3', '4'].map(mention),
      say('Sent.'),
    ]);
    const room = await start(host, 'Go.');
    await host.attend(true);
    await last.attend(true);
    await last.attend(false, room.id);
    first.release();
    await room.rest();
    assert.deepEqual([await host.texts(), await last.texts()], [[], []]);

    await last.client.request(closeHost, {});
    await room.send('Again.');
    await room.rest();
    assert.deepEqual(await host.texts(), []);

    const third = await alertedWindow(band);
    await third.attend(true);
    await third.attend(false);
    await room.send('Burst.');
    await room.rest();
    assert.deepEqual(await third.texts(), [
      'mention: Engineer: 1',
      'mention: Engineer: 2',
      'mention: Engineer: 3',
    ]);
    assert.deepEqual(await host.texts(), []);
  });

  for (const end of ['window', 'server']) {
    it(`say once that an approval was waiting when the ${end} ended`, async () => {
      const band = await createTeam([engineer]);
      band.model.script(ENGINEER, [runCommand('touch a')]);
      const observer = await band.connect();
      await observer.request(setSetting, { key: 'agents.reloadGraceSeconds', value: 0 });
      const window = await openWindow(band);
      const room = await watchRoom(observer, (await window.start('Go.')).id);
      await room.approval('Run touch a');
      if (end === 'server') await band.killServer();
      else {
        window.client.close();
        await room.until((view) => view.room.hostId === null);
      }

      const [told, ...more] = await (await alertedWindow(band)).texts();
      assert.match(told!, /^interrupted: Engineer was waiting for your approval/);
      assert.deepEqual([more, await (await alertedWindow(band)).texts()], [[], []]);
    });
  }

  it('tell the next host of an approval that still waits after a reload', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [runCommand('touch a')]);
    const before = await openWindow(band);
    const { id, approval } = await before.start('Go.');
    await approval('Run touch a');
    const { hostId } = before;
    before.client.close();
    const after = await alertedWindow(band);
    await (await watchRoom(after.client, id)).until((view) => view.room.hostId !== hostId);
    assert.deepEqual(await after.texts(), ['approval: Engineer asks: Run touch a']);
  });
});
