-- Phrases for changes, checks, reviews and budgets. It mirrors server/protocol/work-wording.ts.
local wording = require('band.wording')

local M = {}

M.RESULT_TITLES = {
  verified = 'Done and verified',
  unchecked = 'Done, but not checked',
  unverified = 'Not done: unverified',
  accepted = 'Accepted by you',
  ['no-changes'] = 'No files changed',
}

local CHECK_RUNS = { running = 'are running', stopped = 'were stopped' }
local CHECK_EVIDENCE =
  { lapsed = 'ran on files that have changed since', ['not-run'] = 'not run', none = 'none set' }
local REVIEW_EVIDENCE = {
  approved = 'approved by %s',
  ['changes-requested'] = '%s asked for changes',
  lapsed = '%s approved files that have changed since',
  missing = 'none from %s',
  none = 'no reviewer',
}

---@param summary band.ChangeSummary
---@return string
function M.changes(summary)
  local files = wording.number(summary.fileCount) .. (summary.fileCount == 1 and ' file' or ' files')
  if summary.added + summary.removed == 0 then
    return files
  end
  return ('%s, +%s -%s'):format(files, wording.number(summary.added), wording.number(summary.removed))
end

---@param file band.ChangedFile
---@return string
function M.file_change(file)
  local facts = {}
  if file.change ~= 'modified' then
    table.insert(facts, file.from and 'renamed from ' .. file.from or file.change)
  end
  if not file.lines then
    table.insert(facts, 'binary')
  elseif file.lines.added + file.lines.removed > 0 then
    table.insert(facts, ('+%d -%d'):format(file.lines.added, file.lines.removed))
  end
  return #facts > 0 and table.concat(facts, ', ') or 'mode changed'
end

---@param entry band.Entry
---@return string
function M.turn(entry)
  local forms = { worktree = '%s changed %s, in its worktree', landing = "%s's work landed: %s" }
  local what = (forms[entry.place] or '%s changed %s'):format(entry.agent.name, M.changes(entry.changes))
  return entry.undone and what .. ' (undone)' or what
end

---@param entry band.Entry
---@return string
function M.checks_run(entry)
  local place = entry.worktreeOf and (" in %s's worktree"):format(entry.worktreeOf.name) or ''
  return 'Checks ' .. (CHECK_RUNS[entry.state] or entry.state) .. place
end

---@param result { state: string, exitCode?: integer, milliseconds: number }
---@return string
function M.check(result)
  local time = wording.duration(result.milliseconds)
  if result.state == 'passed' then
    return 'passed in ' .. time
  elseif result.state == 'failed' then
    return ('failed%s in %s'):format(result.exitCode and ' with exit code ' .. result.exitCode or '', time)
  end
  return result.state == 'timed-out' and 'ran out of time after ' .. time or result.state
end

---@param entry band.Entry
---@return string
function M.review(entry)
  local names = vim.tbl_map(function(author)
    return author.name
  end, entry.authors)
  local verb = entry.verdict == 'approve' and 'approved' or 'asked for changes to'
  local whose = #names > 0 and ' of ' .. table.concat(names, ', ') or ''
  return ('%s %s the work%s'):format(entry.agent.name, verb, whose)
end

---@param checks { state: string }
---@return string
function M.check_evidence(checks)
  return CHECK_EVIDENCE[checks.state] or checks.state
end

---@param review { state: string, reviewers: string[] }
---@return string
function M.review_evidence(review)
  local form = REVIEW_EVIDENCE[review.state]
  return form and form:format(table.concat(review.reviewers, ', ')) or review.state
end

---@param use band.BudgetUse
---@return string
function M.budget(use)
  local limit, spent, parts = use.limit, use.spent, {}
  if limit.usd then
    local sum = wording.dollars(spent.usd) .. ((use.unpricedTokens or 0) > 0 and '+' or '')
    table.insert(parts, ('%s of %s'):format(sum, wording.dollars(limit.usd)))
  end
  if limit.tokens then
    table.insert(
      parts,
      ('%s of %s tokens'):format(wording.number(spent.tokens), wording.number(limit.tokens))
    )
  end
  return table.concat(parts, ', ')
end

return M
