-- Puts a room and its draft on screen, and sends the draft. A nil room id stands for a room not yet started.
local async = require('band.async')
local drafts = require('band.composer.draft')
local new_room = require('band.room.new')
local notify = require('band.notify')
local panel = require('band.panel')
local rooms = require('band.room.buffer')

local M = {}

---In Insert mode a notification is gone at once, so the reason also stands above the composer.
---@param problem? string Nil removes it.
local function show_refusal(workspace, room_id, problem)
  local room = room_id and rooms.find(room_id)
  if room then
    room.refusal = problem
    room:draw_soon()
  elseif not room_id then
    new_room.draw(workspace, problem)
  end
end

---Leaves the focus where it is.
---@param workspace band.Workspace
---@param room_id? string
---@return integer room_window, integer composer_window
function M.show(workspace, room_id)
  workspace.room_id = room_id or workspace.room_id
  local room = room_id and rooms.get(workspace, room_id)
  local room_window, composer_window =
    panel.show(room and room.buffer or new_room.buffer(workspace), drafts.get(workspace, room_id).buffer)
  if room then
    room:draw_soon()
  end
  return room_window, composer_window
end

---Enters the composer, ready to type at the end of the draft.
---@param workspace band.Workspace
---@param room_id? string
---@param addition? string
function M.compose(workspace, room_id, addition)
  local _, window = M.show(workspace, room_id)
  if addition then
    drafts.get(workspace, room_id):append(addition)
  end
  vim.api.nvim_set_current_win(window)
  vim.api.nvim_win_set_cursor(window, { vim.fn.line('$'), 0 })
  vim.cmd.startinsert({ bang = true })
  -- For the names that complete after an @.
  async.run(function()
    workspace:ready()
  end)
end

---Enters the room's window, or the composer of a new room.
---@param workspace band.Workspace
---@param room_id? string
function M.enter(workspace, room_id)
  if room_id then
    vim.api.nvim_set_current_win((M.show(workspace, room_id)))
  else
    M.compose(workspace)
  end
end

---@async
---@return string room_id
local function deliver(workspace, room_id, message, key)
  if room_id then
    local room = workspace:ready() and workspace.rooms[room_id]
    -- With no host the message would only wait.
    if room and not room.hostId and room.folder and vim.fs.relpath(workspace.folder, room.folder) == '.' then
      require('band.trust').require(workspace)
    end
    workspace:request('room/send', { roomId = room_id, text = message, idempotencyKey = key })
    return room_id
  end
  require('band.trust').require(workspace)
  local team = workspace:request('agent/ensureTeam')
  if team.created then
    local names = vim.tbl_map(function(agent)
      return ('%s (%s)'):format(agent.name, agent.harness)
    end, team.agents)
    notify.news(('Made your first team: %s.'):format(table.concat(names, ', ')))
  end
  return workspace:request('room/create', { text = message, idempotencyKey = key }).room.id
end

---Sends the draft, which stays until the server has stored it.
---@param draft band.Draft
function M.submit(draft)
  local message = draft:text()
  if draft.is_sending or message == '' then
    return
  end
  draft:set_sending(true)
  async.run(function()
    local room_id = deliver(draft.workspace, draft.room_id, message, draft:key_for(message))
    local rest = draft:take(message)
    drafts.get(draft.workspace, room_id):append(rest)
    -- A person who has gone on to another room stays there.
    local composer = panel.find('composer')
    if composer and vim.api.nvim_win_get_buf(composer) == draft.buffer then
      local window = M.show(draft.workspace, room_id)
      vim.api.nvim_win_set_cursor(window, { vim.fn.line('$', window), 0 })
    end
  end, function(_, problem)
    draft:set_sending(false)
    show_refusal(draft.workspace, draft.room_id, problem)
  end)
end

---Sends a message that was not written in the composer. If that fails, it is put there.
---@param workspace band.Workspace
---@param room_id? string
---@param message string
function M.send(workspace, room_id, message)
  local draft = drafts.get(workspace, room_id)
  local key = draft:key_for(message)
  async.run(function()
    local stored_in = deliver(workspace, room_id, message, key)
    draft:retire(message)
    if draft:text() == message then
      draft:take(message)
    end
    M.show(workspace, stored_in)
  end, function(succeeded, problem)
    if not succeeded then
      if draft:text() ~= message then
        draft:append(message)
      end
      M.show(workspace, room_id)
    end
    show_refusal(workspace, room_id, problem)
  end)
end

---For a room that was deleted, or belongs to another account. Its draft becomes that of a new room.
---@param workspace band.Workspace
---@param room_id string
function M.forget(workspace, room_id)
  if workspace.room_id == room_id then
    workspace.room_id = nil
  end
  local room = rooms.find(room_id)
  if not room or room.workspace ~= workspace then
    return
  end
  local draft, new_draft = drafts.get(workspace, room_id), drafts.get(workspace)
  new_draft:append(draft:text())
  draft:take(draft:text())
  -- The windows stay, so that the keys being typed do not land in a file.
  for old, new in pairs({ [room.buffer] = new_room.buffer(workspace), [draft.buffer] = new_draft.buffer }) do
    for _, window in ipairs(vim.fn.win_findbuf(old)) do
      vim.api.nvim_win_set_buf(window, new)
    end
    vim.api.nvim_buf_delete(old, { force = true })
  end
  notify.news(('The room "%s" is no longer here.'):format(room.view and room.view.room.title or room_id))
end

return M
