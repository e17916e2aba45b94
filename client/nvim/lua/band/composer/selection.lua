-- Writes selected text as Markdown, as server/protocol/excerpt.ts does. It is all code there, so it mentions nobody.
local text = require('band.text')

local M = {}

local MOST_PROBLEMS = 20
local PROBLEM_WIDTH = 500
local BLOCKWISE = '\22'
local SEVERITIES = { 'error', 'warning', 'information', 'hint' }

---Longer than any run of backticks in the text, so that nothing in it can end the code.
local function backticks(body, least)
  for run in body:gmatch('`+') do
    least = math.max(least, #run + 1)
  end
  return ('`'):rep(least)
end

local function fenced(body, language)
  local fence = backticks(body, 3)
  return ('%s%s\n%s\n%s'):format(fence, language:gsub('[^%w_+#.-]', ''), body, fence)
end

local function code_span(body)
  local mark = backticks(body, 1)
  local padding = #mark > 1 and ' ' or ''
  return mark .. padding .. body:gsub('[\r\n]+', ' ') .. padding .. mark
end

local function problems(first, last)
  local found = vim.tbl_filter(function(problem)
    return problem.lnum < last and problem.end_lnum >= first - 1
  end, vim.diagnostic.get(0))
  local lines = {}
  for index, problem in ipairs(found) do
    if index > MOST_PROBLEMS then
      table.insert(lines, ('and %d more'):format(#found - MOST_PROBLEMS))
      break
    end
    local message = text.shorten(text.line(problem.message), PROBLEM_WIDTH)
    local source = problem.source and (' (%s)'):format(problem.source) or ''
    table.insert(
      lines,
      ('%d:%d %s: %s%s'):format(
        problem.lnum + 1,
        problem.col + 1,
        SEVERITIES[problem.severity],
        message,
        source
      )
    )
  end
  return lines
end

---@return string[] lines, integer first, integer last
local function visual_text()
  local from, to, mode = vim.fn.getpos('v'), vim.fn.getpos('.'), vim.fn.mode()
  local first, last = math.min(from[2], to[2]), math.max(from[2], to[2])
  -- After `$` a block reaches the end of every line, which its corners do not say.
  if mode == BLOCKWISE and vim.fn.winsaveview().curswant == vim.v.maxcol then
    local widest = 1
    for line = first, last do
      widest = math.max(widest, vim.fn.strdisplaywidth(vim.fn.getline(line)))
    end
    return vim.tbl_map(function(line)
      return (line:gsub(' +$', ''))
    end, vim.fn.getregion(from, to, { type = BLOCKWISE .. widest })),
      first,
      last
  end
  return vim.fn.getregion(from, to, { type = mode }), first, last
end

---A range is whole lines, unless it is the `'<,'>` that typing `:` in Visual mode puts in.
local function is_from_visual(invocation)
  return invocation.range == 2
    and vim.fn.line("'<") == invocation.line1
    and vim.fn.line("'>") == invocation.line2
    and vim.startswith(vim.fn.histget(':'), "'<,'>")
end

---@return string[]? lines, integer first, integer last
local function selected(invocation)
  if is_from_visual(invocation) then
    vim.cmd('normal! gv')
  end
  if vim.fn.mode():match('^[vV\22]') then
    local lines, first, last = visual_text()
    vim.cmd('normal! ' .. vim.keycode('<Esc>'))
    return lines, first, last
  end
  local first, last = invocation.line1, invocation.line2
  return invocation.range > 0 and vim.fn.getbufline('%', first, last) or nil, first, last
end

---The command's range or the Visual selection, as it stands in the buffer. It ends Visual mode.
---@param invocation { range: integer, line1: integer, line2: integer }
---@param folder string
---@return string? markdown
function M.take(invocation, folder)
  local lines, first, last = selected(invocation)
  if not lines then
    return nil
  end
  local name = vim.api.nvim_buf_get_name(0)
  local is_file = name ~= '' and vim.bo.buftype == ''
  local path = is_file and text.path(vim.uv.fs_realpath(name) or name, folder)
    or name ~= '' and name
    or '[No Name]'
  local place = ('%s:%s'):format(path, first == last and first or first .. '-' .. last)
  -- Vimscript hands a NUL over as a line break.
  local body = table.concat(
    vim.tbl_map(function(line)
      return (line:gsub('\r$', ''):gsub('\n', '<U+0000>'))
    end, lines),
    '\n'
  )
  local parts = {
    code_span(place) .. (is_file and vim.bo.modified and ' (not saved)' or ''),
    fenced(body, vim.bo.filetype),
  }
  local listed = problems(first, last)
  if #listed > 0 then
    vim.list_extend(parts, { 'Problems:', fenced(table.concat(listed, '\n'), 'text') })
  end
  return table.concat(parts, '\n')
end

return M
