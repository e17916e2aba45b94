-- Tells the person things through vim.notify.
local text = require('band.text')

local M = {}

local SPACING_MS = 100
local waiting = {}

local function show(message, level)
  vim.notify('Band: ' .. message, level, { title = 'Band' })
end

---Two messages with no redraw between them bring up the hit-enter prompt, which takes the person's next key.
local function show_next()
  if not vim.api.nvim_get_mode().mode:match('^[cr]') then
    local news = table.remove(waiting, 1)
    local room = vim.v.echospace - vim.api.nvim_strwidth('Band: ' .. news.hint)
    vim.cmd.redraw()
    show(text.shorten(news.message, math.max(room, 10)) .. news.hint, news.level)
  end
  if #waiting > 0 then
    vim.defer_fn(show_next, SPACING_MS)
  end
end

---For what arrives while the person does something else: one line that fits, and never over a command being typed.
---@param message string
---@param level? integer
---@param command? string What to run next, which is never cut off.
function M.news(message, level, command)
  table.insert(waiting, {
    message = text.line(message),
    level = level or vim.log.levels.INFO,
    hint = command and (' (%s)'):format(command) or '',
  })
  if #waiting == 1 then
    vim.defer_fn(show_next, SPACING_MS)
  end
end

---For why something that the person asked for did not happen, in full.
---@param message string
function M.warn(message)
  show(table.concat(text.lines(message), '\n'), vim.log.levels.WARN)
end

return M
