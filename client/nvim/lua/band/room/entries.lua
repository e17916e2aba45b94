-- One entry of a room as Markdown. Foreign text is set in from the margin, so that it cannot pass for Band's own.
local text = require('band.text')
local wording = require('band.wording')
local work = require('band.work.wording')

local M = {}

local FAILURE_LINES = 4
---A long reason comes in full as a notice.
local RECEIPT_WIDTH = 100
local VERBS = { command = 'Run', edit = 'Edit', read = 'Read', search = 'Search', web = 'Look up' }
local MARKS = { running = '…', done = '✓', failed = '✗', passed = '✓' }
local RESULT_HIGHLIGHTS = { verified = 'BandAdded', unverified = 'BandError', unchecked = 'BandWaiting' }

---Closes a code fence that the text leaves open, which would take in the rest of the room.
local function add_body(lines, body, highlight)
  local fence
  for _, line in ipairs(text.lines(body)) do
    local marker, rest = line:match('^%s*(```+)([^`]*)$')
    if not marker then
      marker, rest = line:match('^%s*(~~~+)(.*)$')
    end
    if not fence then
      fence = marker
    elseif marker and vim.startswith(marker, fence) and vim.trim(rest) == '' then
      fence = nil
    end
    table.insert(lines, { line == '' and '' or '  ' .. line, highlight })
  end
  if fence then
    table.insert(lines, { '  ' .. fence, highlight })
  end
  return lines
end

local function trim_end(body)
  local last = #body
  while last > 0 and body:find('^[ \t\r\n]', last) do
    last = last - 1
  end
  return body:sub(1, last)
end

local function output_lines(output)
  return text.lines(trim_end((output:gsub('\27%[[0-?]*[ -/]*[@-~]', ''))))
end

