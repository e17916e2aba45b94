-- Draws a list of blocks into a buffer, touching only the lines that changed, so that cursors and marks stay.
local NAMESPACE = vim.api.nvim_create_namespace('band')

---@class band.Line
---@field [1] string With no line break.
---@field [2]? string Its highlight group.

---@class band.Block
---@field key string
---@field lines band.Line[] The same table as last time means that nothing changed.
---@field entry? band.Entry
---@field approval? band.Approval

---@class band.Canvas
---@field private buffer integer
---@field private blocks band.Block[]
local Canvas = {}
Canvas.__index = Canvas

---@param buffer integer An empty one.
---@return band.Canvas
function Canvas.new(buffer)
  vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, 0, -1)
  return setmetatable({ buffer = buffer, blocks = { { key = 'end', lines = { { '' } } } } }, Canvas)
end

local function is_same(one, other)
  return one[1] == other[1] and one[2] == other[2]
end

local function patch(buffer, row, old, new)
  local first, old_last, new_last = 1, #old, #new
  while first <= math.min(old_last, new_last) and is_same(old[first], new[first]) do
    first = first + 1
  end
  while first <= math.min(old_last, new_last) and is_same(old[old_last], new[new_last]) do
    old_last, new_last = old_last - 1, new_last - 1
  end
  if first > math.max(old_last, new_last) then
    return
  end
  local texts = {}
  for index = first, new_last do
    table.insert(texts, new[index][1])
  end
  if old_last >= first then
    vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, row + first - 1, row + old_last)
  end
  vim.api.nvim_buf_set_lines(buffer, row + first - 1, row + old_last, true, texts)
  for index = first, new_last do
    local text, highlight = new[index][1], new[index][2]
    if highlight and text ~= '' then
      vim.api.nvim_buf_set_extmark(
        buffer,
        NAMESPACE,
        row + index - 1,
        0,
        { end_col = #text, hl_group = highlight }
      )
    end
  end
end

---The buffer always ends with one empty line, which no change touches: a cursor there follows the end.
---@param blocks band.Block[]
function Canvas:draw(blocks)
  table.insert(blocks, self.blocks[#self.blocks])
  local ahead, row, next_old = {}, 0, 1
  for _, block in ipairs(blocks) do
    ahead[block.key] = true
  end
  vim.bo[self.buffer].modifiable = true
  for _, block in ipairs(blocks) do
    while not ahead[self.blocks[next_old].key] do
      patch(self.buffer, row, self.blocks[next_old].lines, {})
      next_old = next_old + 1
    end
    local old_lines = {}
    if self.blocks[next_old].key == block.key then
      old_lines, next_old = self.blocks[next_old].lines, next_old + 1
    end
    if old_lines ~= block.lines then
      patch(self.buffer, row, old_lines, block.lines)
    end
    ahead[block.key], row = nil, row + #block.lines
  end
  vim.bo[self.buffer].modifiable = false
  self.blocks = blocks
end

---Each block that has lines, after the number of its first.
---@return fun(): integer?, band.Block?
function Canvas:each()
  return coroutine.wrap(function()
    local line = 1
    for _, block in ipairs(self.blocks) do
      if #block.lines > 0 then
        coroutine.yield(line, block)
      end
      line = line + #block.lines
    end
  end)
end

---@param line integer
---@return band.Block?
function Canvas:block_at(line)
  for first, block in self:each() do
    if line < first + #block.lines then
      return block
    end
  end
end

return Canvas
