-- Keeps an open room's state current. It mirrors `reduceRoom` in server/protocol/room-view.ts.
-- The view changes in place, but a changed entry is a new table, which tells the drawing what to redo.
local M = {}

local function index_of(list, id)
  for index = #list, 1, -1 do
    if list[index].id == id then
      return index
    end
  end
end

local function remove(list, id)
  local index = index_of(list, id)
  if index then
    table.remove(list, index)
  end
end

---The server counts in UTF-16 units.
local function units(text)
  local _, characters = text:gsub('[^\128-\191]', '')
  local _, pairs_of_units = text:gsub('[\240-\244]', '')
  return characters + pairs_of_units
end

local function without_first_units(text, count)
  local position = 1
  while count > 0 and position <= #text do
    count = count - (text:byte(position) >= 240 and 2 or 1)
    position = text:find('[^\128-\191]', position + 1) or #text + 1
  end
  return text:sub(position)
end

local function put_entry(view, entry)
  local entries, known = view.entries, index_of(view.entries, entry.id)
  if known then
    entries[known] = entry
    return
  end
  local before = #entries
  while before > 0 and entries[before].at > entry.at do
    before = before - 1
  end
  -- An entry beyond what is loaded belongs to a page that will bring it along.
  if not ((before == 0 and view.earlier) or (before == #entries and view.later)) then
    table.insert(entries, before + 1, entry)
  end
end

---@type table<string, fun(view: band.RoomView, event: table)>
local changes = {
  room = function(view, event)
    view.room = event.room
  end,
  tasks = function(view, event)
    view.tasks = event.tasks
  end,
  entry = function(view, event)
    local entry = event.entry
    put_entry(view, entry)
    if entry.type == 'approval' and entry.approval.ending then
      remove(view.approvals, entry.id)
    elseif entry.type == 'approval' and not index_of(view.approvals, entry.id) then
      table.insert(view.approvals, entry.approval)
    end
  end,
  ['entry-removed'] = function(view, event)
    remove(view.entries, event.entryId)
  end,
  ['text-delta'] = function(view, event)
    local index = index_of(view.entries, event.entryId)
    local entry = view.entries[index]
    local overlap = entry and entry.type == 'text' and units(entry.text) - event.offset
    if overlap and overlap >= 0 then
      local text = entry.text .. without_first_units(event.text, overlap)
      view.entries[index] = vim.tbl_extend('force', entry, { text = text })
    end
  end,
}

---@param view? band.RoomView Nil before the snapshot.
---@param event table
---@return band.RoomView?
function M.reduce(view, event)
  if event.type == 'snapshot' then
    return event.view
  elseif view and changes[event.type] then
    changes[event.type](view, event)
  end
  return view
end

---@param view band.RoomView
---@param page { entries: band.Entry[], earlier?: string }
function M.add_earlier(view, page)
  local fresh = vim.tbl_filter(function(entry)
    return not index_of(view.entries, entry.id)
  end, page.entries)
  view.entries, view.earlier = vim.list_extend(fresh, view.entries), page.earlier
end

return M
