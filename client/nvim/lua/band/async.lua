-- Lets a command wait for the server or the person in straight-line code, without blocking Neovim.
local M = {}

local CANCELLED = { message = 'Cancelled.' }

---@param failure band.Failure|string
local function report(thread, failure)
  if type(failure) ~= 'table' then
    vim.notify(debug.traceback(thread, 'Band: ' .. tostring(failure)), vim.log.levels.ERROR)
  elseif failure ~= CANCELLED then
    require('band.notify').warn(failure.message)
  end
end

local endings = setmetatable({}, { __mode = 'k' })

local function resume(thread, ...)
  local succeeded, failure = coroutine.resume(thread, ...)
  if coroutine.status(thread) == 'dead' and endings[thread] then
    endings[thread](succeeded, type(failure) == 'table' and failure ~= CANCELLED and failure.message or nil)
  end
  if not succeeded then
    report(thread, failure)
  end
end

---Runs `work`, which may call the functions below, and shows the person why if it fails.
---@param work fun()
---@param on_end? fun(succeeded: boolean, problem?: string)
function M.run(work, on_end)
  local thread = coroutine.create(work)
  endings[thread] = on_end
  resume(thread)
end

---Returns the two values that `start` first passes to its callback, at once or later.
---@async
---@param start fun(callback: fun(first: any, second: any))
---@return any, any
function M.await(start)
  local thread, values, has_values, is_waiting = coroutine.running(), {}, false, false
  start(function(first, second)
    if not has_values then
      values, has_values = { first, second }, true
      if is_waiting then
        resume(thread)
      end
    end
  end)
  if not has_values then
    is_waiting = true
    coroutine.yield()
  end
  return values[1], values[2]
end

---Ends the work with a message for the person.
---@param message string
---@return any never
function M.fail(message)
  local failure = { message = message }
  error(failure)
end

---Ends the work quietly.
function M.cancel()
  error(CANCELLED)
end

---A picker calls back while its own window is still closing, so the work goes on a moment later.
local function ask(start)
  local answer = M.await(function(callback)
    start(vim.schedule_wrap(callback))
  end)
  if answer == nil then
    M.cancel()
  end
  return answer
end

---vim.ui.select. Dismissing it ends the work.
---@async
---@generic Item
---@param items Item[]
---@param options { prompt: string, kind: string, format_item?: fun(item: Item): string }
---@return Item
function M.select(items, options)
  return ask(function(callback)
    vim.ui.select(items, options, callback)
  end)
end

---vim.ui.input. Dismissing it ends the work.
---@async
---@param prompt string
---@return string
function M.input(prompt)
  return ask(function(callback)
    vim.ui.input({ prompt = prompt }, callback)
  end)
end

return M
