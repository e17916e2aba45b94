-- What Band's buffers have in common: no file, no modelines, their own keys, highlights and window bar.
local M = {}

local HIGHLIGHTS = {
  BandPerson = 'Title',
  BandAgent = 'Function',
  BandHeading = 'Title',
  BandMuted = 'Comment',
  BandWaiting = 'DiagnosticWarn',
  BandError = 'DiagnosticError',
  BandAdded = 'Added',
  BandRemoved = 'Removed',
  BandHunk = 'Changed',
}

local WINDOW_OPTIONS = {
  -- The value of %{} is never read as a format, so a title can hold anything.
  winbar = " %<%{get(b:, 'band_title', '')}%= %{get(b:, 'band_facts', '')} ",
  wrap = true,
  linebreak = true,
  breakindent = true,
  smoothscroll = true,
  conceallevel = 0,
  foldenable = false,
  list = false,
  number = false,
  relativenumber = false,
  signcolumn = 'no',
  colorcolumn = '',
}

local function link_highlights()
  for name, target in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = target, default = true })
  end
end

---@class band.ScratchOptions
---@field kind 'room'|'composer'|'approval'|'changes'
---@field name string
---@field folder string
---@field room_id? string
---@field actions table<string, { run: fun(), desc: string, mode?: string }> By their names in the option `keys`.

local function map_keys(buffer, kind, actions)
  local help = {
    desc = 'Show the keys',
    run = function()
      vim.cmd.help('band-' .. kind)
    end,
  }
  for name, key in pairs(require('band.config').get().keys[kind]) do
    local action = name == 'help' and help or actions[name]
    if key and action then
      vim.keymap.set(action.mode or 'n', key, function()
        require('band.async').run(action.run)
      end, { buffer = buffer, nowait = true, desc = 'Band: ' .. action.desc })
    end
  end
end

local function dress_window(kind, buffer)
  local window_options = vim.wo[vim.api.nvim_get_current_win()][0]
  for name, value in pairs(WINDOW_OPTIONS) do
    window_options[name] = value
  end
  if kind ~= 'composer' then
    window_options.spell = false
  end
  -- Last, and in a window, so that the person's own FileType settings win.
  vim.bo[buffer].filetype = 'band' .. kind
  if (kind == 'room' or kind == 'composer') and not pcall(vim.treesitter.start, buffer, 'markdown') then
    vim.bo[buffer].syntax = 'markdown'
  end
end

---@param options band.ScratchOptions
---@return integer buffer
function M.create(options)
  local name = ('band://%s/%s'):format(options.kind, options.name)
  -- A restored session, or :bdelete, leaves an empty buffer of that name.
  for _, stale in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_get_name(stale) == name then
      vim.api.nvim_buf_delete(stale, { force = true })
    end
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.bo[buffer].modeline = false
  if options.kind ~= 'composer' then
    vim.bo[buffer].modifiable, vim.bo[buffer].undolevels = false, -1
  end
  vim.b[buffer].band_kind, vim.b[buffer].band_folder = options.kind, options.folder
  vim.b[buffer].band_room = options.room_id
  map_keys(buffer, options.kind, options.actions)
  vim.api.nvim_create_autocmd('BufWinEnter', {
    buffer = buffer,
    callback = function()
      dress_window(options.kind, buffer)
    end,
  })
  return buffer
end

---Sets the two ends of the window bar.
---@param buffer integer
---@param title string
---@param facts string
function M.label(buffer, title, facts)
  if vim.b[buffer].band_title ~= title or vim.b[buffer].band_facts ~= facts then
    vim.b[buffer].band_title, vim.b[buffer].band_facts = title, facts
    vim.cmd.redrawstatus({ bang = true })
  end
end

---Such as `gy allow, gn deny`, with the person's own keys.
---@param kind 'room'|'composer'|'approval'|'changes'
---@param hints [string, string][] Each action's name, and the words for it.
---@return string
function M.key_hints(kind, hints)
  local keys, parts = require('band.config').get().keys[kind], {}
  for _, hint in ipairs(hints) do
    if keys[hint[1]] then
      table.insert(parts, keys[hint[1]] .. ' ' .. hint[2])
    end
  end
  return table.concat(parts, ', ')
end

vim.treesitter.language.register('markdown', { 'bandroom', 'bandcomposer' })
link_highlights()
vim.api.nvim_create_autocmd('ColorScheme', {
  group = vim.api.nvim_create_augroup('band.highlights', {}),
  callback = link_highlights,
})

return M
