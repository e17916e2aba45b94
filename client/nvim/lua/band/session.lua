-- This Neovim's workspaces: which one a command means, and where the server's news goes.
local Workspace = require('band.workspace')
local async = require('band.async')
local attention = require('band.attention')
local notify = require('band.notify')
local rooms = require('band.room.buffer')

local M = {}

---By folder. One stays connected after a change of directory, so that its agents go on.
---@type table<string, band.Workspace>
M.workspaces = {}

local function alert(workspace, params)
  if params.type == 'approval' then
    notify.news(params.text, vim.log.levels.WARN, ':Band approvals')
  elseif params.type == 'attention' or not attention.is_on_screen(params.roomId) then
    local is_current = workspace.room_id == params.roomId
    local level = params.type == 'attention' and vim.log.levels.WARN or nil
    notify.news(params.text, level, is_current and ':Band' or ':Band open ' .. params.roomId:sub(1, 8))
  end
end

local function account_changed(_, params)
  local account = params.account
  if account.state ~= 'online' then
    notify.news(account.detail or ('The hub is ' .. account.state .. '.'), vim.log.levels.WARN)
  elseif params.switched then
    local where = account.kind == 'shared' and account.hubUrl or 'this machine'
    notify.news(('Now showing the rooms on %s.'):format(where))
  end
end

---@type table<string, fun(workspace: band.Workspace, params: table)>
local routes = {
  ['host/alert'] = alert,
  ['account/changed'] = account_changed,
  ['room/event'] = function(workspace, params)
    rooms.apply(workspace, params.roomId, params.event)
    local entry = params.event.entry
    if entry and (entry.type == 'changes' or entry.type == 'tool' and entry.state ~= 'running') then
      require('band.files').reload_soon()
    end
  end,
  ['room/changed'] = function()
    require('band.files').reload_soon()
  end,
  ['room/removed'] = function(workspace, params)
    require('band.conversation').forget(workspace, params.roomId)
  end,
  ['room/show'] = function(workspace, params)
    require('band.conversation').show(workspace, params.roomId)
  end,
  ['approval/changed'] = function(_, params)
    require('band.approval.window').update(params.approval)
  end,
}

---@type band.WorkspaceListener
local listener = {
  notified = function(workspace, method, params)
    if routes[method] then
      routes[method](workspace, params)
    end
    if method ~= 'room/event' or params.event.room then
      require('band.status').update(M.workspaces)
    end
  end,
  connected = function(workspace)
    if workspace:is_ready() and not workspace.rooms[workspace.room_id] then
      workspace.room_id = nil
    end
    require('band.status').update(M.workspaces)
    require('band.approval.window').reconcile(workspace)
    attention.track(workspace)
    rooms.reopen(workspace, function(room_id)
      require('band.conversation').forget(workspace, room_id)
    end)
    if workspace:is_ready() and require('band.config').get().code_actions then
      require('band.code_actions').offer(workspace)
    end
  end,
}

---@return string
function M.folder()
  local directory = vim.fs.normalize(vim.fn.getcwd(), { expand_env = false })
  local root = require('band.config').get().root(directory) or directory
  return vim.fs.normalize(vim.uv.fs_realpath(root) or root, { expand_env = false })
end

---That of the current Band buffer, or else of the working directory. It connects on its first request.
---@return band.Workspace
function M.workspace()
  local folder = vim.b.band_folder or M.folder()
  M.workspaces[folder] = M.workspaces[folder] or Workspace.new(folder, listener)
  return M.workspaces[folder]
end

---The room that a command means: the current buffer's, the one opened last, or the folder's newest.
---@async
---@return band.Workspace workspace, string? room_id
function M.room()
  local workspace, room_id = M.workspace(), vim.b.band_room
  workspace:ready()
  return workspace, room_id or workspace.room_id or vim.tbl_get(workspace:list_rooms(), 1, 'id')
end

---@async
---@return band.Workspace workspace, string room_id
function M.required_room()
  local workspace, room_id = M.room()
  return workspace, room_id or async.fail('This folder has no room yet. Start one with :Band ask.')
end

return M
