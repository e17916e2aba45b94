-- Phrases for costs, states and counts, as Band's other clients word them.
local M = {}

---@param amount number
---@return string
function M.dollars(amount)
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
  return (cost.estimated and '~' or '') .. M.dollars(cost.knownUsd) .. (cost.usd and '' or '+')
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

---@param value integer
---@return string
function M.number(value)
  return (('%d'):format(value):reverse():gsub('%d%d%d', '%0,'):reverse():gsub('^,', ''))
end

---@param milliseconds number
---@return string
function M.duration(milliseconds)
  local seconds = math.floor(milliseconds / 1000 + 0.5)
  local function two_units(count, large, small)
    local rest = count % 60 > 0 and (' %d %s'):format(count % 60, small) or ''
    return ('%d %s%s'):format(math.floor(count / 60), large, rest)
  end
  if milliseconds < 950 then
    return ('%.1f s'):format(milliseconds / 1000)
  elseif seconds < 60 then
    return seconds .. ' s'
  end
  return seconds < 3600 and two_units(seconds, 'min', 's') or two_units(math.floor(seconds / 60), 'h', 'min')
end

---Work that is not done shows in place of `quiet`.
---@param room band.Room
---@return string
function M.room_state(room)
  return room.state == 'quiet' and room.unverified and 'unverified' or room.state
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
  local facts, cost = { room.archived and 'archived' or M.state(M.room_state(room)) }, M.cost(room.cost)
  if room.unread > 0 then
    table.insert(facts, room.unread .. ' unread')
  end
  if cost then
    table.insert(facts, cost == 'unknown' and 'cost unknown' or cost)
  end
  return table.concat(facts, ' · ')
end

return M
