/** A room's work in the Neovim plugin: its changes, undo, acceptance and budget. */
import assert from 'node:assert/strict';
import { setChecks, setSetting } from '../../../server/protocol/index.ts';
import { hold, runCommand, say } from '../../rig/model/steps.ts';
import type { Neovim } from '../../rig/neovim.ts';
import { ENGINEER, engineer } from '../../rig/team.ts';
import { assertNoErrors, keepNotifications, notified, textOf, usePlugin, watchNewestRoom } from './plugin.ts';

/** The screen wraps a long line at a place that depends on its figures. */
const roomHolds = (neovim: Neovim, text: string) =>
  neovim.until(`table.concat(vim.fn.getbufline('band://room/', 1, '$')):find('${text}', 1, true)`);

describe("a room's work in the Neovim plugin", () => {
  const { makeTeam, startNeovim } = usePlugin();

  it('is told as unverified, shown as a diff, accepted and undone', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }], {
      files: { 'list.txt': 'one\n' },
    });
    const client = await band.connect();
    await Promise.all([band.run(['trust']), client.request(setSetting, { key: 'checks.returns', value: 1 })]);
    const work = hold(runCommand('echo two > list.txt'));
    band.model.script(ENGINEER, [work]);
    band.model.respond(ENGINEER, () => say('All tests pass.'));
    const neovim = await startNeovim(band, { init: keepNotifications, words: ['list.txt'], rows: 60 });

    await neovim.type(':Band ask Count on<CR>');
    await work.reached;
    const room = await watchNewestRoom(band);
    await client.request(setChecks, { roomId: room.id, commands: ['echo Too high; exit 1'] });
    await neovim.type(':Band budget 900000 tokens<CR>');
    await notified(neovim, '900,000 tokens');
    await neovim.type(':Band budget $5<CR>');
    await neovim.sees(/Room budget: \S+ of \$5\.00, \S+ of 900,000/);
    await neovim.type(':Band budget lots<CR>:Band toggle<CR>');
    await notified(neovim, '"budget" takes dollars');
    work.release();
    await neovim.sees('Band: unverified');
    await notified(neovim, 'check');

    await neovim.type(':Band<CR>');
    await neovim.sees(/✗ Checks failed[^]* {8}Too high[^]*## Result: Not done: unverified/);
    await roomHolds(neovim, '(:Band continue or :Band accept)');
    assert.doesNotMatch(await textOf(neovim, 'room'), /Request cost|band accept/);
    await neovim.type('?± Engineer<CR><CR>');
    await neovim.sees(/^list\.txt \(\+1 -1\)\n {2}@@.*\n {2}-one\n {2}\+two$/m);
    await neovim.type('q:Band accept<CR>');
    await neovim.sees('## Result: Accepted by you');
    await room.rest();

    band.project.write('list.txt', 'three\n');
    await neovim.type(':Band changes request<CR>');
    await neovim.sees('+three');
    await neovim.type('q:Band undo<CR>');
    await neovim.sees('1: Engineer changed 1 file');
    await neovim.type('1<CR>');
    await neovim.sees(/Not undone[^]*<<<<<<<[^]*three/);
    band.project.write('list.txt', 'two\n');
    await neovim.type('q:Band undo<CR>');
    await neovim.sees('1: Engineer changed 1 file');
    await neovim.type('1<CR>');
    await notified(neovim, '(undone)');
    assert.equal(band.project.read('list.txt'), 'one\n');

    await neovim.type(':Band budget 10 tokens<CR>');
    await notified(neovim, 'of 10 tokens (reached)');
    await room.send('One more thing');
    await roomHolds(neovim, '(:Band budget N tokens)');
    await assertNoErrors(neovim);
  });
});
