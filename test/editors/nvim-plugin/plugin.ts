/** Neovim with the plugin on its runtime path and nothing else set up, in a sandbox with a team. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { findPackageRoot } from '../../../client/sdk/index.ts';
import { listRooms } from '../../../server/protocol/index.ts';
import type { Band } from '../../rig/band.ts';
import { type Neovim, type NeovimOptions, useNeovim } from '../../rig/neovim.ts';
import { useTeams, watchRoom } from '../../rig/team.ts';

export const pluginFolder = join(findPackageRoot(), 'client', 'nvim');

/** Notifications are kept in `_G.notified`, as a notification plugin would keep them, and so stay off the screen. */
export const keepNotifications = `
  _G.notified = {}
  vim.notify = function(message) table.insert(_G.notified, message) end`;

/** Call it inside `describe`. */
export function usePlugin() {
  const start = useNeovim();
  return {
    makeTeam: useTeams(),
    startNeovim: (band: Band, { init = '', ...options }: NeovimOptions = {}) =>
      start(band, {
        ...options,
        init: `vim.opt.runtimepath:append([==[${pluginFolder}]==])
          vim.o.statusline = "%f %= %{v:lua.require'band'.statusline()}"
          ${init}`,
      }),
  };
}

/** The first notification, past or future, that holds this text. Needs `keepNotifications`. */
export function notified(neovim: Neovim, text: string): Promise<string> {
  return neovim.until(
    `vim.iter(_G.notified):find(function(each) return each:find([==[${text}]==], 1, true) end)`,
  );
}

/** The text of the room, composer or approval on screen. */
export function textOf(neovim: Neovim, kind: 'room' | 'composer' | 'approval'): Promise<string> {
  return neovim.lua(
    `local buffer = vim.api.nvim_win_get_buf(require('band.panel').find(...))
     return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), '\\n')`,
    kind,
  );
}

export async function assertNoErrors(neovim: Neovim): Promise<void> {
  const messages = await neovim.lua<string>(
    `return vim.fn.execute('messages') .. table.concat(_G.notified or {}, '\\n')`,
  );
  assert.doesNotMatch(messages, /stack traceback|\bE\d+:|Error /);
}

/** The newest room, followed by a client that is not Neovim. */
export async function watchNewestRoom(band: Band) {
  const client = await band.connect();
  const { rooms } = await client.request(listRooms, {});
  return watchRoom(client, rooms[0]!.id);
}
