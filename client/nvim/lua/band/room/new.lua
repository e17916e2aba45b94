-- What stands in a room's place before its first message.
local scratch = require('band.scratch')
local text = require('band.text')

local M = {}

---@type table<band.Workspace, { buffer: integer, canvas: band.Canvas }>
local pages = {}

local function is_open(workspace)
  return pages[workspace] and vim.api.nvim_buf_is_loaded(pages[workspace].buffer)
end

---@param workspace band.Workspace
---@param refusal? string Why the first message was not sent.
function M.draw(workspace, refusal)
  if not is_open(workspace) then
    return
  end
  local lines = {
    { '# New room', 'BandHeading' },
    { '' },
    { 'In ' .. text.line(vim.fn.fnamemodify(workspace.folder, ':~')), 'BandMuted' },
    { '' },
    { 'Write the task below. The whole team joins, or only those you @mention.' },
  }
  pages[workspace].canvas:draw({
    { key = 'title', lines = lines },
    require('band.room.page').problem('refusal', refusal and 'Not sent. ' .. refusal),
  })
end

---@param workspace band.Workspace
---@return integer
function M.buffer(workspace)
  if not is_open(workspace) then
    local buffer = scratch.create({
      kind = 'room',
      name = require('band.composer.draft').name(workspace),
      folder = workspace.folder,
      actions = require('band.room.keys').panel_actions(workspace),
    })
    pages[workspace] = { buffer = buffer, canvas = require('band.canvas').new(buffer) }
    scratch.label(buffer, 'new', scratch.key_hints('room', { { 'compose', 'write' }, { 'help', 'help' } }))
    M.draw(workspace)
  end
  return pages[workspace].buffer
end

return M
