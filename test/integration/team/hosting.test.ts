import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  answerApproval,
  editAgent,
  stopRooms,
  openHost,
  removeAgent,
  resumeRoom,
  sendMessage,
  setSetting,
} from '../../../server/protocol/index.ts';
import { hold, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import {
  architect,
  ARCHITECT,
  engineer,
  ENGINEER,
  harnesses,
  longCommand,
  openWindow,
  useTeams,
  watchRoom,
} from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';

describe('windows and the rooms that they host', () => {
  const createTeam = useTeams();

  for (const harness of harnesses) {
    it(`leaves no process after Stop, even one that ignores SIGTERM (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness, permission: 'full' }]);
      const command = longCommand(band);
      band.model.script(ENGINEER, [runCommand(command.text)]);
      const room = await (await openWindow(band)).start('Go.');
      const pid = await command.started();
      assert.ok(sessionProcesses(band).includes(pid));

      assert.equal((await band.run(['stop', room.id.slice(0, 8)])).code, 0);
      assert.deepEqual(sessionProcesses(band), []);
      assert.equal((await room.rest()).status, 'stopped');
      await room.until(() => room.messages()[0]?.receipts[0]?.state === 'waiting');
    });
  }

  it('hands a running turn to the next window on the folder, without the approve policy', async () => {
    const band = await createTeam([engineer]);
    const thinking = hold(runCommand('touch a'));
    band.model.script(ENGINEER, [thinking, say('Done.')]);
    const first = await openWindow(band, { approve: 'all' });
    const { id } = await first.start('Go.');
    await thinking.reached;
    const processes = sessionProcesses(band);
    first.client.close();

    symlinkSync(band.project.path, join(band.root, 'link'));
    const second = await openWindow(band, { folder: join(band.root, 'link') });
    const room = await watchRoom(second.client, id);
    await room.until((view) => view.room.hostId === second.hostId);
    thinking.release();
    const approval = await room.approval('Run touch a');
    await second.client.request(answerApproval, { approvalId: approval.id, answer: { decision: 'allow' } });
    assert.equal((await room.rest()).status, 'finished');
    assert.ok(sessionProcesses(band).includes(processes[0]!));
    band.model.assertFinished();
  });

  for (const kind of ['editor', 'terminal'] as const) {
    it(`stops the sessions of a dropped ${kind} window, and a later message waits`, async () => {
      const band = await createTeam([{ ...engineer, permission: 'full' }]);
      const command = longCommand(band);
      band.model.script(ENGINEER, [runCommand(command.text)]);
      const observer = await band.connect();
      if (kind === 'editor')
        await observer.request(setSetting, { key: 'agents.reloadGraceSeconds', value: 0 });
      const window = await openWindow(band, { kind });
      const room = await watchRoom(observer, (await window.start('Go.')).id);
      await command.started();
      window.client.close();

      await room.until((view) => view.room.state === 'interrupted' && view.room.hostId === null);
      assert.deepEqual(sessionProcesses(band), []);
      const sent = await room.send('Are you there?');
      assert.deepEqual([sent.room.hostId, sent.message.receipts[0]?.state], [null, 'waiting']);
      await assert.rejects(observer.request(resumeRoom, { roomId: room.id }), { reason: 'not-host' });
    });
  }

  it('keeps a room running after its window closes when the setting says so', async () => {
    const band = await createTeam([engineer]);
    writeFileSync(
      join(band.bandHome, 'settings.json'),
      '{ "agents": { "keepRunning": true, "reloadGraceSeconds": 0 } }',
    );
    band.model.script(ENGINEER, [say('One.'), say('Two.')]);
    const window = await openWindow(band);
    const room = await watchRoom(await band.connect(), (await window.start('Go.')).id);
    window.client.close();
    await room.rest();
    await room.send('More.');
    assert.equal((await room.rest()).status, 'finished');
    band.model.assertFinished();
  });

  it("runs agents only in the room's own folder, and only while that is trusted", async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('Done.')]);
    const window = await openWindow(band, { trusted: false });
    const trust = (trusted) =>
      window.client.request(openHost, { kind: 'editor', folder: band.project.path, trusted });
    await assert.rejects(window.start('Go.'), { reason: 'untrusted-folder' });
    await trust(true);
    const room = await window.start('Go.');
    await room.rest();
    await trust(false);
    assert.deepEqual(sessionProcesses(band), []);

    mkdirSync(join(band.root, 'elsewhere'));
    const elsewhere = await openWindow(band, { folder: join(band.root, 'elsewhere') });
    await assert.rejects(elsewhere.client.request(resumeRoom, { roomId: room.id }), {
      reason: 'wrong-folder',
    });
    const sent = await elsewhere.client.request(sendMessage, { roomId: room.id, text: 'More.' });
    assert.equal(sent.room.state, 'waiting');
    assert.match(sent.room.detail!, /wait for Engineer/);
  });

  it("starts a tool with its window's environment, less Electron's variables and Band's secrets", async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    band.model.script(ENGINEER, [runCommand('env'), say('Done.')]);
    await band.run(['run', 'Go.'], {
      environment: { OF_THIS_WINDOW: 'yes', ELECTRON_RUN_AS_NODE: '1', BAND_API_KEY: 'hush' },
    });
    const { latestInput } = band.model.requests[1]!;
    assert.match(latestInput, /OF_THIS_WINDOW=yes/);
    assert.doesNotMatch(latestInput, /ELECTRON_RUN_AS_NODE|hush/);
  });

  it('ends the sessions of a removed agent, and the room comes to rest', async () => {
    const band = await createTeam([engineer]);
    const thinking = hold(say('Never sent.'));
    band.model.script(ENGINEER, [thinking]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    await thinking.reached;
    await window.client.request(removeAgent, { agent: 'engineer' });
    assert.deepEqual(sessionProcesses(band), []);
    assert.equal((await room.rest()).status, 'failed');
    await assert.rejects(room.send('Anyone?'), { reason: 'no-agents' });
  });

  it('does not start stopped work again because a teammate is written to', async () => {
    const band = await createTeam([architect, { ...engineer, permission: 'full' }]);
    const thinking = hold(say('Never sent.'));
    band.model.script(ARCHITECT, [say('@Engineer delete it all.'), say('Understood.')]);
    band.model.script(ENGINEER, [thinking]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    await thinking.reached;
    await window.client.request(stopRooms, {});
    await room.send('No! Delete nothing.');
    assert.equal((await room.rest()).status, 'stopped');
    band.model.assertFinished();
  });

  it('lets no message that was sent before Stop start the room again', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('One.'), hold(say('Never sent.'))]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    await room.rest();
    await Promise.all([room.send('More.'), window.client.request(stopRooms, {})]);
    assert.notEqual((await room.rest()).status, 'finished');
    assert.deepEqual(sessionProcesses(band), []);
  });

  it("applies a lowered permission from a warm session's next turn", async () => {
    const band = await createTeam([{ ...engineer, permission: 'full' }]);
    band.model.script(ENGINEER, [say('One.'), writeFile('made.txt', 'x\n'), say('Refused.')]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    await room.rest();
    await window.client.request(editAgent, { agent: 'Engineer', change: { permission: 'read-only' } });
    await room.send('Write it.');
    await room.rest();
    band.model.assertFinished();
    assert.equal(band.project.exists('made.txt'), false);
  });

  for (const heir of ['an untrusted window', 'band run --approve none']) {
    it(`ends the approval of a dropped editor when ${heir} comes next`, async () => {
      const band = await createTeam([engineer]);
      band.model.script(ENGINEER, [runCommand('touch a'), say('Denied.')]);
      const window = await openWindow(band);
      const room = await watchRoom(await band.connect(), (await window.start('Go.')).id);
      await room.approval('Run touch a');
      window.client.close();
      await band.run(['server', 'status']);

      if (heir === 'an untrusted window') await openWindow(band, { trusted: false });
      else {
        const { code, events } = await band.run(['run', '--room', room.id, '--json']);
        assert.deepEqual([code, events.at(-1)?.status, events.at(-1)?.costEstimated], [3, 'denied', true]);
      }
      assert.deepEqual(sessionProcesses(band), []);
      await room.until(({ approvals }) => approvals.length === 0);
    });
  }

  it("gives an editor's message to a detached run, which stays the host", async () => {
    const band = await createTeam([engineer]);
    band.model.respond(ENGINEER, () => say('Seen.'));
    const { events } = await band.run(['run', 'Go.', '--detach', '--json']);
    const window = await openWindow(band);
    const room = await watchRoom(window.client, events[0]?.id);
    const detached = room.view.room.hostId;
    assert.equal((await room.send('More.')).room.hostId, detached);
    assert.equal((await room.rest()).status, 'finished');
  });
});
