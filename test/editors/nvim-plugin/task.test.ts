/** The Neovim plugin with real coding tools, by the keys that a person types. */
import assert from 'node:assert/strict';
import { editFile, fail, hold, rawTool, roomTool, runCommand, say, together } from '../../rig/model/steps.ts';
import { ARCHITECT, ENGINEER, engineer, heardBy } from '../../rig/team.ts';
import { assertNoErrors, keepNotifications, notified, textOf, usePlugin, watchNewestRoom } from './plugin.ts';

const median = 'export function median(values) {\n  const sorted = values.sort();\n  return sorted[1];\n}\n';

describe('the Neovim plugin at work', () => {
  const { makeTeam, startNeovim } = usePlugin();

  it('runs a first task with an approval, while another client shares the room', async () => {
    const band = await makeTeam([], { files: { 'median.js': median } });
    const edit = hold(editFile('median.js', 'values.sort();', 'values.sort((a, b) => a - b);'));
    band.model.script(ARCHITECT, [
      together(
        say('I will hand this over.'),
        roomTool('create_task', { subject: 'Fix the sort', assignee: 'Engineer' }),
      ),
      say('@Engineer sort numerically.'),
      roomTool('review', { verdict: 'approve', text: 'It sorts numerically.' }),
      roomTool('update_task', { number: 1, status: 'completed' }),
      say('Fixed: `median` now sorts numbers.'),
      say('Nothing more to do.'),
    ]);
    band.model.script(ENGINEER, [edit, say('It sorts numerically now.')]);
    const neovim = await startNeovim(band, { words: ['median.js'] });

    await neovim.type('jV:Band ask<CR>');
    await neovim.sees('# New room');
    await neovim.type('Why does this sort wrongly?');
    await neovim.sees('sort wrongly?');
    await neovim.type('<C-s>');
    await neovim.sees(/Trust \S+project\?[^]*2: Trust/);
    await neovim.type('2<CR>');
    await neovim.sees('[ ] #1 Fix the sort');
    const room = await watchNewestRoom(band);
    assert.equal(
      room.messages()[0]?.text,
      '`median.js:2`\n```javascript\n  const sorted = values.sort();\n```\nWhy does this sort wrongly?',
    );

    // The approval arrives while the person types its very keys into a file.
    await edit.reached;
    await neovim.type('<Esc><C-w>h:new<CR>i');
    await neovim.until(`vim.fn.mode() == 'i' and vim.bo.buftype == ''`);
    edit.release();
    await neovim.sees(/\? Engineer asks: Edit median\.js[^]*Band: 1 approval/);
    await neovim.type('gy<CR>gA<Esc>');
    await neovim.until(`vim.fn.mode() == 'n' and vim.deep_equal(vim.fn.getline(1, '$'), { 'gy', 'gA' })`);
    assert.equal((await room.approval('Edit median.js')).ending, null);

    await neovim.type(':q!<CR>:Band approvals<CR>');
    const review = await neovim.sees('Engineer wants to change a file');
    assert.match(
      review,
      /- {2}const sorted = values\.sort\(\);\n {2}\+ {2}const sorted = values\.sort\(\(a, b\)/,
    );
    assert.equal(band.project.read('median.js'), median);
    await neovim.type('gy');
    await neovim.sees('Fixed: `median` now sorts numbers.');
    assert.match(band.project.read('median.js'), /a - b/);
    await neovim.sees(/^ {2}const sorted = values\.sort\(\(a, b\) => a - b\);/m);
    await room.until(() => room.lines().some((line) => line.includes('now sorts numbers')));

    await room.send('Thanks, from another client.');
    await neovim.sees(/Thanks, from another client\.[^]*Nothing more to do\./);
    assert.equal((await room.rest()).status, 'finished');
    await room.until((view) => view.room.unread === 0);
    await neovim.sees(/quiet · ~?\$\d[^]*\[x\] #1 Fix the sort \(completed, Engineer\)/);
    assert.match(await textOf(neovim, 'room'), /- Engineer: Edit median\.js \(allowed once\)/);
    assert.equal(await textOf(neovim, 'composer'), '');
    await assertNoErrors(neovim);
  });

  it('takes each kind of answer, and retries, stops and starts a room', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code' }]);
    await band.run(['trust']);
    const options = ['Red', 'Green', 'Blue'].map((label) => ({ label, description: `Like ${label}` }));
    const slow = hold(say('Never said.'));
    const heard: string[] = [];
    const hearing = (reply: ReturnType<typeof say>) => (request: { latestInput: string }) => {
      heard.push(request.latestInput);
      return reply;
    };
    band.model.script(ENGINEER, [
      fail(400, 'The model is unwell'),
      runCommand('touch first'),
      hearing(runCommand('touch second')),
      runCommand('touch second'),
      rawTool('AskUserQuestion', {
        questions: [{ question: 'Which colours?', header: 'Colours', options, multiSelect: true }],
      }),
      hearing(runCommand('mkdir third')),
      say('Painted.'),
      slow,
      (request) => say(`Again: ${heardBy(request).join()}`),
    ]);
    const neovim = await startNeovim(band, { init: keepNotifications });

    await neovim.type(':Band ask Paint it<CR>');
    await neovim.sees('(:Band retry)');
    assert.equal(await neovim.lua('return vim.b.band_kind'), null);
    await neovim.type(':Band retry<CR>');
    await neovim.sees('? Engineer asks: Run touch first');
    await neovim.type('<C-w>l<CR>');
    await neovim.sees('Engineer wants to run');
    await neovim.type('gn');
    await neovim.sees('with this reason');
    await neovim.type('Use another name<CR>');
    await neovim.sees('(denied: Use another name)');
    await notified(neovim, 'denied');
    await neovim.sees('? Engineer asks: Run touch second');
    await neovim.type('ga');
    await neovim.sees('Session and always cover');
    await neovim.type('gs');
    await notified(neovim, 'allowed for the session');

    await neovim.sees('? Engineer asks: Which colours?');
    await neovim.type('ga');
    await neovim.sees('2. Green: Like Green');
    await neovim.type('<CR>');
    await neovim.sees('[ ] Green');
    await neovim.type('2<CR>');
    await neovim.sees('[x] Green');
    await neovim.type('4<CR>');
    await neovim.sees(/Which colours\?\n*$/);
    await neovim.type('Teal<CR>');
    await neovim.sees(/5: Done\n.*\n*$/);
    await neovim.type('5<CR>');
    await notified(neovim, 'answered: Green, Teal');

    // One that is answered elsewhere stays on screen, and its keys do nothing.
    await neovim.sees('? Engineer asks: Run mkdir third');
    await neovim.type('ga');
    await neovim.sees('Engineer wants to run');
    const room = await watchNewestRoom(band);
    await neovim.lua(`require('band.panel').close()`);
    await band.run(['deny', (await room.approval('Run mkdir third')).id]);
    await neovim.sees('Ended, denied');
    await neovim.type('gy');
    await notified(neovim, 'This approval has ended');
    assert.match(await notified(neovim, 'Painted.'), /^Band: Engineer: .*Painted\. \(:Band\)$/);
    await neovim.sees('Band: 1 unread');
    assert.match(heard.join(), /Use another name[^]*Green, Teal/);
    assert.deepEqual(
      ['first', 'second', 'third'].map((file) => band.project.exists(file)),
      [false, true, false],
    );

    await neovim.type('q:Band send One more<CR>');
    await slow.reached;
    await neovim.type(':Band stop<CR>');
    await neovim.sees('(:Band start)');
    await neovim.type(':Band start E<Tab><CR>');
    await neovim.sees(/Again: .*One more/);
    await assertNoErrors(neovim);
  });

  it('allows nothing whose end has not been on screen, and keeps an "always" as a rule', async () => {
    const band = await makeTeam([{ ...engineer, harness: 'claude-code' }]);
    await band.run(['trust']);
    const long = runCommand(`touch first\n${'true\n'.repeat(40)}touch last`);
    const short = runCommand('touch short');
    band.model.script(ENGINEER, [long, short, short, say('Touched.')]);
    const neovim = await startNeovim(band, { init: keepNotifications });

    await neovim.type(':Band ask Touch them<CR>');
    await neovim.sees('Band: 1 approval');
    await neovim.type(':Band approvals<CR>');
    await neovim.sees('More below: scroll to the end');
    await neovim.type('gy');
    await notified(neovim, 'There is more below');
    await neovim.type(':edit<CR>gy');
    await notified(neovim, 'no longer shows the approval');
    const room = await watchNewestRoom(band);
    assert.deepEqual([room.view.approvals.length, band.project.exists('first')], [1, false]);
    await neovim.type(':Band approvals<CR>G');
    await neovim.sees(/gy allow[^]*^ {2}touch last/m);
    await neovim.type('gy');

    await neovim.sees('? Engineer asks: Run touch short');
    await neovim.type(':Band approvals<CR>');
    await neovim.sees('gA always');
    await neovim.type('gA');
    await neovim.sees('Touched.');
    assert.ok(band.project.exists('last'));
    assert.match((await band.run(['approvals', '--rules'])).stdout, /the exact command touch short/);

    await room.rest();
    await neovim.type(':Band continue<CR>');
    await notified(neovim, 'No message waits in the room.');
    await assertNoErrors(neovim);
  });
});
