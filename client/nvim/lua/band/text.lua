-- Makes text from people and models fit for a buffer or a message.
local M = {}

local UNUSUAL = '[%z\1-\8\11-\31\127\194-\244][\128-\191]*'

---Controls, line separators and changes of direction.
-- stylua: ignore
local ACTED_ON = {
  { 0x00, 0x1F }, { 0x7F, 0x9F }, { 0x61C, 0x61C }, { 0x200E, 0x200F }, { 0x2028, 0x202E }, { 0x2066, 0x2069 },
}

---Those, and all that is invisible or passes for a space.
-- stylua: ignore
local UNSEEN = {
  { 0x00, 0x1F }, { 0x7F, 0xA0 }, { 0xAD, 0xAD }, { 0x34F, 0x34F }, { 0x600, 0x605 }, { 0x61C, 0x61C },
  { 0x6DD, 0x6DD }, { 0x70F, 0x70F }, { 0x890, 0x891 }, { 0x8E2, 0x8E2 }, { 0x115F, 0x1160 },
  { 0x1680, 0x1680 }, { 0x17B4, 0x17B5 }, { 0x180B, 0x180F }, { 0x2000, 0x200F }, { 0x2028, 0x202F },
  { 0x205F, 0x206F }, { 0x3000, 0x3000 }, { 0x3164, 0x3164 }, { 0xFE00, 0xFE0F }, { 0xFEFF, 0xFEFF },
  { 0xFFA0, 0xFFA0 }, { 0xFFF0, 0xFFFB }, { 0x110BD, 0x110BD }, { 0x110CD, 0x110CD }, { 0x13430, 0x1343F },
  { 0x1BCA0, 0x1BCA3 }, { 0x1D173, 0x1D17A }, { 0xE0000, 0xE0FFF },
}

local function code_point(character)
  local code = character:byte() % (#character == 1 and 128 or 2 ^ (7 - #character))
  for index = 2, #character do
    code = code * 64 + character:byte(index) % 64
  end
  return code
end

local function spell_out(text, ranges)
  return (
    text:gsub(UNUSUAL, function(character)
      local code = code_point(character)
      for _, range in ipairs(ranges) do
        if code >= range[1] and code <= range[2] then
          return ('<U+%04X>'):format(code)
        end
      end
    end)
  )
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(spell_out(text:gsub('\r\n', '\n'), ACTED_ON), '\n', { plain = true })
end

---@param text string
---@return string
function M.line(text)
  return spell_out(vim.trim((text:gsub('[ \t\r\n]+', ' '))), ACTED_ON)
end

---For what a person is asked to allow, where nothing may go unseen.
---@param text string
---@return string[]
function M.exact_lines(text)
  return vim.split(spell_out(text, UNSEEN), '\n', { plain = true })
end

---@param text string
---@return string
function M.exact_line(text)
  return table.concat(M.exact_lines(text), '<U+000A>')
end

---@param line string From `M.line`.
---@param width integer In screen cells.
---@return string
function M.shorten(line, width)
  if vim.api.nvim_strwidth(line) <= width then
    return line
  end
  local count = math.max(width - 1, 0)
  while count > 0 and vim.api.nvim_strwidth(vim.fn.strcharpart(line, 0, count, 1)) >= width do
    count = count - 1
  end
  return vim.fn.strcharpart(line, 0, count, 1) .. '…'
end

---A path outside the folder stays absolute, so that it stands out.
---@param path string
---@param folder? string
---@return string
function M.path(path, folder)
  -- vim.fs.relpath() would expand a $NAME, and so show another path than the one that is meant.
  local separator = vim.fn.has('win32') == 1 and '[/\\]' or '/'
  local prefix = folder and '^' .. vim.pesc(folder):gsub(separator, separator) .. separator
  return prefix and path:match(prefix .. '(.+)$') or path
end

return M
