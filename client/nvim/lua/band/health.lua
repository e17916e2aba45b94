-- :checkhealth band
local health = vim.health

local M = {}

local DOCTOR_TIMEOUT_MS = 60000

local function run(...)
  local command = assert(require('band.program').command(...))
  return vim.system(command, { text = true }):wait(DOCTOR_TIMEOUT_MS)
end

local function check_options()
  local config = require('band.config')
  config.get()
  for _, problem in ipairs(config.problems) do
    health.warn(problem, 'See :help band-options')
  end
  if #config.problems == 0 then
    health.ok('The options are valid')
  end
end

---@return boolean works
local function check_program()
  local command, problem = require('band.program').command()
  if not command then
    health.error(assert(problem), 'See :help band-install')
    return false
  end
  local result = run('--version')
  if result.code ~= 0 then
    health.error(
      ('"%s --version" failed: %s'):format(table.concat(command, ' '), vim.trim(result.stderr or ''))
    )
    return false
  end
  health.ok(('Band %s: %s'):format(vim.trim(result.stdout), table.concat(command, ' ')))
  return true
end

local function check_connections()
  local workspaces = require('band.session').workspaces
  if vim.tbl_isempty(workspaces) then
    health.info('Not connected yet. The first :Band connects.')
  end
  for folder, workspace in vim.spairs(workspaces) do
    if not workspace:is_ready() then
      health.warn(folder .. ': not connected', 'What "band lsp" printed is in ' .. vim.lsp.log.get_filename())
    elseif workspace.account and workspace.account.state ~= 'online' then
      health.warn(('%s: %s'):format(folder, workspace.account.detail or workspace.account.state))
    else
      health.ok(('%s: connected, %s'):format(folder, workspace.trusted and 'trusted' or 'not trusted yet'))
    end
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'band' })) do
    if not vim.tbl_get(client.config, 'init_options', 'band', 'plugin') then
      health.warn(
        'Band also runs as a plain language server',
        "Remove vim.lsp.enable('band'): the plugin starts its own"
      )
    end
  end
end

local function check_tools()
  local result, is_any_ready, has_answered = run('doctor', '--json'), false, false
  for line in vim.gsplit(result.stdout or '', '\n', { trimempty = true }) do
    local is_json, item = pcall(vim.json.decode, line, { luanil = { object = true } })
    item = is_json and type(item) == 'table' and item or {}
    has_answered = has_answered or is_json
    if item.status == 'ready' then
      is_any_ready = true
      health.ok(('%s %s'):format(item.harness, item.version or ''))
    elseif item.harness then
      local report = item.status == 'not-installed' and health.info or health.warn
      report(('%s: %s'):format(item.harness, item.problem or item.status))
    elseif item.name then
      local report = not item.ok and health.error or item.state == 'off' and health.info or health.ok
      report(('%s: %s'):format(item.name, item.detail))
    end
  end
  if not has_answered then
    health.error('"band doctor" gave no answer: ' .. vim.trim(result.stderr or ''))
  elseif not is_any_ready then
    health.error('No coding tool is ready', 'Install one and sign in to it')
  end
end

function M.check()
  health.start('Plugin')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Band needs Neovim 0.11 or later')
  end
  check_options()
  if check_program() then
    health.start('Folders')
    check_connections()
    health.start('Coding tools')
    check_tools()
  end
end

return M
