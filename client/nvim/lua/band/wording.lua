-- Phrases for costs, states and counts, as Band's other clients word them.
local M = {}

local function dollars(amount)
  return amount > 0 and amount < 0.005 and '<$0.01' or ('$%.2f'):format(amount)
end

---`~` marks an estimate, and `+` a sum that lacks a part. Nil until a turn has ended.
---@param cost band.Cost
---@return string?
function M.cost(cost)
  if (cost.turns or 0) == 0 and cost.tokens == 0 and cost.knownUsd == 0 then
    return nil
  elseif not cost.usd and cost.knownUsd == 0 then
    return 'unknown'
  end
  return (cost.estimated and '~' or '') .. dollars(cost.knownUsd) .. (cost.usd and '' or '+')
end

---@param state string Of a room, a session or a task.
---@return string
function M.state(state)
  return (state:gsub('[-_]', ' '))
end

---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ('%d %s%s'):format(count, noun, count == 1 and '' or 's')
end

---@param at number Milliseconds since 1970.
---@return string
function M.time(at)
  return tostring(os.date('%Y-%m-%d %H:%M', math.floor(at / 1000)))
end

---Its state, what is unread, and its cost.
---@param room band.Room
---@return string
function M.room_facts(room)
  local facts, cost = { room.archived and 'archived' or M.state(room.state) }, M.cost(room.cost)
  if room.unread > 0 then
    table.insert(facts, room.unread .. ' unread')
  end
  if cost then
    table.insert(facts, cost == 'unknown' and 'cost unknown' or cost)
  end
  return table.concat(facts, ' · ')
end

return M
