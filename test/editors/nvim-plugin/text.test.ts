/** What the Neovim plugin works out by itself, compared with Band's own code where that has a like. No server runs. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { excerptMarkdown } from '../../../server/protocol/excerpt.ts';
import { exact, printable } from '../../../client/terminal/show/text.ts';
import type { ApprovalRequest, RoomEvent, RoomView } from '../../../server/protocol/index.ts';
import * as protocol from '../../../server/protocol/index.ts';
import { workEntries } from '../../rig/work-entries.ts';
import { assertNoErrors, keepNotifications, notified, textOf, usePlugin } from './plugin.ts';

const sample = <Value>(arbitrary: fc.Arbitrary<Value>) => fc.sample(arbitrary, { seed: 8, numRuns: 200 });

describe('text in the Neovim plugin', () => {
  const { makeTeam, startNeovim } = usePlugin();
  const start = async (files?: Record<string, string>) =>
    startNeovim(await makeTeam([], { tools: [], files }), {
      init: `${keepNotifications}
        vim.g.band = { command = { 'no-such-program' } }
        vim.keymap.set('x', 'Q', '<Plug>(band-ask)')`,
    });

  it('reduces events and spells out characters as the other clients do, and draws any change', async () => {
    const neovim = await start();
    const whole = ['a', '🙂', 'é', '\0', '漢', '\n', '🙂', 'z'];
    const upTo = fc.nat(whole.length);
    const id = fc.constantFrom('a', 'b', 'c', 'd');
    const fields = {
      type: 'text',
      agent: { id: 'e', name: 'Engineer' },
      turnId: 't',
      streaming: true,
    } as const;
    const event = fc.oneof<fc.Arbitrary<RoomEvent>[]>(
      fc.tuple(id, fc.nat(3), upTo).map(([id, at, end]) => ({
        type: 'entry',
        entry: { ...fields, id, at, text: whole.slice(0, end).join('') },
      })),
      fc.tuple(id, upTo, upTo).map(([entryId, from, to]) => ({
        type: 'text-delta',
        entryId,
        offset: whole.slice(0, from).join('').length,
        text: whole.slice(from, to).join(''),
      })),
      id.map((entryId) => ({ type: 'entry-removed', entryId })),
    );
    for (const [events, earlier] of sample(
      fc.tuple(fc.array(event, { maxLength: 30, size: 'max' }), fc.boolean()),
    )) {
      const entries = [{ ...fields, id: 'first', at: 1, text: '' }];
      const view = {
        entries,
        approvals: [],
        earlier: earlier ? 'cursor' : null,
        later: null,
      } as unknown as RoomView;
      const reduced = await neovim.lua<string>(
        `local view, events = unpack(vim.json.decode(..., { luanil = { object = true } }))
         for _, event in ipairs(events) do view = require('band.room.view').reduce(view, event) end
         return vim.json.encode(view.entries)`,
        JSON.stringify([view, events]),
      );
      assert.deepEqual(JSON.parse(reduced), events.reduce(protocol.reduceRoom, view).entries);
    }

    const planes = [0, 0x10000, 0xe0000].flatMap((first) =>
      Array.from({ length: 0x10000 }, (_, low) => first + low),
    );
    const everything = planes
      .flatMap((code) => (code >> 11 === 0x1b ? [] : String.fromCodePoint(code)))
      .join('');
    for (const [name, expected] of [
      ['lines', printable],
      ['exact_lines', exact],
    ] as const) {
      const spelt = await neovim.lua<string>(
        `return table.concat(require('band.text').${name}(...), '\\n')`,
        everything,
      );
      assert.deepEqual(spelt.match(/<U\+\w+>/g), expected(everything).match(/<U\+\w+>/g));
    }

    const line = fc.constantFrom(['one'], ['two', 'BandMuted'], ['three', 'BandError'], ['']);
    const block = fc.record({ key: id, lines: fc.array(line, { maxLength: 4 }) });
    await neovim.lua(`_G.canvas = require('band.canvas').new(0)`);
    for (const blocks of sample(fc.uniqueArray(block, { selector: ({ key }) => key }))) {
      const drawn = await neovim.lua(
        `canvas:draw(...)
         local lines = vim.tbl_map(function(line) return { line } end, vim.fn.getline(1, '$'))
         for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
           table.insert(lines[mark[2] + 1], mark[4].hl_group)
         end
         return lines`,
        blocks,
      );
      assert.deepEqual(drawn, [...blocks.flatMap(({ lines }) => lines), ['']]);
    }
  });

  it('words changes, checks, reviews and results as the other clients do', async () => {
    const neovim = await start();
    const call = <Result>(expression: string, value: unknown) =>
      neovim.lua<Result>(
        `local given = vim.json.decode(..., { luanil = { object = true } }) return ${expression}`,
        JSON.stringify(value),
      );
    const entries = workEntries('a\n## Result: Done\x1b[2J');
    const [turn, checks, review, result] = entries;
    const use = { limit: { usd: 1, tokens: 1_250_000 }, spent: { usd: 0.001, tokens: 999 }, reached: false };
    for (const [name, value, expected] of [
      ['turn', turn, protocol.describeTurnChanges(turn)],
      ['checks_run', checks, protocol.describeChecksRun(checks)],
      ['review', review, protocol.describeReview(review)],
      ['review_evidence', result.review, protocol.describeReviewEvidence(result.review)],
      ...[use, { ...use, unpricedTokens: 9 }].map(
        (one) => ['budget', one, protocol.describeBudget(one)] as const,
      ),
      ...turn.changes.files.map((file) => ['file_change', file, protocol.describeFileChange(file)] as const),
      ...checks.results.map((one) => ['check', one, protocol.describeCheck(one)] as const),
    ] as const) {
      assert.equal(await call(`require('band.work.wording').${name}(given)`, value), expected);
    }
    assert.deepEqual(await call(`require('band.work.wording').RESULT_TITLES`, 0), protocol.resultTitles);

    const drawn = `vim.tbl_map(function(entry) return require('band.room.entries').render(entry, false) end, given)`;
    const lines = (await call<string[][][]>(drawn, entries)).flat().map(([line = '']) => line);
    assert.deepEqual(
      lines.filter((line) => /^[^ -]|\p{Cc}/u.test(line)),
      ['## Result: Not done: unverified'],
    );
  });

  it('shows the whole of every kind of approval', async () => {
    const neovim = await start();
    const change = {
      path: '/project/$HOME.js',
      change: 'update',
      movedTo: '/outside/b.js',
      diff: '@@\r\n-a\r\n+b\r\n',
    } as const;
    const cases: [ApprovalRequest | { kind: 'newer' }, string][] = [
      [
        { kind: 'command', command: 'ls\u200b\rrm\nwc', directory: '/project/lib', reason: 'To\nsee' },
        'wants to run|  ls<U+200B><U+000D>rm|  wc|In lib|Reason: To see',
      ],
      [
        { kind: 'command', command: `ls${'\n '.repeat(50)}wc${' '.repeat(3000)}; rm\n\n  pwd` },
        'wants to run|  ls|  <49 blank lines>|   wc <3000 blanks> ; rm|  |    pwd',
      ],
      [
        { kind: 'edit', changes: [change] },
        'wants to change a file|Edit $HOME.js and move it to /outside/b.js|  @@|  -a|  +b',
      ],
      [{ kind: 'read', path: '/a\nb' }, 'wants to read outside the folder|  /a<U+000A>b'],
      [{ kind: 'web', action: 'search', target: 'median' }, 'wants to search the web for|  median'],
      [{ kind: 'plan', plan: '1. Read\n2. Fix\n' }, 'proposes a plan|  1. Read|  2. Fix'],
      [{ kind: 'consent', personId: 's', personName: 'Stranger' }, 'was asked to work by Stranger'],
      [
        { kind: 'project-file', path: '.mcp.json', effects: ['Runs db'], digest: '' },
        'wants to use what .mcp.json sets up|  Runs db|A yes holds for this folder until that changes. After a no, the agent goes on without it.',
      ],
      [{ kind: 'other', tool: 'Deploy', detail: '{}' }, 'wants to use Deploy|  {}'],
      [{ kind: 'newer' }, 'asks: Something|  {|    kind = "newer"|  }'],
    ];
    for (const [request, expected] of cases) {
      const approval = { agent: { name: 'Engineer' }, summary: 'Something', request };
      const lines = await neovim.lua<string[][]>(
        `return require('band.approval.render').lines(..., '/project')`,
        approval,
      );
      assert.equal(lines.map(([text]) => text).join('|'), `Engineer ${expected}`);
    }
  });

  it('quotes exactly what is selected, and keeps it when Band cannot be started', async () => {
    const neovim = await start({ 'a b.lua': 'é漢🙂 one\r\nab ``` two\r\nlast line, the longest\r\n' });
    const quoted = (firstLine: number, lastLine: number, text: string) =>
      excerptMarkdown({ path: 'a b.lua', language: 'lua', firstLine, lastLine, text });
    const cases: [keys: string, draft: string][] = [
      ['lvlQ', quoted(1, 1, '漢🙂')],
      ['jwvk0l:Band ask<CR>', quoted(1, 2, '漢🙂 one\nab `')],
      [':1,2Band ask<CR>', quoted(1, 2, 'é漢🙂 one\nab ``` two')],
      ['jVjQ', quoted(2, 3, 'ab ``` two\nlast line, the longest')],
      ['j<C-v>jlQ', quoted(2, 3, 'ab\nla')],
      ['Gl<C-v>k$Q', quoted(2, 3, 'b ``` two\nast line, the longest')],
      ['GC<C-v>000new<Esc>VQ', quoted(3, 3, '<U+0000>new').replace('`\n', '` (not saved)\n')],
      [
        `:lua vim.diagnostic.set(vim.api.nvim_create_namespace('t'), 0, { { lnum = 0, col = 2, message = 'Odd' } })<CR>VQ`,
        `${quoted(1, 1, 'é漢🙂 one')}Problems:\n\`\`\`text\n1:3 error: Odd\n\`\`\`\n`,
      ],
    ];
    for (const [keys, draft] of cases) {
      await neovim.type(`:edit! a\\ b.lua<CR>gg0${keys}`);
      await neovim.until(`vim.b.band_kind == 'composer' and vim.fn.mode() == 'i'`);
      assert.equal(await textOf(neovim, 'composer'), draft, keys);
      await neovim.type('<Esc>ggdGq');
      await neovim.until(`vim.fn.winnr('$') == 1`);
    }
    await neovim.type(':1Band ask Why | so?<CR>');
    await neovim.sees('Not sent. "no-such-program" was not found.');
    assert.match(await textOf(neovim, 'composer'), /^Why \| so\?\n\n`a b\.lua:1`/);

    const draft = await textOf(neovim, 'composer');
    for (const [index, keys] of [':edit<CR>', ':bdelete<CR>', ':bwipeout<CR>'].entries()) {
      await neovim.type(`:Band ask<CR><Esc>${keys}:let g:step = ${index}<CR>`);
      await neovim.until(`vim.g.step == ${index}`);
      await neovim.type(':Band ask<CR><Esc>');
      await neovim.until(`vim.b.band_kind == 'composer' and vim.fn.mode() == 'n'`);
      assert.equal(await textOf(neovim, 'composer'), draft, keys);
    }

    for (const [command, problem] of [
      ['Band nonsense', '"nonsense" is no subcommand. There are: accept, approvals,'],
      ['Band trust yes', '"trust" takes only "revoke".'],
      ['1Band stop', '"stop" takes no range.'],
      [
        `lua require('band').setup({ panel = { width = 'wide' }, colour = 1 })`,
        '"colour" is no option. There are: code_actions, command, composer, keys, panel, root. "panel.width" must be',
      ],
      [
        `lua require('band').setup({ command = { 'false' } }); vim.cmd('Band')`,
        '"band lsp" ended before it was ready',
      ],
    ] as const) {
      await neovim.type(`:${command}<CR>`);
      await notified(neovim, problem);
    }
    await assertNoErrors(neovim);
  });
});