local function add_output(lines, whole, is_expanded, indent)
  local output = whole == '' and { '(no output)' } or output_lines(whole)
  table.insert(lines, { '' })
  -- Set in this far it is a code block, in which nothing counts as Markdown.
  for index = is_expanded and 1 or math.max(1, #output - FAILURE_LINES + 1), #output do
    local line = is_expanded and output[index] or text.shorten(output[index], 200)
    table.insert(lines, { (' '):rep(indent) .. line, 'BandMuted' })
  end
end

local function item(depth, words, highlight)
  return { ('  '):rep(depth) .. '- ' .. text.line(words), highlight or 'BandMuted' }
end

local function check_item(result)
  return item(1, ('%s: %s'):format(result.command, work.check(result)))
end

---@type table<string, fun(entry: table, is_expanded: boolean): band.Line[]>
local renderers = {}

function renderers.message(entry)
  local to = #entry.mentions > 0 and ' → ' .. table.concat(entry.mentions, ', ') or ''
  local heading = ('## %s · %s'):format(text.line(entry.from.name .. to), wording.time(entry.at))
  local lines = add_body(
    { { heading, entry.from.kind == 'agent' and 'BandAgent' or 'BandPerson' } },
    trim_end(entry.text)
  )
  for _, attachment in ipairs(entry.attachments) do
    table.insert(lines, { '- Attached: ' .. text.line(attachment.name), 'BandMuted' })
  end
  for _, receipt in ipairs(entry.receipts) do
    if receipt.state == 'failed' then
      local failure = ('%s did not deal with this. %s'):format(receipt.agent.name, receipt.reason or '')
      table.insert(lines, { '- ✗ ' .. text.shorten(text.line(failure), RECEIPT_WIDTH), 'BandError' })
    end
  end
  return lines
end

function renderers.text(entry)
  local body = trim_end(entry.text)
  local lead = { ('- %s:'):format(text.line(entry.agent.name)), 'BandMuted' }
  return body == '' and {} or add_body({ lead }, body, 'BandMuted')
end

function renderers.tool(entry, is_expanded)
  local has_failed = entry.state == 'failed'
  -- The message or verdict itself is shown, so the call that sent it would say the same twice.
  if
    entry.kind == 'room'
    and not has_failed
    and (entry.name:match('send_message$') or entry.name:match('no_reply$') or entry.name:match('review$'))
  then
    return {}
  end
  local verb = entry.summary ~= entry.name and VERBS[entry.kind]
  local call = ('%s: %s%s'):format(entry.agent.name, verb and verb .. ' ' or '', entry.summary)
  local lines = {
    {
      ('- %s %s'):format(MARKS[entry.state] or '·', text.line(call)),
      has_failed and 'BandError' or 'BandMuted',
    },
  }
  if is_expanded or (has_failed and entry.output ~= '') then
    add_output(lines, entry.output, is_expanded, 6)
  end
  return lines
end

function renderers.notice(entry)
  return { { '- ! ' .. text.line(entry.text), entry.level == 'error' and 'BandError' or 'BandWaiting' } }
end

function renderers.approval(entry)
  local approval = entry.approval
  -- One that waits is listed at the end of the room, where it cannot scroll away.
  if not approval.ending then
    return {}
  end
  local subject = text.exact_line(approval.agent.name .. ': ' .. approval.summary)
  return { { ('- %s (%s)'):format(subject, require('band.approval.render').ending(approval)), 'BandMuted' } }
end

function renderers.cost(entry)
  return { { '- Request cost: ' .. (wording.cost(entry.cost) or 'unknown'), 'BandMuted' } }
end

function renderers.changes(entry)
  return { item(0, '± ' .. work.turn(entry)) }
end

function renderers.checks(entry, is_expanded)
  local title = ('%s %s'):format(MARKS[entry.state] or '·', work.checks_run(entry))
  local lines = { item(0, title, entry.state == 'failed' and 'BandError' or nil) }
  for _, result in ipairs(entry.results) do
    table.insert(lines, check_item(result))
    if result.output ~= '' and (is_expanded or result.state == 'failed' or result.state == 'timed-out') then
      add_output(lines, result.output, is_expanded, 8)
    end
  end
  return lines
end

function renderers.review(entry)
  local approves, body = entry.verdict == 'approve', trim_end(entry.text)
  local lines = {
    item(0, (approves and '✓ ' or '✗ ') .. work.review(entry), approves and 'BandMuted' or 'BandWaiting'),
  }
  return body == '' and lines or add_body(lines, body, 'BandMuted')
end

function renderers.result(entry)
  local title = '## Result: ' .. (work.RESULT_TITLES[entry.status] or entry.status)
  local lines = { { title, RESULT_HIGHLIGHTS[entry.status] or 'BandHeading' } }
  local function add(depth, words, highlight)
    table.insert(lines, item(depth, words, highlight))
  end
  for _, caveat in ipairs(entry.caveats) do
    add(0, '! ' .. caveat, 'BandWaiting')
  end
  local changes = entry.changes or { files = {}, fileCount = 0 }
  add(0, 'Files: ' .. (entry.changes and work.changes(changes) or 'unknown outside git'))
  for _, file in ipairs(changes.files) do
    add(1, ('%s (%s)'):format(file.path, work.file_change(file)))
  end
  if changes.fileCount > #changes.files then
    add(1, ('and %s more'):format(wording.number(changes.fileCount - #changes.files)))
  end
  for _, unlanded in ipairs(entry.unlanded) do
    add(
      0,
      ('Not landed: %s, %s, in %s'):format(unlanded.agent.name, work.changes(unlanded.changes), unlanded.path)
    )
  end
  add(0, 'Checks: ' .. work.check_evidence(entry.checks))
  vim.list_extend(lines, vim.tbl_map(check_item, entry.checks.results))
  for _, command in ipairs(entry.suggestedChecks) do
    add(1, 'Suggested: ' .. command)
  end
  add(0, 'Review: ' .. work.review_evidence(entry.review))
  add(0, 'Time: ' .. wording.duration(entry.milliseconds))
  add(0, 'Cost: ' .. (wording.cost(entry.cost) or 'unknown'))
  return lines
end

---An entry of a type from a newer server has no lines.
---@param entry band.Entry
---@param is_expanded boolean Whether a tool's or check's whole output shows.
---@return band.Line[]
function M.render(entry, is_expanded)
  return renderers[entry.type] and renderers[entry.type](entry, is_expanded) or {}
end

return M
