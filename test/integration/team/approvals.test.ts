import assert from 'node:assert/strict';
import { join } from 'node:path';
import {
  answerApproval,
  listApprovals,
  listRules,
  revokeRule,
  stopRooms,
} from '../../../server/protocol/index.ts';
import { rawTool, runCommand, say, writeFile } from '../../rig/model/steps.ts';
import { engineer, ENGINEER, harnesses, openWindow, useTeams } from '../../rig/team.ts';

describe('approvals', () => {
  const createTeam = useTeams();
  const options = ['Tabs', 'Spaces'].map((label) => ({ label, description: label }));
  const question = rawTool('AskUserQuestion', {
    questions: [{ question: 'Which indent?', header: 'Indent', options, multiSelect: false }],
  });
  const allow = (client, { id }, scope?) =>
    client.request(answerApproval, { approvalId: id, answer: { decision: 'allow', scope } });
  const deny = (client, { id }, reason?) =>
    client.request(answerApproval, { approvalId: id, answer: { decision: 'deny', reason } });

  for (const harness of harnesses) {
    it(`allows once, for the session and always, until revoked (${harness})`, async () => {
      const band = await createTeam([{ ...engineer, harness }]);
      const window = await openWindow(band);
      const { client } = window;
      band.model.script(ENGINEER, [
        ...['touch a', 'touch a', 'touch a', 'touch a b'].map((command) => runCommand(command)),
        writeFile('one.txt', '1\n'),
        writeFile(join(band.root, 'outside.txt'), 'x\n'),
        say('Done.'),
      ]);
      const first = await window.start('Go.');
      const once = await first.approval('Run touch a');
      await allow(client, once, 'once');
      await allow(
        client,
        await first.until(({ approvals }) => approvals.find(({ id }) => id !== once.id)),
        'session',
      );
      await deny(client, await first.approval('Run touch a b'), 'Leave b alone.');
      const edit = await first.approval('Create one.txt');
      assert.match(JSON.stringify(edit.request), /\+1/);
      await allow(client, edit, 'always');
      await deny(client, await first.approval(`Create ${join(band.root, 'outside.txt')}`));
      assert.equal((await first.rest()).status, 'finished');
      assert.match(JSON.stringify(band.model.requests.at(-1)!.body), /Leave b alone\./);

      band.model.script(ENGINEER, [
        writeFile('two.txt', '2\n'),
        runCommand('touch a'),
        writeFile('three.txt', '3\n'),
        say('Done.'),
      ]);
      const second = await window.start('Again.');
      const askedAgain = await second.approval('Run touch a');
      const { rules } = await client.request(listRules, {});
      assert.deepEqual(
        rules.map(({ folder, covers }) => [folder, covers]),
        [[band.project.path, 'edits to files in this folder']],
      );
      await client.request(revokeRule, { ruleId: rules[0]!.id });
      await allow(client, askedAgain);
      await deny(client, await second.approval('Create three.txt'));
      await second.rest();
      assert.equal(band.project.git('status', '--porcelain', '--ignored'), '?? a\n?? one.txt\n?? two.txt');
    });
  }

  it('gives an approval one ending, from its host or a one-shot command and no other window', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [runCommand('touch a'), runCommand('touch b')]);
    const [host, other, oneShot] = [await openWindow(band), await openWindow(band), await band.connect()];
    const room = await host.start('Go.');
    const first = await room.approval('Run touch a');

    await assert.rejects(allow(other.client, first), { reason: 'not-host' });
    await room.send('yes, go ahead');
    assert.deepEqual((await oneShot.request(listApprovals, {})).approvals, [first]);
    const racing = await Promise.allSettled([deny(oneShot, first), deny(host.client, first)]);
    assert.deepEqual(racing.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
    await assert.rejects(allow(host.client, first), { reason: 'approval-ended', message: /already denied/ });

    const second = await room.approval('Run touch b');
    await oneShot.request(stopRooms, {});
    await assert.rejects(allow(oneShot, second), {
      reason: 'approval-ended',
      message: /withdrawn\. You stopped the room/,
    });
    await assert.rejects(allow(oneShot, { id: 'nothing' }), { reason: 'not-found' });
    assert.deepEqual(await oneShot.request(listApprovals, {}), { approvals: [] });
    assert.equal(band.project.git('status', '--porcelain'), '');
  });

  it("takes the person's answer to a question back to the model, and allows none without one", async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code' }]);
    band.model.script(ENGINEER, [question, say('Done.')]);
    const window = await openWindow(band);
    const room = await window.start('Go.');
    const approval = await room.approval('Which indent?');
    assert.ok(approval.request.kind === 'question');

    await assert.rejects(allow(window.client, approval), { reason: 'invalid-input' });
    const answers = { [approval.request.questions[0]!.id]: ['Two spaces, please'] };
    await window.client.request(answerApproval, {
      approvalId: approval.id,
      answer: { decision: 'allow', answers },
    });
    await room.rest();
    assert.match(band.model.requests[1]!.latestInput, /Two spaces, please/);
  });

  it('does not let an agent approve itself through the band command', async () => {
    const band = await createTeam([{ ...engineer, permission: 'full' }]);
    band.model.script(ENGINEER, [
      runCommand(`node ${band.packageRoot}/dist/band.cjs approvals; echo "exit $?"`),
      say('Refused.'),
    ]);
    assert.equal((await band.run(['run', 'Go.'])).code, 0);
    assert.match(band.model.requests[1]!.latestInput, /exit 2/);
  });

  it('leaves a question unanswered under --approve all, without failing the run', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code' }]);
    band.model.script(ENGINEER, [question, say('I assumed spaces.')]);
    assert.equal((await band.run(['run', 'Go.', '--approve', 'all'])).code, 0);
    assert.match(band.model.requests[1]!.latestInput, /Nobody is there to answer/);
  });
});
