/** The documented ways to install the Neovim plugin, and its help file. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { useNeovim } from '../../rig/neovim.ts';
import { useTeams } from '../../rig/team.ts';
import { pluginFolder } from './plugin.ts';

const manual = fs.readFileSync(join(pluginFolder, 'doc', 'band.txt'), 'utf8');

describe('installing the Neovim plugin', () => {
  const startNeovim = useNeovim();
  const makeTeam = useTeams();

  it('loads nothing as a package until it is used, and then finds the build beside it', async () => {
    const band = await makeTeam([], { tools: [] });
    const [copy, start] = [
      join(band.packageRoot, 'client', 'nvim'),
      join(band.home, '.local/share/nvim/site/pack/band/start'),
    ];
    fs.cpSync(pluginFolder, copy, { recursive: true });
    fs.mkdirSync(start, { recursive: true });
    fs.symlinkSync(copy, join(start, 'band'));
    const neovim = await startNeovim(band, { environment: { PATH: band.environment.PATH } });

    const footprint = await neovim.lua(`
      local status = require('band').statusline()
      local modules = vim.tbl_filter(function(name) return name:match('^band') end, vim.tbl_keys(package.loaded))
      local keys = vim.tbl_filter(function(map)
        return (map.desc or ''):match('^Band') and not map.lhs:match('^<Plug>')
      end, vim.api.nvim_get_keymap(''))
      return { status, modules, keys }`);
    assert.deepEqual(footprint, ['', ['band'], []]);
    await neovim.type(':Band rooms<CR>');
    await neovim.sees('1: New room…');
  });

  it('gets its command from setup() where a plugin manager has turned the loading of plugins off', async () => {
    const neovim = await startNeovim(await makeTeam([], { tools: [] }), {
      init: `vim.o.loadplugins = false
        vim.opt.runtimepath:append([==[${pluginFolder}]==])
        require('band').setup({ panel = { position = 'left' }, keys = { composer = { send_insert = '<C-j>' } } })`,
    });
    await neovim.type(':Band ask<CR>');
    await neovim.sees(/^ Task +<C-j> sends/m);
  });

  it('installs with vim.pack as the manual says, and has help whose every link leads somewhere', async function () {
    const band = await makeTeam([], { tools: [] });
    fs.cpSync(pluginFolder, join(band.project.path, 'client', 'nvim'), { recursive: true });
    band.project.git('add', '--all');
    band.project.git('commit', '--message', 'Add the plugin');
    const snippet = /`vim\.pack`.*>lua\n([^]*?)\n</.exec(manual)?.[1];
    const neovim = await startNeovim(band, {
      init: `local URL = 'file://${band.project.path}'
        vim.fn.confirm = function() return 1 end
        vim.o.cmdheight = 10
        if vim.pack then ${snippet} end`,
    });
    if (!(await neovim.lua('return vim.pack ~= nil'))) this.skip();
    await neovim.type(':help :Band-ask<CR>');
    await neovim.sees(':[range]Band ask [text]');

    const subcommands = await neovim.lua<string[]>(`return vim.fn.getcompletion('Band ', 'cmdline')`);
    assert.ok(subcommands.includes('ask'));
    const links = [...manual.matchAll(/\|(\S+)\|/g)].map(([, tag]) => tag);
    const missing = await neovim.lua(
      `return vim.tbl_filter(function(tag) return not vim.list_contains(vim.fn.getcompletion(tag, 'help'), tag) end, ...)`,
      [
        ...links,
        ...subcommands.map((name) => `:Band-${name}`),
        'band-room',
        'band-composer',
        'band-approval',
      ],
    );
    assert.deepEqual(missing, []);

    // Plugin managers make tags only for a doc folder at a repository's root, so these are committed.
    await neovim.lua(`vim.cmd.helptags('client/nvim/doc')`);
    assert.equal(band.project.git('status', '--short'), '', 'Run :helptags client/nvim/doc');
  });
});
