-- Finds the approvals that this Neovim can answer, and opens the one that the person chooses.
local async = require('band.async')
local text = require('band.text')

local M = {}

---Of every folder, oldest first.
---@return { workspace: band.Workspace, approval: band.Approval }[]
function M.waiting()
  local found = {}
  for _, workspace in pairs(require('band.session').workspaces) do
    for _, approval in pairs(workspace.approvals) do
      if approval and workspace:hosts(approval.roomId) then
        table.insert(found, { workspace = workspace, approval = approval })
      end
    end
  end
  table.sort(found, function(one, other)
    return one.approval.at < other.approval.at
  end)
  return found
end

---@async
function M.review()
  local workspace = require('band.session').workspace()
  if #M.waiting() == 0 then
    workspace:ready()
  end
  local waiting = M.waiting()
  if #waiting == 0 then
    local elsewhere = vim.iter(vim.tbl_values(workspace.approvals)):any(function(approval)
      return approval
    end)
    return require('band.notify').news(
      elsewhere and 'No approval waits here, but one does in another window.' or 'No approval waits.'
    )
  end
  local chosen = #waiting == 1 and waiting[1]
    or async.select(waiting, {
      kind = 'band.approval',
      prompt = 'Review',
      format_item = function(item)
        return text.exact_line(item.approval.agent.name .. ': ' .. item.approval.summary)
      end,
    })
  if not chosen.workspace.approvals[chosen.approval.id] then
    async.fail('That approval has ended in the meantime.')
  end
  require('band.approval.window').show(chosen.workspace, chosen.approval)
end

return M
