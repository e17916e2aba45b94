-- Lays a room out as blocks: its title, its entries, then its tasks, its team and what waits for the person.
local entries = require('band.room.entries')
local scratch = require('band.scratch')
local text = require('band.text')
local wording = require('band.wording')
local work_wording = require('band.work.wording')

local M = {}

local GAP = { { '' } }
local WAYS_ON = {
  unverified = ':Band continue or :Band accept',
  paused = ':Band continue',
  failed = ':Band retry',
  interrupted = ':Band start',
  waiting = ':Band start',
}
local BUDGETS = {
  { kind = 'room', label = 'Room budget: ', command = ':Band budget ' },
  { kind = 'day', label = "Today's budget: ", command = ':Band budget day ' },
}

---@type table<band.Entry, { lines: band.Line[], is_expanded: boolean }>
local rendered = setmetatable({}, { __mode = 'k' })

local function lines_of(entry, is_expanded)
  if not rendered[entry] or rendered[entry].is_expanded ~= is_expanded then
    rendered[entry] = { lines = entries.render(entry, is_expanded), is_expanded = is_expanded }
  end
  return rendered[entry].lines
end

local function hinted(line, words)
  local hint = scratch.key_hints('room', { { 'open', words } })
  return hint == '' and line or ('%s (%s)'):format(line, hint)
end

local function task_lines(tasks)
  local lines = #tasks > 0 and { { '' }, { '## Tasks', 'BandHeading' } } or {}
  for _, task in ipairs(tasks) do
    local is_over = task.status == 'completed' or task.status == 'cancelled'
    local facts = table.concat({ wording.state(task.status), unpack(task.assignees) }, ', ')
    local line = text.line(('#%d %s (%s)'):format(task.number, task.subject, facts))
    table.insert(lines, { (is_over and '- [x] ' or '- [ ] ') .. line, is_over and 'BandMuted' or nil })
  end
  return lines
end

---@param agent band.Participant
local function agent_state(agent)
  if agent.stopped then
    return 'stopped'
  end
  local remote = agent.remote or {}
  return wording.state(agent.session and agent.session.state or remote.state or remote.presence or 'unknown')
end

---@param notice? string The last one in the room.
local function state_lines(room, notice)
  local team = {}
  for _, participant in ipairs(room.participants) do
    if participant.kind == 'agent' then
      table.insert(team, ('%s (%s)'):format(participant.name, agent_state(participant)))
    end
  end
  local lines =
    { { '' }, { '---', 'BandMuted' }, { 'Team: ' .. text.line(table.concat(team, ', ')), 'BandMuted' } }
  local state = wording.room_state(room)
  local way_on = WAYS_ON[state]
  for _, budget in ipairs(BUDGETS) do
    local use = vim.tbl_get(room, 'budgets', budget.kind)
    if use then
      table.insert(
        lines,
        { budget.label .. work_wording.budget(use), use.reached and 'BandWaiting' or 'BandMuted' }
      )
      local amount = use.spent.tokens >= (use.limit.tokens or math.huge) and 'N tokens' or 'DOLLARS'
      way_on = use.reached and state == 'paused' and budget.command .. amount or way_on
    end
  end
  if way_on then
    local detail = room.detail or room.unverified and 'The work is not verified.'
    local why = text.line(detail ~= notice and detail or ('State: ' .. state))
    table.insert(lines, {
      ('! %s (%s)'):format(why, way_on),
      room.state == 'failed' and 'BandError' or 'BandWaiting',
    })
  end
  return lines
end

local function is_repeated_by(entry, following)
  return entry.type == 'cost'
    and following
    and following.type == 'result'
    and wording.cost(entry.cost) == wording.cost(following.cost)
end

---@param view band.RoomView
---@param expanded table<string, boolean> By entry id.
---@return band.Block[]
function M.blocks(view, expanded)
  local blocks = { { key = 'title', lines = { { '# ' .. text.line(view.room.title), 'BandHeading' } } } }
  if view.earlier then
    table.insert(
      blocks,
      { key = 'earlier', lines = { { hinted('There are earlier messages', 'loads them'), 'BandMuted' } } }
    )
  end
  local needs_gap, notice = true, nil
  for index, entry in ipairs(view.entries) do
    local lines = lines_of(entry, expanded[entry.id] == true)
    if #lines > 0 and not is_repeated_by(entry, view.entries[index + 1]) then
      local has_heading = entry.type == 'message' or entry.type == 'result'
      if needs_gap or has_heading then
        table.insert(blocks, { key = 'gap ' .. entry.id, lines = GAP })
      end
      table.insert(
        blocks,
        { key = 'entry ' .. entry.id, lines = lines, entry = entry, approval = entry.approval }
      )
      needs_gap = has_heading
      notice = entry.type == 'notice' and entry.text or not needs_gap and notice or nil
    end
  end
  table.insert(blocks, { key = 'tasks', lines = task_lines(view.tasks) })
  table.insert(blocks, { key = 'state', lines = state_lines(view.room, notice) })
  for _, approval in ipairs(view.approvals) do
    local line =
      hinted(text.exact_line(('? %s asks: %s'):format(approval.agent.name, approval.summary)), 'to review')
    table.insert(
      blocks,
      { key = 'waiting ' .. approval.id, lines = { { line, 'BandWaiting' } }, approval = approval }
    )
  end
  return blocks
end

---@param key string
---@param problem? string
---@return band.Block
function M.problem(key, problem)
  return { key = key, lines = problem and { { '! ' .. text.line(problem), 'BandError' } } or {} }
end

return M
