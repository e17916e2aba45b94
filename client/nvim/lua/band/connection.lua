-- One `band lsp` process behind a vim.lsp client: requests, notifications, and its end.
local async = require('band.async')

local PROTOCOL_VERSION = 1

local NOTIFICATIONS = {
  'account/changed',
  'agent/changed',
  'approval/changed',
  'host/alert',
  'room/changed',
  'room/event',
  'room/removed',
  'room/show',
  'trust/changed',
}

---@type band.Failure
local LOST =
  { reason = 'lost', message = 'The connection to the server ended before it answered. Try again.' }

---@class band.ConnectionListener
---@field opened fun()
---@field notified fun(method: string, params: table)
---@field closed fun(was_asked: boolean)

---@class band.Connection
---@field client? vim.lsp.Client Present from `initialize` until the process ends.
---@field package pending table<function, true>
local Connection = {}
Connection.__index = Connection

---Neovim 0.11 drops a JSON null, and 0.12 keeps it as vim.NIL, which counts as true.
local function without_nulls(value)
  if type(value) == 'table' then
    for key, inner in pairs(value) do
      value[key] = without_nulls(inner)
    end
  end
  if value ~= vim.NIL then
    return value
  end
end

---@param folder string
---@param listener band.ConnectionListener
---@return band.Connection? connection, string? problem
function Connection.open(folder, listener)
  local command, problem = require('band.program').command('lsp')
  if not command then
    return nil, problem
  end
  local self = setmetatable({ pending = {} }, Connection)
  local handlers = {}
  for _, method in ipairs(NOTIFICATIONS) do
    handlers[method] = function(_, params)
      listener.notified(method, without_nulls(params))
    end
  end
  local id = vim.lsp.start({
    name = 'band',
    cmd = command,
    root_dir = folder,
    init_options = { band = { plugin = true } },
    handlers = handlers,
    on_init = function(client)
      self.client = client
      listener.opened()
    end,
    on_exit = vim.schedule_wrap(function(code, signal, client_id)
      -- `:lsp restart` starts another client from this configuration, which may be here already.
      if self.client and self.client.id ~= client_id then
        return
      end
      self.client = nil
      listener.closed(signal == vim.uv.constants.SIGTERM or (code == 0 and signal == 0))
      for _, callback in ipairs(vim.tbl_keys(self.pending)) do
        callback(nil, LOST)
      end
      self.pending = {}
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  if not id then
    return nil, ('"%s" could not be started. See :checkhealth band.'):format(command[1])
  end
  return self
end

---@return string? problem Why this plugin cannot work with the server.
function Connection:mismatch()
  local version = vim.tbl_get(self.client.server_capabilities, 'experimental', 'band', 'protocolVersion')
  if version ~= PROTOCOL_VERSION then
    local problem = 'The server speaks protocol %s, and this plugin %d. Update both to the same release.'
    return problem:format(tostring(version), PROTOCOL_VERSION)
  end
end

---@async
---@param method string
---@param params? table
---@return any result, band.Failure? failure
function Connection:try(method, params)
  return async.await(function(callback)
    self.pending[callback] = true
    local function settle(result, failure)
      self.pending[callback] = nil
      callback(result, failure)
    end
    local was_sent = self.client
      and self.client:request(method, params or vim.empty_dict(), function(problem, result)
        local reason = problem and vim.tbl_get(problem, 'data', 'reason')
        settle(without_nulls(result), problem and { message = problem.message, reason = reason })
      end)
    if not was_sent then
      settle(nil, LOST)
    end
  end)
end

---As `try`, but a failure ends the work.
---@async
---@param method string
---@param params? table
---@return any
function Connection:request(method, params)
  local result, failure = self:try(method, params)
  if failure then
    error(failure)
  end
  return result
end

---@param method string
---@param params table
function Connection:notify(method, params)
  if self.client then
    self.client:notify(method, params)
  end
end

return Connection
