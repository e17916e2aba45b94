-- Lets the person choose a room, from a list or by name.
local async = require('band.async')
local text = require('band.text')
local wording = require('band.wording')

local M = {}

local NEW_ROOM = {}

---@async
---@param workspace band.Workspace
---@param everywhere boolean
---@return string? room_id Nil for a new room.
function M.pick(workspace, everywhere)
  -- Asked afresh, so that a hub that is away gives its reason and not an empty list.
  for _, room in ipairs(workspace:request('room/list').rooms) do
    workspace.rooms[room.id] = room
  end
  return async.select(vim.list_extend(workspace:list_rooms(everywhere), { NEW_ROOM }), {
    kind = 'band.room',
    prompt = 'Rooms',
    format_item = function(room)
      if room == NEW_ROOM then
        return 'New room…'
      end
      local place = everywhere and room.folder and ' · ' .. text.line(vim.fn.fnamemodify(room.folder, ':~'))
        or ''
      return ('%s (%s%s)'):format(text.shorten(text.line(room.title), 60), wording.room_facts(room), place)
    end,
  }).id
end

---One word for the command line: the start of its id, then some of its title.
---@param room band.Room
---@return string
function M.word(room)
  local title = text.line(room.title):lower():gsub('[%s%p]+', '-')
  return (('%s-%s'):format(room.id:sub(1, 8), vim.fn.strcharpart(title, 0, 40)):gsub('%-+$', ''))
end

---@async
---@param workspace band.Workspace
---@param word string From `M.word`, or the start of an id.
---@return string room_id
function M.named(workspace, word)
  workspace:ready()
  local start = word:lower():sub(1, 8)
  local found = vim.tbl_filter(function(room)
    return vim.startswith(room.id, start)
  end, workspace:list_rooms(true))
  if #found ~= 1 then
    async.fail(
      ('%s has the id "%s". Choose one with :Band rooms.'):format(
        #found == 0 and 'No room' or 'More than one room',
        word
      )
    )
  end
  return found[1].id
end

return M
