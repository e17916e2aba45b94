-- Shows changes, or the conflicts of an undo, in a tab page of their own.
local Canvas = require('band.canvas')
local async = require('band.async')
local scratch = require('band.scratch')
local text = require('band.text')
local wording = require('band.work.wording')

local M = {}

---Each takes a request of its own.
local MOST_FILES = 200
local OMITTED = { binary = 'A binary file.', ['too-large'] = 'Too large to show.' }

local function show(workspace, room_id, title, lines)
  local function close()
    require('band.panel').close_window(vim.api.nvim_get_current_win())
  end
  local buffer = scratch.create({
    kind = 'changes',
    name = room_id:sub(1, 8),
    folder = workspace.folder,
    room_id = room_id,
    actions = { close = { desc = 'Close the changes', run = close } },
  })
  vim.bo[buffer].bufhidden = 'wipe'
  Canvas.new(buffer):draw({ { key = 'all', lines = lines } })
  scratch.label(
    buffer,
    text.line(title),
    scratch.key_hints('changes', { { 'close', 'close' }, { 'help', 'help' } })
  )
  vim.cmd('tab sbuffer ' .. buffer)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
end

local function add_section(lines, heading, body)
  if #lines > 0 then
    table.insert(lines, { '' })
  end
  table.insert(lines, { text.line(heading), 'BandHeading' })
  if body ~= '' then
    require('band.approval.render').add_diff(lines, body)
  end
end

---@async
---@param workspace band.Workspace
---@param room_id string
---@param scope table
function M.changes(workspace, room_id, scope)
  local listed = workspace:request('changes/list', { roomId = room_id, scope = scope })
  local summary, lines = listed.changes, {}
  if summary.fileCount == 0 then
    async.fail('There are no changes to show.')
  end
  for _, file in ipairs(vim.list_slice(summary.files, 1, MOST_FILES)) do
    local sides = workspace:request('changes/file', { roomId = room_id, scope = scope, path = file.path })
    add_section(
      lines,
      ('%s (%s)'):format(file.path, wording.file_change(file)),
      OMITTED[sides.omitted] or sides.diff
    )
  end
  if summary.fileCount > MOST_FILES then
    add_section(lines, ('And %d more files.'):format(summary.fileCount - MOST_FILES), '')
  end
  show(workspace, room_id, ('%s: %s'):format(listed.title, wording.changes(summary)), lines)
end

---@param workspace band.Workspace
---@param room_id string
---@param conflicts { path: string, reason: string, excerpt: string }[]
function M.conflicts(workspace, room_id, conflicts)
  local lines = {}
  for _, conflict in ipairs(conflicts) do
    add_section(lines, ('%s: %s'):format(conflict.path, conflict.reason), conflict.excerpt)
  end
  show(workspace, room_id, 'Not undone, and no file was changed', lines)
end

return M
