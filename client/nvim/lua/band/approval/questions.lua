-- Puts an agent's questions to the person, one after the other.
local async = require('band.async')
local text = require('band.text')

local M = {}

local OTHER, DONE = { label = 'Another answer…' }, { label = 'Done' }

---@async
local function typed_answer(question)
  local typed = vim.trim(async.input(text.line(question.text) .. ' '))
  if typed == '' then
    async.cancel()
  end
  return typed
end

---@async
---@return string[]
local function ask(question)
  if #question.options == 0 then
    return { typed_answer(question) }
  end
  local chosen = {}
  repeat
    local items = vim.list_extend(vim.list_slice(question.options), { OTHER, #chosen > 0 and DONE or nil })
    local item = async.select(items, {
      kind = 'band.question',
      prompt = text.line(question.text),
      format_item = function(option)
        local is_box = question.multiple and option ~= OTHER and option ~= DONE
        local box = is_box and (vim.list_contains(chosen, option.label) and '[x] ' or '[ ] ') or ''
        return box .. text.line(option.label)
      end,
    })
    if item == OTHER then
      table.insert(chosen, typed_answer(question))
    elseif item ~= DONE and vim.list_contains(chosen, item.label) then
      chosen = vim.tbl_filter(function(label)
        return label ~= item.label
      end, chosen)
    elseif item ~= DONE then
      table.insert(chosen, item.label)
    end
  until item == DONE or not question.multiple
  return chosen
end

---Dismissing any of them leaves the approval waiting.
---@async
---@param questions table[]
---@return table<string, string[]> answers By question id.
function M.ask(questions)
  local answers = vim.empty_dict()
  for _, question in ipairs(questions) do
    answers[question.id] = ask(question)
  end
  return answers
end

return M
