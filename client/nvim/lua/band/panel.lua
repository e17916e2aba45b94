-- The two windows of a tab page that show Band: a room, and its composer below.
local config = require('band.config')

local M = {}

---@param kind 'room'|'composer'|'approval'
---@return integer? window In this tab page.
function M.find(kind)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return vim.b[vim.api.nvim_win_get_buf(window)].band_kind == kind
  end)
end

---The last window cannot close, so it gets an empty buffer.
---@param window? integer
function M.close_window(window)
  if window and vim.api.nvim_win_is_valid(window) and not pcall(vim.api.nvim_win_close, window, false) then
    vim.api.nvim_win_set_buf(window, vim.api.nvim_create_buf(true, false))
  end
end

---A closed window's lines go to its neighbour, not back to the windows that they came from.
---@return fun() restore Does nothing unless the layout is again as it is now.
function M.keep_sizes()
  local function layout()
    return { vim.fn.winlayout(), vim.o.lines, vim.o.columns }
  end
  local before, command = layout(), vim.fn.winrestcmd()
  return function()
    if vim.deep_equal(layout(), before) then
      vim.cmd(command)
    end
  end
end

function M.close()
  M.close_window(M.find('composer'))
  M.close_window(M.find('room'))
end

local function open_room(buffer)
  local options, composer = config.get().panel, M.find('composer')
  local width = math.floor(options.width < 1 and options.width * vim.o.columns or options.width)
  local place = composer and { win = composer, split = 'above' }
    or { win = -1, split = options.position, width = math.max(width, 1) }
  local window = vim.api.nvim_open_win(buffer, false, place)
  vim.wo[window].winfixwidth = true
  if composer then
    vim.api.nvim_win_set_height(composer, config.get().composer.height + 1)
  end
  return window
end

local function open_composer(buffer, room)
  -- The window bar takes one line.
  local height = config.get().composer.height + 1
  local window = vim.api.nvim_open_win(buffer, false, { win = room, split = 'below', height = height })
  vim.wo[window].winfixheight, vim.wo[window].winfixwidth = true, true
  return window
end

---Leaves the focus where it is.
---@param room_buffer integer
---@param composer_buffer integer
---@return integer room_window, integer composer_window
function M.show(room_buffer, composer_buffer)
  local room, composer = M.find('room'), M.find('composer')
  local is_new = not room or vim.api.nvim_win_get_buf(room) ~= room_buffer
  room = room or open_room(room_buffer)
  composer = composer or open_composer(composer_buffer, room)
  for window, buffer in pairs({ [room] = room_buffer, [composer] = composer_buffer }) do
    if vim.api.nvim_win_get_buf(window) ~= buffer then
      vim.api.nvim_win_set_buf(window, buffer)
    end
  end
  if is_new then
    vim.api.nvim_win_set_cursor(room, { vim.api.nvim_buf_line_count(room_buffer), 0 })
  end
  return room, composer
end

return M
