-- The live buffer of a room. It follows the room for as long as it is loaded.
local Canvas = require('band.canvas')
local async = require('band.async')
local page = require('band.room.page')
local scratch = require('band.scratch')
local views = require('band.room.view')

---@class band.RoomBuffer
---@field id string
---@field workspace band.Workspace
---@field buffer integer
---@field canvas band.Canvas
---@field view? band.RoomView
---@field expanded table<string, boolean> The tool calls whose output shows.
---@field problem? string Why it is not live.
---@field refusal? string Why the last message was not sent.
---@field is_stale? boolean
local RoomBuffer = {}
RoomBuffer.__index = RoomBuffer

local M = {}

---@type table<string, band.RoomBuffer>
local open = {}

function RoomBuffer:draw()
  self.is_stale = false
  if not vim.api.nvim_buf_is_loaded(self.buffer) then
    return
  end
  local following = vim.tbl_filter(function(window)
    return vim.fn.line('.', window) == vim.fn.line('$', window)
  end, vim.fn.win_findbuf(self.buffer))
  local blocks = self.view and page.blocks(self.view, self.expanded) or {}
  table.insert(blocks, page.problem('problem', self.problem))
  table.insert(blocks, page.problem('refusal', self.refusal and 'Not sent. ' .. self.refusal))
  self.canvas:draw(blocks)
  for _, window in ipairs(following) do
    vim.api.nvim_win_call(window, function()
      vim.api.nvim_win_set_cursor(window, { vim.fn.line('$'), 0 })
      -- Unlike `zb`, this leaves the mode and any half-typed command alone.
      vim.fn.winrestview({ topline = math.max(1, vim.fn.line('$') - vim.fn.winheight(0) + 1), skipcol = 0 })
      vim.fn.winline()
    end)
  end
  local room = self.view and self.view.room
  local facts = self.problem and 'not live' or room and require('band.wording').room_facts(room) or 'loading'
  scratch.label(self.buffer, facts, scratch.key_hints('room', { { 'compose', 'write' }, { 'help', 'help' } }))
  require('band.attention').refresh()
end

---A burst of events is drawn once.
function RoomBuffer:draw_soon()
  if not self.is_stale then
    self.is_stale = true
    vim.schedule(function()
      self:draw()
    end)
  end
end

---@return integer sequence Of the newest message, or 0.
function RoomBuffer:last_sequence()
  local message = vim.iter(self.view and self.view.entries or {}):rfind(function(entry)
    return entry.type == 'message'
  end)
  return message and message.sequence or 0
end

---@param on_missing? fun(room_id: string)
function RoomBuffer:subscribe(on_missing)
  async.run(function()
    local _, failure = self.workspace:ready():try('room/open', { roomId = self.id })
    if failure and failure.reason == 'not-found' and on_missing then
      return on_missing(self.id)
    end
    self.problem = failure and failure.message
    self:draw_soon()
  end)
end

local function release(room)
  if open[room.id] == room then
    open[room.id] = nil
    if room.workspace:is_ready() then
      async.run(function()
        room.workspace.link.connection:try('room/close', { roomId = room.id })
      end)
    end
  end
end

local function watch_lifetime(room)
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = room.buffer,
    -- :edit unloads the buffer too, and reads it again at once.
    callback = vim.schedule_wrap(function()
      if not vim.api.nvim_buf_is_loaded(room.buffer) then
        release(room)
      end
    end),
  })
  vim.api.nvim_create_autocmd('BufReadCmd', {
    buffer = room.buffer,
    callback = function()
      room.canvas = Canvas.new(room.buffer)
      room:subscribe()
    end,
  })
end

---@param workspace band.Workspace
---@param room_id string
---@return band.RoomBuffer
function M.get(workspace, room_id)
  local room = open[room_id]
  if room and room.workspace == workspace and vim.api.nvim_buf_is_loaded(room.buffer) then
    return room
  elseif room then
    release(room)
  end
  room = setmetatable({ id = room_id, workspace = workspace, expanded = {} }, RoomBuffer)
  room.buffer = scratch.create({
    kind = 'room',
    name = room_id:sub(1, 8),
    folder = workspace.folder,
    room_id = room_id,
    actions = require('band.room.keys').actions(room),
  })
  room.canvas, open[room_id] = Canvas.new(room.buffer), room
  watch_lifetime(room)
  room:draw()
  room:subscribe()
  return room
end

---@param buffer integer
---@return band.RoomBuffer?
function M.of(buffer)
  local room = open[vim.b[buffer].band_room]
  return room and room.buffer == buffer and room or nil
end

---@param room_id string
---@return band.RoomBuffer?
function M.find(room_id)
  return open[room_id]
end

---@param workspace band.Workspace
---@param room_id string
---@param event table
function M.apply(workspace, room_id, event)
  local room = open[room_id]
  if room and room.workspace == workspace then
    room.view = views.reduce(room.view, event)
    room:draw_soon()
  end
end

---Call it when a workspace has connected or lost its connection.
---@param workspace band.Workspace
---@param on_missing fun(room_id: string)
function M.reopen(workspace, on_missing)
  for _, room in pairs(open) do
    if room.workspace == workspace and workspace:is_ready() then
      room:subscribe(on_missing)
    elseif room.workspace == workspace then
      room.problem = 'The connection to the server has ended. :Band connects again.'
      room:draw_soon()
    end
  end
end

return M
