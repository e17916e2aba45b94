-- One project folder as a window of Band, and what the server has said of its rooms, agents and approvals.
local Link = require('band.link')

---@class band.WorkspaceListener
---@field notified fun(workspace: band.Workspace, method: string, params: table)
---@field connected fun(workspace: band.Workspace) Also when the connection has ended.

---@class band.Workspace
---@field folder string
---@field link band.Link
---@field host_id? string
---@field trusted boolean
---@field account? { kind: string, hubUrl: string, state: string, detail?: string, person: { id: string, name: string } }
---@field rooms table<string, band.Room>
---@field agents { name: string, role: string }[]
---@field approvals table<string, band.Approval|false> False once it has ended.
---@field room_id? string The room that commands act on.
local Workspace = {}
Workspace.__index = Workspace

---@type table<string, fun(self: band.Workspace, params: table)>
local updates = {
  ['room/changed'] = function(self, params)
    self.rooms[params.room.id] = params.room
  end,
  -- An open room's events come sooner than the two notifications that say the same.
  ['room/event'] = function(self, params)
    local event = params.event
    local room, approval = (event.view or event).room, event.entry and event.entry.approval
    if room then
      self.rooms[room.id] = room
    elseif approval and self.approvals[approval.id] ~= false then
      self.approvals[approval.id] = not approval.ending and approval
    end
  end,
  ['room/removed'] = function(self, params)
    self.rooms[params.roomId] = nil
  end,
  ['agent/changed'] = function(self)
    -- The notification knows nothing of this folder's team file.
    require('band.async').run(function()
      self:list_agents(self.link.connection)
    end)
  end,
  ['approval/changed'] = function(self, params)
    self.approvals[params.approval.id] = not params.approval.ending and params.approval
  end,
  ['trust/changed'] = function(self, params)
    self.trusted = params.trusted
  end,
  ['account/changed'] = function(self, params)
    self.account = params.account
    if params.switched then
      self.link:greet()
    end
  end,
}

---@param folder string A real path.
---@param listener band.WorkspaceListener
---@return band.Workspace
function Workspace.new(folder, listener)
  local self =
    setmetatable({ folder = folder, trusted = false, rooms = {}, agents = {}, approvals = {} }, Workspace)
  self.link = Link.new(folder, {
    greet = function(connection)
      return self:greet(connection)
    end,
    notified = function(method, params)
      if updates[method] then
        updates[method](self, params)
      end
      listener.notified(self, method, params)
    end,
    changed = function()
      listener.connected(self)
    end,
  })
  return self
end

---Connects if need be.
---@async
---@return band.Connection
function Workspace:ready()
  return self.link:ready()
end

---@return boolean
function Workspace:is_ready()
  return self.link.state == 'ready'
end

---@async
---@param method string
---@param params? table
---@return any
function Workspace:request(method, params)
  return self:ready():request(method, params)
end

---Newest first. A room that somebody else started on a shared hub has no folder here, and counts in each.
---@param everywhere? boolean Also those of other folders, and the archived ones.
---@return band.Room[]
function Workspace:list_rooms(everywhere)
  local rooms = vim.tbl_filter(function(room)
    return everywhere
      or (not room.archived and (not room.folder or vim.fs.relpath(self.folder, room.folder) == '.'))
  end, vim.tbl_values(self.rooms))
  table.sort(rooms, function(one, other)
    return one.updatedAt > other.updatedAt
  end)
  return rooms
end

---Whether this window runs the room's agents, which lets it answer their approvals.
---@param room_id string
---@return boolean
function Workspace:hosts(room_id)
  local room = self.rooms[room_id]
  return self:is_ready() and room ~= nil and room.hostId == self.host_id
end

---@package
---@async
function Workspace:list_agents(connection)
  local listed = connection:try('agent/list')
  self.agents = listed and listed.agents or self.agents
end

---@package
---@async
---@param connection band.Connection
---@return band.Failure?
function Workspace:greet(connection)
  local rooms, approvals = {}, {}
  self.rooms, self.approvals, self.agents = rooms, approvals, {}
  self.account = connection:try('account/get', { follow = true })
  local window, failure = connection:try('host/openWorkspace', { folder = self.folder })
  if failure then
    return failure
  end
  self.host_id, self.trusted = window.hostId, window.trusted
  connection:try('server/watch')
  -- A list may be older than a notification that overtook it, and a shared hub may be away.
  for _, room in ipairs((connection:try('room/list') or {}).rooms or {}) do
    rooms[room.id] = rooms[room.id] or room
  end
  for _, approval in ipairs((connection:try('approval/list') or {}).approvals or {}) do
    if approvals[approval.id] == nil then
      approvals[approval.id] = approval
    end
  end
  self:list_agents(connection)
end

return Workspace
