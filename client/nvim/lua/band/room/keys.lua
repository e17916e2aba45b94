-- What the keys of a room's buffer do.
local views = require('band.room.view')

local M = {}

---@async
---@param room band.RoomBuffer
local function load_earlier(room)
  local view, window = assert(room.view), vim.api.nvim_get_current_win()
  local cursor = view.earlier
  local page = room.workspace:request('room/history', { roomId = room.id, earlier = cursor })
  if room.view ~= view or view.earlier ~= cursor then
    return
  end
  local known = {}
  for _, entry in ipairs(view.entries) do
    known[entry.id] = true
  end
  views.add_earlier(view, page)
  room:draw()
  -- Reading goes on upwards from where the room began before.
  if vim.api.nvim_get_current_win() == window and vim.api.nvim_get_current_buf() == room.buffer then
    for line, block in room.canvas:each() do
      if block.entry and known[block.entry.id] then
        return vim.api.nvim_win_set_cursor(window, { line, 0 })
      end
    end
  end
end

---@async
---@param room band.RoomBuffer
local function open(room)
  local block = assert(room.canvas:block_at(vim.fn.line('.')))
  if block.approval then
    require('band.approval.window').show(room.workspace, block.approval)
  elseif block.key == 'earlier' or (block.key == 'title' and room.view.earlier) then
    load_earlier(room)
  elseif block.entry and (block.entry.type == 'tool' or block.entry.type == 'checks') then
    room.expanded[block.entry.id] = not room.expanded[block.entry.id]
    room:draw()
  elseif block.entry and block.entry.changes then
    local entry = block.entry
    local scope = entry.type == 'result' and { of = 'result', resultId = entry.id }
      or { of = 'turn', turnId = entry.turnId }
    require('band.work.diff').changes(room.workspace, room.id, scope)
  elseif block.key == 'end' and room.view and room.view.approvals[1] then
    require('band.approval.window').show(room.workspace, room.view.approvals[1])
  end
end

---@param room band.RoomBuffer
---@param direction 1|-1
local function jump(room, direction)
  local here, starts = vim.fn.line('.'), {}
  for line, block in room.canvas:each() do
    local is_stop = block.key == 'end' or (block.entry and block.entry.type == 'message')
    if is_stop and (line - here) * direction > 0 then
      table.insert(starts, direction == 1 and #starts + 1 or 1, line)
    end
  end
  if #starts > 0 then
    vim.cmd(('normal! %dG0'):format(starts[math.min(vim.v.count1, #starts)]))
  end
end

---The keys that a room shares with its composer, and with the page of a new room.
---@param workspace band.Workspace
---@param room_id? string
function M.panel_actions(workspace, room_id)
  return {
    compose = {
      desc = 'Write a message',
      run = function()
        require('band.conversation').compose(workspace, room_id)
      end,
    },
    approvals = { desc = 'Review the approvals that wait', run = require('band.approval.picker').review },
    close = { desc = 'Close the panel', run = require('band.panel').close },
  }
end

---@param room band.RoomBuffer
function M.actions(room)
  local function action(description, run, argument)
    return {
      desc = description,
      run = function()
        run(room, argument)
      end,
    }
  end
  return vim.tbl_extend('error', M.panel_actions(room.workspace, room.id), {
    open = action('Open the approval, output, changes or earlier page here', open),
    next = action('Next message', jump, 1),
    previous = action('Previous message', jump, -1),
  })
end

return M
