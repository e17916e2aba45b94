-- Tells the server what the person has before them, which decides the alerts and moves the read marks.
local async = require('band.async')

local M = {}

local has_focus, is_scheduled = true, false

---What each workspace's server was told last.
---@type table<band.Workspace, { focused?: boolean, room_id?: string, read: table<string, integer> }>
local told = {}

---The rooms in this tab page, the current window's first.
---@return { window: integer, room: band.RoomBuffer }[]
local function on_screen()
  local shown = {}
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local room = require('band.room.buffer').of(vim.api.nvim_win_get_buf(window))
    if room then
      table.insert(
        shown,
        window == vim.api.nvim_get_current_win() and 1 or #shown + 1,
        { window = window, room = room }
      )
    end
  end
  return shown
end

local function mark_read(workspace, last, window, room)
  local sequence = room:last_sequence()
  local sees_end = vim.fn.line('w$', window) == vim.fn.line('$', window)
  if sees_end and sequence > (last.read[room.id] or 0) then
    last.read[room.id] = sequence
    async.run(function()
      local _, failure =
        workspace.link.connection:try('room/markRead', { roomId = room.id, sequence = sequence })
      if failure then
        last.read[room.id] = nil
      end
    end)
  end
end

local function report()
  is_scheduled = false
  local shown = on_screen()
  for workspace, last in pairs(told) do
    local room_id
    for _, each in ipairs(shown) do
      if each.room.workspace == workspace then
        room_id = room_id or each.room.id
        if has_focus then
          mark_read(workspace, last, each.window, each.room)
        end
      end
    end
    if last.focused ~= has_focus or last.room_id ~= room_id then
      last.focused, last.room_id = has_focus, room_id
      workspace.link.connection:notify('host/attention', { focused = has_focus, roomId = room_id or vim.NIL })
    end
  end
end

---Looks again once the present change is over.
function M.refresh()
  if not is_scheduled then
    is_scheduled = true
    vim.schedule(report)
  end
end

---Call it when a workspace has connected or lost its connection.
---@param workspace band.Workspace
function M.track(workspace)
  told[workspace] = workspace:is_ready() and { read = {} } or nil
  M.refresh()
end

---@param room_id string
---@return boolean
function M.is_on_screen(room_id)
  return vim.iter(on_screen()):any(function(each)
    return each.room.id == room_id
  end)
end

vim.api.nvim_create_autocmd({
  'FocusGained',
  'FocusLost',
  'VimResume',
  'VimSuspend',
  'BufWinEnter',
  'WinEnter',
  'WinClosed',
  'WinScrolled',
}, {
  group = vim.api.nvim_create_augroup('band.attention', {}),
  callback = function(event)
    if event.event:match('^Focus') or event.event:match('^Vim') then
      has_focus = event.event == 'FocusGained' or event.event == 'VimResume'
      -- A suspended Neovim runs nothing that was left for later.
      return report()
    end
    M.refresh()
  end,
})

return M
