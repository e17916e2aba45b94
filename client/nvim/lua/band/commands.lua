-- The subcommands of :Band, and their completion.
local async = require('band.async')
local conversation = require('band.conversation')
local notify = require('band.notify')
local picker = require('band.room.picker')
local session = require('band.session')
local trust = require('band.trust')
local work = require('band.work.commands')

local M = {}

---@class band.Subcommand
---@field run async fun(argument: string, selection?: string)
---@field choices? string[] All that its argument can be.
---@field complete? fun(lead: string): string[]
---@field takes_text? boolean Its argument is free text, and it takes a range.

local function known_room()
  local workspace = session.workspace()
  return workspace, vim.b.band_room or workspace.room_id or vim.tbl_get(workspace:list_rooms(), 1, 'id')
end

local function agent_names()
  local workspace, room_id = known_room()
  local names = {}
  for _, participant in ipairs(vim.tbl_get(workspace.rooms, room_id or '', 'participants') or {}) do
    if participant.kind == 'agent' then
      table.insert(names, require('band.text').line(participant.name))
    end
  end
  return names
end

local function mentions(lead)
  return vim.tbl_map(function(item)
    return item.word
  end, vim.startswith(lead, '@') and require('band.composer.mentions').candidates(known_room()) or {})
end

local function write(workspace, room_id, words, selection)
  if words == '' then
    conversation.compose(workspace, room_id, selection and selection .. '\n')
  else
    conversation.send(workspace, room_id, selection and words .. '\n\n' .. selection or words)
  end
end

---@async
local function open(word)
  local workspace, room_id = session.room()
  conversation.enter(workspace, word ~= '' and picker.named(workspace, word) or room_id)
end

---@async
local function start(agent)
  local workspace, room_id = session.required_room()
  local room = workspace.rooms[room_id]
  if not room or room.folder then
    trust.require(workspace)
  end
  local answer =
    workspace:request(agent == '' and 'room/resume' or 'session/start', { roomId = room_id, agent = agent })
  conversation.show(workspace, room_id)
  if agent == '' and answer.state == 'quiet' then
    notify.news('No message waits in the room.', nil, ':Band send')
  end
end

local function offering(...)
  local words = { ... }
  return function()
    return words
  end
end

---@type table<string, band.Subcommand>
local subcommands = {
  open = {
    run = open,
    complete = function()
      return vim.tbl_map(picker.word, session.workspace():list_rooms())
    end,
  },
  toggle = {
    run = function()
      local panel = require('band.panel')
      if panel.find('room') or panel.find('composer') then
        return panel.close()
      end
      open('')
    end,
  },
  rooms = {
    choices = { 'all' },
    run = function(argument)
      local workspace = session.workspace()
      conversation.enter(workspace, picker.pick(workspace, argument == 'all'))
    end,
  },
  ask = {
    takes_text = true,
    complete = mentions,
    run = function(words, selection)
      write(session.workspace(), nil, words, selection)
    end,
  },
  send = {
    takes_text = true,
    complete = mentions,
    run = function(words, selection)
      local workspace, room_id = session.room()
      write(workspace, room_id, words, selection)
    end,
  },
  approvals = { run = require('band.approval.picker').review },
  start = { run = start, complete = agent_names },
  retry = { run = start },
  continue = { run = start },
  stop = {
    complete = agent_names,
    run = function(agent)
      local workspace, room_id = session.required_room()
      local answer =
        workspace:request(agent == '' and 'room/stop' or 'session/stop', { roomId = room_id, agent = agent })
      local was_idle = agent == '' and #answer.stopped == 0
      notify.news(
        was_idle and 'No agent was running in the room.'
          or ('Stopped %s.'):format(agent == '' and 'the room' or agent)
      )
    end,
  },
  changes = { run = work.changes, complete = offering('request', 'task', 'worktree') },
  undo = { run = work.undo },
  accept = { run = work.accept },
  budget = { run = work.budget, complete = offering('day', 'none') },
  trust = {
    choices = { 'revoke' },
    run = function(argument)
      local workspace = session.workspace()
      trust.set(workspace, argument == '')
      notify.news(('%s %s'):format(workspace.trusted and 'Trusted' or 'No longer trusted:', workspace.folder))
    end,
  },
}

local function names()
  return vim.fn.sort(vim.tbl_keys(subcommands))
end

---@param invocation vim.api.keyset.create_user_command.command_args
function M.run(invocation)
  async.run(function()
    local name, argument = vim.trim(invocation.args):match('^(%S*)%s*(.*)$')
    name = name ~= '' and name or invocation.range > 0 and 'send' or 'open'
    local subcommand = subcommands[name]
    if not subcommand then
      async.fail(('"%s" is no subcommand. There are: %s.'):format(name, table.concat(names(), ', ')))
    elseif invocation.range > 0 and not subcommand.takes_text then
      async.fail(('"%s" takes no range. "ask" and "send" do.'):format(name))
    elseif
      argument ~= ''
      and not subcommand.complete
      and not vim.list_contains(subcommand.choices or {}, argument)
    then
      local choices = subcommand.choices and 'only "' .. table.concat(subcommand.choices, '", "') .. '"'
      async.fail(('"%s" takes %s.'):format(name, choices or 'no argument'))
    end
    local selection = subcommand.takes_text
      and require('band.composer.selection').take(invocation, session.workspace().folder)
    subcommand.run(argument, selection or nil)
  end)
end

---@param lead string The word before the cursor.
---@param line string The command line up to the cursor.
---@return string[]
function M.complete(lead, line)
  local name, rest = line:match('Ban?d?%s+(%S+)%s+(.*)$')
  local subcommand, words = subcommands[name], name and {} or names()
  if subcommand and (subcommand.takes_text or rest == lead) then
    words = subcommand.choices or subcommand.complete and subcommand.complete(lead) or {}
  end
  return vim.tbl_filter(function(word)
    -- A room is found by any part of its title.
    local position = vim.fn.tolower(word):find(vim.fn.tolower(lead), 1, true)
    return position == 1 or (name == 'open' and position ~= nil)
  end, words)
end

return M
