-- Asks before agents first run in a folder.
local async = require('band.async')
local text = require('band.text')

local M = {}

---@async
---@param workspace band.Workspace
---@param trusted boolean
function M.set(workspace, trusted)
  workspace.trusted = workspace:request('trust/set', { folder = workspace.folder, trusted = trusted }).trusted
end

---Returns only if the folder is trusted, or the person trusts it now.
---@async
---@param workspace band.Workspace
function M.require(workspace)
  workspace:ready()
  if workspace.trusted then
    return
  end
  -- Cancel comes first, since most pickers take the first item for an Enter that was meant for something else.
  local choice = async.select({ 'Cancel', 'Trust' }, {
    kind = 'band.trust',
    prompt = ('Trust %s? Agents will read its files and follow its settings.'):format(
      text.exact_line(workspace.folder)
    ),
  })
  if choice ~= 'Trust' then
    async.cancel()
  end
  M.set(workspace, true)
end

return M
