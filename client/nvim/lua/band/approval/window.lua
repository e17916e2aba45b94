-- Shows one approval and takes its answer. Only the person opens it, and it never moves on to another approval,
-- so a key can answer nothing but what they chose to look at.
local Canvas = require('band.canvas')
local async = require('band.async')
local notify = require('band.notify')
local panel = require('band.panel')
local render = require('band.approval.render')
local scratch = require('band.scratch')

local M = {}

local MOST_OF_SCREEN = 0.6

---@class band.ApprovalWindow
---@field workspace band.Workspace
---@field approval band.Approval
---@field buffer integer
---@field canvas band.Canvas
---@field origin integer The window to go back to.
---@field restore_sizes fun()
---@field has_shown_end? boolean Nothing can be allowed until then.

---By approval id.
---@type table<string, band.ApprovalWindow>
local shown = {}

---@param view band.ApprovalWindow
local function hints(view)
  local approval = view.approval
  if approval.request.kind == 'question' then
    return { { 'answer', 'answer' }, { 'deny', 'decline' }, { 'close', 'later' } }
  elseif not view.has_shown_end then
    return { { 'deny', 'deny' }, { 'close', 'later' } }, 'More below: scroll to the end to allow it. '
  end
  local list = { { 'once', approval.covers and 'allow once' or 'allow' } }
  if approval.covers then
    vim.list_extend(list, { { 'session', 'for the session' }, { 'always', 'always' } })
  end
  return vim.list_extend(list, { { 'deny', 'deny' }, { 'close', 'later' } })
end

---@param view band.ApprovalWindow
local function draw(view)
  local approval = view.approval
  local room = view.workspace.rooms[approval.roomId]
  view.canvas:draw({ { key = 'request', lines = render.lines(approval, room and room.folder) } })
  local keys, lead = hints(view)
  local title = (lead or '') .. scratch.key_hints('approval', keys)
  if approval.ending then
    title = 'Ended, ' .. render.ending(approval)
  elseif not view.workspace:hosts(approval.roomId) then
    title = ('Another window hosts this agent. Answer there, or run: band approve %s'):format(approval.id)
  end
  local text = require('band.text')
  scratch.label(
    view.buffer,
    title,
    room and text.shorten(text.line(room.title), math.max(vim.o.columns - #title - 4, 1)) or ''
  )
end

---@param view band.ApprovalWindow
local function note_end(view)
  for _, window in ipairs(view.has_shown_end and {} or vim.fn.win_findbuf(view.buffer)) do
    -- The buffer's last line is empty.
    if vim.fn.line('w$', window) >= vim.fn.line('$', window) - 1 then
      view.has_shown_end = true
      return draw(view)
    end
  end
end

---@param view band.ApprovalWindow
local function close(view)
  local was_current = vim.api.nvim_get_current_buf() == view.buffer
  for _, window in ipairs(vim.fn.win_findbuf(view.buffer)) do
    panel.close_window(window)
  end
  view.restore_sizes()
  if was_current and vim.api.nvim_win_is_valid(view.origin) then
    vim.api.nvim_set_current_win(view.origin)
  end
end

---@param view band.ApprovalWindow
local function actions(view)
  ---@param gather async fun(): table
  local function answering(description, gather)
    local function run()
      if view.approval.ending then
        async.fail('This approval has ended: ' .. render.ending(view.approval))
      elseif shown[view.approval.id] ~= view then
        -- :edit has emptied the buffer, and left its keys.
        close(view)
        async.fail('This window no longer shows the approval. Open it again with :Band approvals.')
      end
      local params = { approvalId = view.approval.id, answer = gather() }
      local ended = view.workspace:request('approval/answer', params)
      close(view)
      local more = #require('band.approval.picker').waiting()
      local outcome = ('%s (%s)'):format(ended.summary, render.ending(ended))
      notify.news(outcome, nil, more > 0 and more .. ' more: :Band approvals' or nil)
    end
    return { desc = description, run = run }
  end
  local function allowing(description, scope)
    return answering(description, function()
      note_end(view)
      if not view.has_shown_end then
        async.fail('There is more below. Scroll to the end before you allow it.')
      elseif scope ~= 'once' and not view.approval.covers then
        async.fail('This can only be allowed once.')
      end
      return { decision = 'allow', scope = scope }
    end)
  end
  local questions = view.approval.request.questions
  return {
    once = not questions and allowing('Allow once', 'once'),
    session = not questions and allowing('Allow for the session', 'session'),
    always = not questions and allowing('Always allow in this folder', 'always'),
    answer = questions and answering('Answer the questions', function()
      return { decision = 'allow', answers = require('band.approval.questions').ask(questions) }
    end),
    deny = answering('Deny', function()
      local reason = vim.trim(async.input('Deny, with this reason (optional): '))
      return { decision = 'deny', reason = reason ~= '' and reason or nil }
    end),
    close = {
      desc = 'Decide later',
      run = function()
        close(view)
      end,
    },
  }
end

---@param workspace band.Workspace
---@param approval band.Approval
function M.show(workspace, approval)
  for _, other in pairs(shown) do
    close(other)
  end
  local view = {
    workspace = workspace,
    approval = approval,
    origin = vim.api.nvim_get_current_win(),
    restore_sizes = panel.keep_sizes(),
  }
  view.buffer = scratch.create({
    kind = 'approval',
    name = approval.id,
    folder = workspace.folder,
    room_id = approval.roomId,
    actions = actions(view),
  })
  vim.bo[view.buffer].bufhidden = 'wipe'
  view.canvas, shown[approval.id] = Canvas.new(view.buffer), view
  local watcher = vim.api.nvim_create_autocmd('WinScrolled', {
    callback = function()
      note_end(view)
    end,
  })
  vim.api.nvim_create_autocmd('BufUnload', {
    buffer = view.buffer,
    once = true,
    callback = function()
      vim.api.nvim_del_autocmd(watcher)
      shown[approval.id] = nil
      vim.schedule(view.restore_sizes)
    end,
  })
  draw(view)
  local window = vim.api.nvim_open_win(view.buffer, true, { win = -1, split = 'below' })
  local height = vim.api.nvim_win_text_height(window, {}).all + 1
  vim.api.nvim_win_set_height(window, math.min(height, math.floor(vim.o.lines * MOST_OF_SCREEN)))
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
  note_end(view)
  vim.cmd.stopinsert()
end

---One that ends elsewhere stays open and says so: closing it would send the person's next key to another buffer.
---@param approval band.Approval
function M.update(approval)
  local view = shown[approval.id]
  if view then
    view.approval = approval
    draw(view)
  end
end

---After a new connection, ends those that the server no longer has.
---@param workspace band.Workspace
function M.reconcile(workspace)
  for id, view in pairs(shown) do
    if
      view.workspace == workspace
      and workspace:is_ready()
      and not view.approval.ending
      and not workspace.approvals[id]
    then
      M.update(vim.tbl_extend('force', view.approval, { ending = { reason = 'the connection was lost' } }))
    end
  end
end

return M
