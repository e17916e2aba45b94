/** Band tells the person of work that has stopped moving, and asks no model about it. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { answerApproval, hostAlert, setSetting, type Alert } from '../../../server/protocol/index.ts';
import { hold, roomTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { ENGINEER, engineer, longCommand, openWindow, useTeams } from '../../rig/team.ts';

describe('a stall', () => {
  const team = useTeams();

  it('is told for a silent model, a silent command, and a room gone quiet with a task open', async () => {
    const band = await team([{ ...engineer, harness: 'claude-code' }]);
    const window = await openWindow(band);
    await window.client.request(setSetting, { key: 'agents.stallSeconds', value: 0.2 });
    const alerts: Alert[] = [];
    window.client.on(hostAlert, (alert) => alerts.push(alert));
    const command = longCommand(band);
    const thought = hold(runCommand(command.text));
    const otherThought = hold(say('Never heard.'));
    band.model.script(ENGINEER, [
      thought,
      otherThought,
      roomTool('create_task', { subject: 'Later' }),
      say('That is all.'),
    ]);

    const room = await window.start('Work.');
    const noticed = (pattern: RegExp) => room.until(() => room.notices().find((text) => pattern.test(text)));
    assert.equal(
      await noticed(/its model/),
      'Engineer has been silent for 0.2 s, waiting for its model. Let it run, or interrupt it.',
    );
    thought.release();
    const { id: approvalId } = await room.until(({ approvals }) => approvals[0]);
    // A silence in another room shows that the approval has waited for long enough to be taken for one.
    const before = room.notices();
    const other = await window.start('Think.');
    await Promise.all([other.until(() => other.notices()[0]), otherThought.reached]);
    assert.deepEqual(room.notices(), before);
    await window.client.request(answerApproval, { approvalId, answer: { decision: 'allow' } });
    await command.started();
    await noticed(/waiting for "node -e/);
    writeFileSync(command.releaseFile, '');

    assert.equal((await room.rest()).status, 'tasks-open');
    assert.equal(
      room.notices().at(-1),
      'The team went quiet with 1 task open. Continue, or tell it what to do.',
    );
    assert.ok(
      alerts.some(({ type, text }) => type === 'attention' && text.includes('waiting for its model')),
    );
    assert.equal(band.model.requests.length, 4);
    band.model.assertFinished();
  });

  it('adds no alert to the one for unverified work', async () => {
    const band = await team([{ ...engineer, harness: 'claude-code', permission: 'edit' }]);
    const window = await openWindow(band);
    const alerts: Alert[] = [];
    window.client.on(hostAlert, (alert) => alerts.push(alert));
    band.model.script(ENGINEER, [
      roomTool('create_task', { subject: 'Later' }),
      writeFile('new.txt', 'new\n'),
      say('That is all.'),
      say('I cannot.'),
    ]);
    const room = await window.start('Work.', { checks: ['false'] });
    assert.equal((await room.rest()).status, 'unverified');
    await room.until(() => room.notices().find((text) => text.includes('1 task open')));
    assert.deepEqual(
      alerts.filter(({ type }) => type === 'attention').map(({ text }) => text.split('.')[0]),
      ['The work is not verified'],
    );
  });
});
