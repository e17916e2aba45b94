-- Reads files again that an agent may have changed, which Neovim would notice only on regaining the focus.
local M = {}

local DELAY_MS = 200
local is_scheduled = false

---:checktime asks a question about any other buffer, and so would take the person's next key.
local function reloads_quietly(buffer)
  local options = vim.bo[buffer]
  -- 'autoread' is global unless the buffer has its own value.
  local autoread = vim.api.nvim_buf_call(buffer, function()
    return vim.o.autoread
  end)
  local may_be_new = vim.api.nvim_buf_get_offset(buffer, vim.api.nvim_buf_line_count(buffer)) <= 1
  return options.buftype == ''
    and not options.modified
    and autoread
    and not may_be_new
    and vim.fn.filereadable(vim.api.nvim_buf_get_name(buffer)) == 1
end

---Those on screen. Neovim checks any other when it is entered.
local function reload()
  is_scheduled = false
  if vim.fn.getcmdwintype() ~= '' then
    return
  end
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    local buffer = vim.api.nvim_win_get_buf(window)
    if reloads_quietly(buffer) then
      vim.cmd(('silent checktime %d'):format(buffer))
    end
  end
end

function M.reload_soon()
  if not is_scheduled then
    is_scheduled = true
    vim.defer_fn(reload, DELAY_MS)
  end
end

return M
