-- The subcommands about a room's work: its changes, undoing a turn, accepting the work, and its budgets.
local async = require('band.async')
local diff = require('band.work.diff')
local notify = require('band.notify')
local session = require('band.session')
local text = require('band.text')
local wording = require('band.work.wording')

local M = {}

local function label_of(turn)
  local paths = vim.tbl_map(function(file)
    return file.path
  end, turn.changes.files)
  return text.shorten(text.line(('%s · %s'):format(wording.turn(turn), table.concat(paths, ', '))), 100)
end

---@async
local function choose_scope(workspace, room_id)
  local turns = workspace:request('changes/turns', { roomId = room_id }).turns
  local choices, tasks = { { 'The latest request', { of = 'request' } } }, {}
  for _, worktree in ipairs(vim.tbl_get(workspace.rooms, room_id, 'worktrees') or {}) do
    if worktree.hasUnlandedWork then
      local label = text.line(worktree.name) .. "'s worktree"
      table.insert(choices, { label, { of = 'worktree', agent = worktree.agentId } })
    end
  end
  for _, turn in ipairs(turns) do
    for _, number in ipairs(turn.taskNumbers) do
      if not tasks[number] then
        tasks[number] = true
        table.insert(choices, { 'Task ' .. number, { of = 'task', number = number } })
      end
    end
  end
  for _, turn in ipairs(turns) do
    table.insert(choices, { label_of(turn), { of = 'turn', turnId = turn.turnId } })
  end
  return async.select(choices, {
    kind = 'band.changes',
    prompt = 'Show the changes of',
    format_item = function(choice)
      return choice[1]
    end,
  })[2]
end

---@async
---@param argument string
function M.changes(argument)
  local number, agent = argument:match('^task%s+#?([1-9]%d*)$'), argument:match('^worktree%s+(.+)$')
  local scope = argument == 'request' and { of = 'request' }
    or number and { of = 'task', number = tonumber(number) }
    or agent and { of = 'worktree', agent = agent }
  if argument ~= '' and not scope then
    async.fail(
      '"changes" takes "request", "task NUMBER" or "worktree AGENT". With nothing, it lists the turns.'
    )
  end
  local workspace, room_id = session.required_room()
  diff.changes(workspace, room_id, scope or choose_scope(workspace, room_id))
end

---@async
function M.undo()
  local workspace, room_id = session.required_room()
  local turns = vim.tbl_filter(function(turn)
    return not turn.undone
  end, workspace:request('changes/turns', { roomId = room_id }).turns)
  if #turns == 0 then
    async.fail('The room has no turn whose changes can be undone.')
  end
  local turn = async.select(turns, { kind = 'band.undo', prompt = 'Undo the turn', format_item = label_of })
  local answer = workspace:request('changes/undo', { turnId = turn.turnId })
  if #answer.conflicts > 0 then
    return diff.conflicts(workspace, room_id, answer.conflicts)
  end
  require('band.files').reload_soon()
  notify.news(wording.turn(answer.turn) .. '.')
end

---@async
function M.accept()
  local workspace, room_id = session.required_room()
  local room = workspace:request('room/accept', { roomId = room_id })
  notify.news(room.unverified or 'Accepted the work as it is.')
end

local function describe_use(use)
  return use and wording.budget(use) .. (use.reached and ' (reached)' or '') or 'no limit'
end

---@async
---@param argument string
function M.budget(argument)
  local amount, days = argument:lower():gsub('^day%f[%W]%s*', '')
  local usd = tonumber(amount:match('^%$?(%d*%.?%d+)$') or '')
  local tokens = tonumber(amount:match('^(%d+)%s*tokens$') or '')
  if amount ~= '' and amount ~= 'none' and (usd or tokens or 0) == 0 then
    async.fail(
      '"budget" takes dollars above 0 such as "2.50", or "50000 tokens", or "none". Put "day" first for the day.'
    )
  end
  local kind, workspace, room_id = days > 0 and 'day' or 'room', session.workspace(), nil
  if kind == 'room' then
    workspace, room_id = session.required_room()
  end
  local budgets = workspace:request('budget/get', room_id and { roomId = room_id })
  if amount ~= '' then
    -- Raising the dollars must not lift a limit in tokens.
    local old = vim.tbl_get(budgets, kind, 'limit') or {}
    local limit = amount == 'none' and vim.empty_dict()
      or { usd = usd or old.usd, tokens = tokens or old.tokens }
    budgets = workspace:request('budget/set', { roomId = room_id, [kind] = limit })
  end
  local room = room_id and ('Room: %s. '):format(describe_use(budgets.room)) or ''
  notify.news(('%sToday: %s.'):format(room, describe_use(budgets.day)))
end

return M
