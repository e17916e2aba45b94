-- Keeps a folder connected: connects on demand, and again after a crash unless the crashes repeat.
local Connection = require('band.connection')
local async = require('band.async')
local notify = require('band.notify')

local MOST_RESTARTS = 3
local RESTART_PERIOD_MS = 180000
local RESTART_DELAY_MS = 300

---@class band.LinkListener
---@field greet async fun(connection: band.Connection): band.Failure? Runs before any other request.
---@field notified fun(method: string, params: table)
---@field changed fun()

---@class band.Link
---@field state 'closed'|'connecting'|'ready'
---@field connection? band.Connection
---@field private folder string
---@field private listener band.LinkListener
---@field private waiters fun(failure?: band.Failure)[]
---@field private crashes integer[]
---@field private greetings integer
local Link = {}
Link.__index = Link

---@param folder string
---@param listener band.LinkListener
---@return band.Link
function Link.new(folder, listener)
  local fields =
    { folder = folder, listener = listener, state = 'closed', waiters = {}, crashes = {}, greetings = 0 }
  return setmetatable(fields, Link)
end

---@async
---@return band.Connection
function Link:ready()
  if self.state ~= 'ready' then
    local failure = async.await(function(callback)
      table.insert(self.waiters, callback)
      self:connect()
    end)
    if failure then
      error(failure)
    end
  end
  return self.connection
end

---Also for a connection that has moved to another account, and so is as it was just after `initialize`.
function Link:greet()
  self.state, self.greetings = 'connecting', self.greetings + 1
  local greeting, connection = self.greetings, assert(self.connection)
  async.run(function()
    local problem = connection:mismatch()
    local failure = problem and { message = problem } or self.listener.greet(connection)
    if greeting ~= self.greetings then
      return
    elseif failure then
      connection.client:stop()
    end
    self:settle(failure)
  end)
end

---@private
function Link:connect()
  if self.state ~= 'closed' then
    return
  end
  self.state = 'connecting'
  local connection, problem
  connection, problem = Connection.open(self.folder, {
    notified = function(method, params)
      if connection == self.connection then
        self.listener.notified(method, params)
      end
    end,
    opened = function()
      self.connection = connection
      self:greet()
    end,
    closed = function(was_asked)
      if connection == self.connection then
        self:lose(was_asked)
      end
    end,
  })
  self.connection = connection
  if not connection then
    self:settle({ message = assert(problem) })
  end
end

---@private
---@param failure? band.Failure
function Link:settle(failure)
  local waiters = self.waiters
  self.state, self.waiters = failure and 'closed' or 'ready', {}
  self.listener.changed()
  for _, waiter in ipairs(waiters) do
    waiter(failure)
  end
end

---@private
---@param was_asked boolean
function Link:lose(was_asked)
  local had_worked = self.state == 'ready'
  self.greetings = self.greetings + 1
  if self.state == 'closed' or vim.v.exiting ~= vim.NIL then
    return
  end
  self:settle({ message = '"band lsp" ended before it was ready. See :checkhealth band.' })
  if was_asked or not had_worked then
    return
  end
  local now = vim.uv.now()
  self.crashes = vim.tbl_filter(function(at)
    return now - at < RESTART_PERIOD_MS
  end, self.crashes)
  table.insert(self.crashes, now)
  if #self.crashes > MOST_RESTARTS then
    return notify.news('The server keeps ending. The next :Band tries again.', vim.log.levels.WARN)
  end
  vim.defer_fn(function()
    self:connect()
  end, RESTART_DELAY_MS * #self.crashes)
end

return Link
