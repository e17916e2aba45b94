-- The buffer in which a message is written. Each room has its own, and so has each folder's next room.
local scratch = require('band.scratch')

---@class band.Draft
---@field workspace band.Workspace
---@field room_id? string
---@field buffer integer
---@field is_sending boolean
---@field package kept string[] Its lines while the buffer is unloaded, as after :bdelete and during :edit.
---@field private keys table<string, string> By the text of each message that may or may not have been stored.
local Draft = {}
Draft.__index = Draft

local M = {}

---@type table<string, band.Draft>
local drafts = {}

---@package
---@return string[]
function Draft:lines()
  return vim.api.nvim_buf_is_loaded(self.buffer) and vim.api.nvim_buf_get_lines(self.buffer, 0, -1, true)
    or self.kept
end

---@package
---@param lines string[]
function Draft:set_lines(lines)
  self.kept = lines
  if vim.api.nvim_buf_is_loaded(self.buffer) then
    vim.api.nvim_buf_set_lines(self.buffer, 0, -1, true, lines)
  end
end

---@return string
function Draft:text()
  return vim.trim(table.concat(self:lines(), '\n'))
end

---@param addition string Goes after what is there, as a paragraph of its own.
function Draft:append(addition)
  if addition ~= '' then
    local before = self:text() == '' and '' or table.concat(self:lines(), '\n') .. '\n\n'
    self:set_lines(vim.split(before .. addition, '\n', { plain = true }))
    for _, window in ipairs(vim.fn.win_findbuf(self.buffer)) do
      vim.api.nvim_win_set_cursor(window, { vim.fn.line('$', window), vim.v.maxcol })
    end
  end
end

---The same text gets the same key until it is known to be stored, so that sending it again stores it once.
---@param message string
---@return string
function Draft:key_for(message)
  self.keys[message] = self.keys[message] or vim.text.hexencode(assert(vim.uv.random(16)))
  return self.keys[message]
end

---@param message string Has been stored, so the same words once more are another message.
function Draft:retire(message)
  self.keys[message] = nil
end

---Empties the draft once `message` has been stored.
---@param message string
---@return string rest What was typed while it was being sent.
function Draft:take(message)
  self:retire(message)
  local now = self:text()
  if now ~= '' then
    self:set_lines({})
  end
  return vim.startswith(now, message) and vim.trim(now:sub(#message + 1)) or now
end

---@param is_sending boolean
function Draft:set_sending(is_sending)
  self.is_sending = is_sending
  if vim.api.nvim_buf_is_loaded(self.buffer) then
    local hints = scratch.key_hints('composer', { { 'send_insert', 'sends' } })
    scratch.label(self.buffer, self.room_id and 'Message' or 'Task', is_sending and 'sending…' or hints)
  end
end

---The end of a buffer's name.
---@param workspace band.Workspace
---@param room_id? string
---@return string
function M.name(workspace, room_id)
  return room_id and room_id:sub(1, 8) or 'new-' .. vim.fn.sha256(workspace.folder):sub(1, 6)
end

local function actions(draft)
  local function submit()
    require('band.conversation').submit(draft)
  end
  return vim.tbl_extend('error', require('band.room.keys').panel_actions(draft.workspace, draft.room_id), {
    send = { desc = 'Send the message', run = submit },
    send_insert = { desc = 'Send the message', run = submit, mode = 'i' },
  })
end

---@param draft band.Draft
local function outlive_buffer(draft)
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = draft.buffer,
    callback = function(event)
      if event.buf == draft.buffer then
        draft.kept = draft:lines()
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufReadCmd', {
    buffer = draft.buffer,
    callback = function()
      draft:set_lines(draft.kept)
    end,
  })
end

---@param workspace band.Workspace
---@param room_id? string
---@return band.Draft
function M.get(workspace, room_id)
  local name = M.name(workspace, room_id)
  local draft = drafts[name]
    or setmetatable(
      { workspace = workspace, room_id = room_id, keys = {}, kept = {}, is_sending = false },
      Draft
    )
  if not (draft.buffer and vim.api.nvim_buf_is_loaded(draft.buffer)) then
    draft.buffer = scratch.create({
      kind = 'composer',
      name = name,
      folder = workspace.folder,
      room_id = room_id,
      actions = actions(draft),
    })
    require('band.composer.mentions').attach(draft.buffer)
    outlive_buffer(draft)
    draft:set_lines(draft.kept)
    draft:set_sending(draft.is_sending)
    drafts[name] = draft
  end
  draft.workspace, vim.b[draft.buffer].band_folder = workspace, workspace.folder
  return draft
end

return M
