/** A room's work in an editor with no plugin: its budget, its result, acceptance and undo. */
import assert from 'node:assert/strict';
import { setChecks, setSetting } from '../../../server/protocol/index.ts';
import { startLspEditor } from '../../rig/lsp-editor.ts';
import { hold, runCommand, say } from '../../rig/model/steps.ts';
import { ENGINEER, engineer, useTeams, watchRoom } from '../../rig/team.ts';

describe("a room's work through standard LSP", () => {
  const makeTeam = useTeams();

  it('pauses at a budget, rests unverified, and is accepted and undone', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }], {
      files: { 'list.txt': 'one\n' },
    });
    const [client, editor] = await Promise.all([band.connect(), startLspEditor(band), band.run(['trust'])]);
    await client.request(setSetting, { key: 'checks.returns', value: 1 });
    const work = hold(runCommand('echo two > list.txt'));
    band.model.script(ENGINEER, [work, say('All tests pass.'), say('They do.'), say('Still so.')]);
    band.model.respond(ENGINEER, () => say('Noted.'));

    const room = await watchRoom(client, (await editor.run('band.ask', 'Count on')).roomId);
    await client.request(setChecks, { roomId: room.id, commands: ['echo Too high; exit 1'] });
    work.release();
    await editor.next('$/progress', /"end","message":"Not done: unverified"/);
    await editor.message(/band\.accept takes the work as it is/);
    const transcript = await editor.transcript();
    assert.doesNotMatch(transcript, /Request cost/);
    assert.match(
      transcript,
      /- Engineer changed 1 file, \+1 -1 · `band\.undo[^]*- Checks failed[^]*> Too high[^]*## Result: Not done/,
    );
    await editor.run('band.start');
    await room.until(() => room.messages().at(-1)?.text === 'Still so.');
    assert.equal((await room.rest()).status, 'unverified');
    await editor.run('band.accept');
    await room.until(({ entries }) =>
      entries.some((one) => one.type === 'result' && one.status === 'accepted'),
    );
    await room.rest();

    band.project.write('list.txt', 'three\n');
    await assert.rejects(editor.run('band.undo'), /Not undone, and no file was changed\. list\.txt: /);
    band.project.write('list.txt', 'two\n');
    await editor.run('band.undo');
    assert.equal(band.project.read('list.txt'), 'one\n');
    await assert.rejects(editor.run('band.undo'), /no turn whose changes can be undone/);

    for (const typed of ['0', '-1', 'lots', '1.5 tokens'])
      await assert.rejects(editor.run('band.budget', typed), /no budget above 0/);
    await editor.run('band.budget', '10 tokens');
    assert.deepEqual((await editor.run('band.budget', 5)).room.limit, { usd: 5, tokens: 10 });
    assert.deepEqual((await editor.run('band.budget', 'day', '$20')).day.limit, { usd: 20 });
    await editor.run('band.ask', 'One more thing');
    await editor.message(/reached its budget.*use band\.budget \\"N tokens/);
    await editor.run('band.budget', 'none');
    await room.until(() => room.messages().at(-1)?.text === 'Noted.');
    assert.deepEqual(
      editor.heard.filter(({ params }) => /Nothing waits/.test(params?.message)),
      [],
    );
  });
});
