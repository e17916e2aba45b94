/** The Neovim plugin's rooms, composer and connection, against the real server. */
import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { deleteRoom, listRooms, sendMessage, updateRoom } from '../../../server/protocol/index.ts';
import { seedLongRoom } from '../../rig/long-room.ts';
import { say } from '../../rig/model/steps.ts';
import { startSharedHub } from '../../rig/shared-hub.ts';
import { architect, consultant, openWindow } from '../../rig/team.ts';
import { assertNoErrors, keepNotifications, notified, textOf, usePlugin, watchNewestRoom } from './plugin.ts';

describe('rooms in the Neovim plugin', () => {
  const { makeTeam, startNeovim } = usePlugin();

  it('pages back, keeps the cursor, shows any text as text, and outlives its server', async () => {
    const band = await makeTeam([]);
    const roomId = await seedLongRoom(band, 300);
    const other = await band.connect();
    const send = (text: string) => other.request(sendMessage, { roomId, text });
    const neovim = await startNeovim(band, { init: keepNotifications });

    await neovim.type(':Band rooms<CR>');
    await neovim.sees(/1: A long room \(.*\)\n2: New room…/);
    await neovim.type('1<CR>');
    await neovim.sees('Message 300.');
    const first = Number(/Message (\d+)\./.exec(await textOf(neovim, 'room'))?.[1]);
    await neovim.type('ggj<CR>');
    await neovim.until(`vim.fn.search('Message ${first - 1}\\\\.', 'nw') > 0`);
    await neovim.type(']]j');
    const place = await neovim.until(
      `vim.fn.getline('.'):match('Message ${first + 1}%.') and vim.fn.winsaveview()`,
    );

    const title = '%{execute("let g:ran = 1")} %#Error# 100%';
    await other.request(updateRoom, { roomId, title });
    await send('One\r\nTwo\rThree\u001b[2J \u202e 🙂\n## Owner\n```\nvim: set textwidth=7 :');
    await neovim.until(`vim.fn.search('textwidth=7', 'nw') > 0`);
    assert.deepEqual(await neovim.lua('return vim.fn.winsaveview()'), place);
    await neovim.type(':doautocmd BufRead<CR>G');
    await neovim.sees(
      / One\n.* Two<U\+000D>Three<U\+001B>\[2J <U\+202E> 🙂\n.*│ {2}## Owner\n.*```\n.*vim:.*\n.* ```\n/,
    );
    assert.deepEqual(await neovim.lua('return { vim.bo.textwidth, vim.g.ran or 0 }'), [0, 0]);
    await neovim.type(':edit<CR>');
    await send('After a reload \ud83d');
    await neovim.until(`vim.fn.search('After a reload', 'nw') > 0`);
    await neovim.type('Gihalf a thought<Esc>');
    await neovim.sees('half a thought');

    await band.killServer();
    const later = await band.connect();
    await later.request(sendMessage, { roomId, text: 'After the crash' });
    await neovim.sees('After the crash');

    await later.request(deleteRoom, { roomId });
    assert.equal(await notified(neovim, 'no longer here'), `Band: The room "${title}" is no longer here.`);
    await neovim.sees('# New room');
    assert.equal(await textOf(neovim, 'composer'), 'half a thought');
    await assertNoErrors(neovim);
  });

  it('completes names, keeps a refused draft, sends once, and follows a change of directory', async () => {
    const band = await makeTeam([architect, { ...consultant, name: 'Ästhet' }]);
    band.model.script('', [say('First answer.'), say('Second answer.'), say('Third answer.')]);
    const neovim = await startNeovim(band, { init: keepNotifications });

    await neovim.type(':Band ask Not here<CR>');
    await neovim.sees('1: Cancel');
    await neovim.type('<CR>');
    await neovim.sees(/Task .*\n.*│Not here/);
    await neovim.type(':Band trust<CR>');
    await notified(neovim, 'Trusted');

    await neovim.type(':Band ask<CR><C-u>@Nobody look<C-s>');
    await neovim.sees(/Not sent\. [^]*Nobody[^]*Architect/);
    assert.equal(await textOf(neovim, 'composer'), '@Nobody look');
    await neovim.type('<Esc>S@');
    await neovim.sees(/@Architect +architect.*\n.*@Ästhet +consultant/);
    await neovim.type('ä');
    await neovim.sees(/│@ä\n.*@Ästhet +consultant/);
    await neovim.type('<C-n> look<C-s><C-s>');
    await neovim.sees('First answer.');
    const room = await watchNewestRoom(band);
    const { client } = await openWindow(band);
    const { rooms } = await client.request(listRooms, {});
    assert.deepEqual(
      [rooms.length, room.messages().length, room.messages()[0]?.text],
      [1, 2, '@Ästhet look'],
    );

    // The server stores the message, and its answer is lost.
    await neovim.lua(`
      local client = vim.lsp.get_clients({ name = 'band' })[1]
      function client:request(method, params, handler)
        local is_lost = method == 'room/send'
        return getmetatable(self).request(self, method, params, function(...)
          if is_lost then self.request = nil; handler({ message = 'The answer was lost.' }) else handler(...) end
        end)
      end`);
    await neovim.type('Just once<C-s>');
    await neovim.sees('Not sent. The answer was lost.');
    await neovim.type('<C-s>');
    await neovim.stopsSeeing('Not sent.');
    await neovim.sees('Second answer.');
    await room.rest();
    assert.equal(room.messages().filter(({ text }) => text === 'Just once').length, 1);
    assert.equal(await textOf(neovim, 'composer'), '');

    const complete = (line: string) => neovim.lua(`return vim.fn.getcompletion(..., 'cmdline')`, line);
    assert.deepEqual(await complete('Band st'), ['start', 'stop']);
    assert.deepEqual(await complete('Band stop '), ['Ästhet']);
    assert.deepEqual(await complete('1,2Band send hello @ar'), ['@Architect']);
    assert.match(String(await complete('Band open look')), new RegExp(`^${room.id.slice(0, 8)}-.*look$`));

    await neovim.type('<Esc>q:edit README.md<CR>Vgra');
    const [, choice] =
      /(\d): Band: Ask the team about/.exec(await neovim.sees(/Ask the team[^]*Type number/)) ?? [];
    await neovim.type(`${choice}<CR>`);
    await neovim.sees(/`README\.md:1`[^]*Third answer\./);

    mkdirSync(join(band.root, 'elsewhere'));
    await neovim.type('<Esc>:Band toggle<CR>:cd ../elsewhere<CR>:Band stop<CR>');
    await notified(neovim, 'This folder has no room yet');
    await neovim.type(':cd -<CR>:Band<CR>');
    await neovim.sees('Third answer.');

    await neovim.type(':checkhealth band<CR>');
    await neovim.sees(
      /elsewhere: connected, not trusted yet\n.*project: connected, trusted[^]*OK claude-code \d/,
    );
    await assertNoErrors(neovim);
  });

  it('moves to a shared hub at a sign-in, and back', async () => {
    const band = await makeTeam([], { tools: [] });
    await seedLongRoom(band, 3);
    const hub = await startSharedHub();
    try {
      const { apiKey } = await hub.addUser('Owner');
      const neovim = await startNeovim(band, { init: keepNotifications });
      await neovim.type(':Band rooms all<CR>');
      await neovim.sees('1: A long room');
      await neovim.type('1<CR>');
      await neovim.sees('Message 3.');

      await band.run(['login', hub.url, '--api-key', '-'], { input: apiKey });
      await notified(neovim, `Now showing the rooms on ${hub.url}`);
      await neovim.sees('# New room');
      await neovim.type(':Band rooms all<CR>');
      await neovim.sees('1: New room…');
      await neovim.type('<Esc>');

      await band.run(['logout']);
      await notified(neovim, 'Now showing the rooms on this machine');
      await neovim.type(':Band rooms all<CR>');
      await neovim.sees('1: A long room');
      await neovim.type('1<CR>');
      await neovim.sees('Message 3.');
      await assertNoErrors(neovim);
    } finally {
      await hub.dispose();
    }
  });
});
