-- Works out the statusline's text when something changes, so that drawing it costs nothing.
local wording = require('band.wording')

local M = {}

local STATES = { 'failed', 'paused', 'unverified', 'working' }

---@param workspaces table<string, band.Workspace>
---@return string[]
local function facts(workspaces)
  local counts, unread, approvals, trouble = {}, {}, 0, nil
  for _, workspace in pairs(workspaces) do
    if not workspace:is_ready() then
      trouble = workspace.host_id and 'disconnected' or trouble
    else
      local state = workspace.account and workspace.account.state
      trouble = trouble or ({ offline = 'offline', expired = 'signed out' })[state]
      for _, room in ipairs(workspace:list_rooms()) do
        local standing = wording.room_state(room)
        counts[standing], unread[room.id] = (counts[standing] or 0) + 1, room.unread
      end
      for _, approval in pairs(workspace.approvals) do
        approvals = approvals + (approval and workspace:hosts(approval.roomId) and 1 or 0)
      end
    end
  end
  local found = { trouble }
  if approvals > 0 then
    table.insert(found, wording.counted(approvals, 'approval'))
  end
  for _, state in ipairs(STATES) do
    if counts[state] then
      table.insert(found, counts[state] == 1 and state or counts[state] .. ' ' .. state)
    end
  end
  local messages = 0
  for _, count in pairs(unread) do
    messages = messages + count
  end
  if messages > 0 then
    table.insert(found, messages .. ' unread')
  end
  return found
end

---@param workspaces table<string, band.Workspace>
function M.update(workspaces)
  local found = facts(workspaces)
  local status = #found > 0 and 'Band: ' .. table.concat(found, ', ') or ''
  if status ~= (vim.g.band_status or '') then
    vim.g.band_status = status
    vim.api.nvim_exec_autocmds('User', { pattern = 'BandStatus', modeline = false })
    vim.cmd.redrawstatus({ bang = true })
  end
end

return M
