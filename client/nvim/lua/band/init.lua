-- The plugin's public functions. Requiring this file loads no other.
local M = {}

---Optional: `vim.g.band` takes the same table, and the defaults need neither.
---@param options? band.Options
function M.setup(options)
  -- A plugin manager that adds this folder to 'runtimepath' late has not run the file.
  vim.cmd.runtime('plugin/band.lua')
  require('band.config').set(options)
end

---Such as `Band: 1 approval`, or nothing. It holds no text from people or models, and starts nothing.
---@return string
function M.statusline()
  return vim.g.band_status or ''
end

---Connects for the current folder without opening a window, so that alerts and the statusline work.
function M.connect()
  require('band.async').run(function()
    require('band.session').workspace():ready()
  end)
end

return M
