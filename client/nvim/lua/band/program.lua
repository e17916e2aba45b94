-- Finds the `band` command.
local M = {}

local PLUGIN_FOLDER_DEPTH = 5

---The build in the clone or npm package that this plugin lies in.
local function own_build()
  local path = vim.fs.abspath(debug.getinfo(1, 'S').source:sub(2))
  path = vim.uv.fs_realpath(path) or path
  for _ = 1, PLUGIN_FOLDER_DEPTH do
    path = vim.fs.dirname(path)
  end
  return vim.fs.joinpath(path, 'dist', 'band.cjs')
end

---@param ... string The words after `band`.
---@return string[]? words, string? problem
function M.command(...)
  local words = vim.deepcopy(require('band.config').get().command)
  if vim.deep_equal(words, { 'band' }) and vim.fn.executable('band') == 0 and vim.uv.fs_stat(own_build()) then
    words = { 'node', own_build() }
  end
  if vim.fn.executable(words[1]) == 0 then
    return nil, ('"%s" was not found. Put it on PATH, or set the option "command".'):format(words[1])
  end
  -- On Windows only the full path starts a .cmd file.
  words[1] = vim.fn.exepath(words[1])
  return vim.list_extend(words, { ... })
end

return M
