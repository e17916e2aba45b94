-- All that an approval asks for, as plain lines with nothing cut or hidden, and how it ended.
local text = require('band.text')

local M = {}

local MOST_BLANKS, MOST_BREAKS = 39, 3
local VERBS = { add = 'Create', update = 'Edit', delete = 'Delete' }
local DIFF_HIGHLIGHTS = { ['+'] = 'BandAdded', ['-'] = 'BandRemoved', ['@'] = 'BandHunk' }

local function add_indented(lines, foreign, highlight)
  for _, line in ipairs(foreign) do
    table.insert(lines, { '  ' .. line, highlight })
  end
end

---Long runs of blanks are counted out, or they could push the rest out of sight.
local function compact_lines(foreign)
  local compact = foreign:gsub('[ \t\n]+', function(gap)
    local _, breaks = gap:gsub('\n', '')
    if breaks > MOST_BREAKS then
      return ('\n<%d blank lines>\n%s'):format(breaks - 1, gap:sub(gap:match('^.*\n()')))
    end
  end)
  return text.exact_lines((compact:gsub('[ \t]+', function(gap)
    return #gap > MOST_BLANKS and (' <%d blanks> '):format(#gap) or nil
  end)))
end

---@param lines band.Line[]
---@param diff string
function M.add_diff(lines, diff)
  for _, line in ipairs(text.exact_lines((diff:gsub('\r\n', '\n'):gsub('\n$', '')))) do
    table.insert(lines, { '  ' .. line, DIFF_HIGHLIGHTS[line:sub(1, 1)] })
  end
end

local function add_change(lines, change, folder)
  local function shown(path)
    return text.exact_line(text.path(path, folder))
  end
  local move = change.movedTo and ' and move it to ' .. shown(change.movedTo) or ''
  table.insert(
    lines,
    { ('%s %s%s'):format(VERBS[change.change] or 'Change', shown(change.path), move), 'BandHeading' }
  )
  M.add_diff(lines, change.diff)
end

---Each adds the body, and returns what the agent wants.
---@type table<string, fun(lines: band.Line[], request: table, folder?: string): string>
local kinds = {
  command = function(lines, request, folder)
    add_indented(lines, compact_lines(request.command))
    if request.directory and request.directory ~= folder then
      table.insert(lines, { 'In ' .. text.exact_line(text.path(request.directory, folder)), 'BandMuted' })
    end
    return 'wants to run'
  end,
  edit = function(lines, request, folder)
    for _, change in ipairs(request.changes) do
      add_change(lines, change, folder)
    end
    return 'wants to change ' .. (#request.changes == 1 and 'a file' or #request.changes .. ' files')
  end,
  read = function(lines, request)
    add_indented(lines, { text.exact_line(request.path) })
    return 'wants to read outside the folder'
  end,
  web = function(lines, request)
    add_indented(lines, compact_lines(request.target))
    return request.action == 'fetch' and 'wants to fetch' or 'wants to search the web for'
  end,
  question = function(lines, request)
    for _, question in ipairs(request.questions) do
      add_indented(lines, text.lines(question.text), 'BandHeading')
      for index, option in ipairs(question.options) do
        local description = option.description and ': ' .. option.description or ''
        table.insert(lines, { ('    %d. %s'):format(index, text.line(option.label .. description)) })
      end
    end
    return 'asks'
  end,
  plan = function(lines, request)
    add_indented(lines, text.lines(vim.trim(request.plan)))
    return 'proposes a plan'
  end,
  consent = function(_, request)
    return 'was asked to work by ' .. text.line(request.personName)
  end,
  ['project-file'] = function(lines, request)
    add_indented(lines, vim.tbl_map(text.exact_line, request.effects))
    table.insert(lines, {
      'A yes holds for this folder until that changes. After a no, the agent goes on without it.',
      'BandMuted',
    })
    return ('wants to use what %s sets up'):format(text.exact_line(request.path))
  end,
  other = function(lines, request)
    add_indented(lines, compact_lines(request.detail))
    return 'wants to use ' .. text.exact_line(request.tool)
  end,
}

---@param approval band.Approval
---@param folder? string The room's. Paths in it are shown relative to it.
---@return band.Line[]
function M.lines(approval, folder)
  local request, lines, wish = approval.request, {}, nil
  if kinds[request.kind] then
    wish = kinds[request.kind](lines, request, folder)
  else
    -- A kind from a newer server.
    add_indented(lines, text.exact_lines(vim.inspect(request)))
    wish = 'asks: ' .. text.exact_line(approval.summary)
  end
  table.insert(lines, 1, { text.line(approval.agent.name) .. ' ' .. wish, 'BandAgent' })
  if request.reason then
    table.insert(lines, { 'Reason: ' .. text.line(request.reason), 'BandMuted' })
  end
  if approval.covers and not approval.ending then
    table.insert(lines, { 'Session and always cover: ' .. text.exact_line(approval.covers), 'BandMuted' })
  end
  return lines
end

---@param approval band.Approval One that has ended.
---@return string
function M.ending(approval)
  local ending = assert(approval.ending)
  local answer = ending.answer
  if not answer then
    return 'withdrawn: ' .. text.line(ending.reason or '')
  elseif ending.by == 'policy' then
    return answer.decision == 'deny' and 'denied by --approve none' or 'allowed by --approve all'
  elseif answer.decision == 'deny' then
    return answer.reason and 'denied: ' .. text.line(answer.reason) or 'denied'
  elseif ending.by == 'rule' then
    return 'allowed by an earlier answer'
  end
  local chosen = {}
  for _, question in ipairs(approval.request.questions or {}) do
    vim.list_extend(chosen, vim.tbl_get(answer, 'answers', question.id) or {})
  end
  if #chosen > 0 then
    return 'answered: ' .. text.line(table.concat(chosen, ', '))
  end
  local once = approval.request.kind == 'project-file' and 'until it changes' or 'once'
  return 'allowed '
    .. (({ session = 'for the session', always = 'always in this folder' })[answer.scope] or once)
end

return M
