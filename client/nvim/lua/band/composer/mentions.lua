-- Completes the names that follow an @.
local text = require('band.text')

local M = {}

---Those in the room, then the agents that a mention would bring in.
---@param workspace band.Workspace
---@param room_id? string
---@return { word: string, menu: string, icase: 1 }[]
function M.candidates(workspace, room_id)
  local room, items, seen = workspace.rooms[room_id], {}, {}
  local own_id = workspace.account and workspace.account.person.id
  for _, members in ipairs({ room and room.participants or {}, workspace.agents }) do
    for _, member in ipairs(members) do
      if member.id ~= own_id and not seen[member.name] then
        seen[member.name] = true
        table.insert(
          items,
          { word = '@' .. text.line(member.name), menu = member.role or member.kind, icase = 1 }
        )
      end
    end
  end
  return items
end

---@return integer? column Of the @ before the cursor, from 1. One inside a word, as in an address, is none.
local function mention_start()
  local before = ' ' .. vim.api.nvim_get_current_line():sub(1, vim.fn.col('.') - 1)
  return before:find('[^%w\128-\255/@\\.]@[%w\128-\255_-]*$')
end

local function matching(typed)
  return vim.tbl_filter(function(item)
    return vim.startswith(vim.fn.tolower(item.word), vim.fn.tolower(typed))
  end, M.candidates(require('band.session').workspace(), vim.b.band_room))
end

---See :help complete-functions.
---@param find_start 0|1
---@param typed string
function M.omnifunc(find_start, typed)
  if find_start == 1 then
    local start = mention_start()
    return start and start - 1 or -3
  end
  return matching(typed)
end

---@param buffer integer
function M.attach(buffer)
  vim.bo[buffer].omnifunc = "v:lua.require'band.composer.mentions'.omnifunc"
  if not require('band.config').get().composer.autocomplete then
    return
  end
  vim.bo[buffer].completeopt = 'menuone,noselect'
  local was_typed = false
  vim.api.nvim_create_autocmd('InsertCharPre', {
    buffer = buffer,
    callback = function()
      was_typed = true
    end,
  })
  vim.api.nvim_create_autocmd({ 'TextChangedI', 'TextChangedP' }, {
    buffer = buffer,
    callback = function(event)
      local start, line = mention_start(), vim.api.nvim_get_current_line()
      -- Only after a typed character, so that a dismissed menu stays away.
      if event.event == 'TextChangedI' and start and was_typed then
        local typed = line:sub(start, vim.fn.col('.') - 1)
        local items = matching(typed)
        if #items > 0 and items[1].word ~= typed then
          vim.fn.complete(start, items)
        end
      end
      was_typed = false
    end,
  })
end

return M
