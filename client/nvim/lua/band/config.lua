-- The options: their defaults, and checks that name each mistake and keep the default in its place.
local M = {}

---@alias band.Keys table<string, string|false>

---@class band.Options
---@field command? string[] The words that run `band`.
---@field root? fun(directory: string): string? The project folder for a working directory.
---@field code_actions? boolean
---@field panel? { position?: 'right'|'left', width?: number }
---@field composer? { height?: integer, autocomplete?: boolean }
---@field keys? { room?: band.Keys, composer?: band.Keys, approval?: band.Keys, changes?: band.Keys }

local defaults = {
  command = { 'band' },
  root = function(directory)
    local repository = vim.fs.root(directory, '.git')
    -- A home folder that is a repository holds dotfiles, and is no project.
    return repository ~= vim.fs.normalize('~') and repository or directory
  end,
  code_actions = true,
  panel = { position = 'right', width = 0.45 },
  composer = { height = 5, autocomplete = true },
  keys = {
    room = {
      open = '<CR>',
      compose = 'i',
      approvals = 'ga',
      next = ']]',
      previous = '[[',
      close = 'q',
      help = 'g?',
    },
    composer = { send = '<CR>', send_insert = '<C-s>', approvals = 'ga', close = 'q', help = 'g?' },
    changes = { close = 'q', help = 'g?' },
    approval = {
      once = 'gy',
      session = 'gs',
      always = 'gA',
      deny = 'gn',
      answer = '<CR>',
      close = 'q',
      help = 'g?',
    },
  },
}

local function is_word(value)
  return type(value) == 'string' and value ~= ''
end

---For the options that take less than every value of their default's type.
---@type table<string, fun(value: any): boolean, string>
local checks = {
  command = function(value)
    return vim.islist(value) and #value > 0 and vim.iter(value):all(is_word),
      "a list of words, such as { 'band' }"
  end,
  ['panel.position'] = function(value)
    return value == 'right' or value == 'left', "'right' or 'left'"
  end,
  ['panel.width'] = function(value)
    return type(value) == 'number' and value > 0, 'a number of columns, or a fraction below 1'
  end,
  ['composer.height'] = function(value)
    return type(value) == 'number' and value >= 1 and value % 1 == 0, 'a whole number of lines'
  end,
}

---@return boolean fits, string wanted
local function check(path, value, default)
  if checks[path] then
    return checks[path](value)
  elseif path:match('^keys%.%w+%.') then
    return value == false or is_word(value), 'a key, or false'
  end
  return type(value) == type(default), 'a ' .. type(default)
end

local function merge(known, given, prefix, problems)
  local merged = vim.deepcopy(known)
  for name, value in pairs(given) do
    local path, default = prefix .. tostring(name), known[name]
    local fits, wanted = check(path, value, default)
    if default == nil then
      local names = vim.fn.sort(vim.tbl_keys(known))
      table.insert(problems, ('"%s" is no option. There are: %s.'):format(path, table.concat(names, ', ')))
    elseif not fits then
      table.insert(problems, ('"%s" must be %s.'):format(path, wanted))
    elseif type(default) == 'table' and not checks[path] then
      merged[name] = merge(default, value, path .. '.', problems)
    else
      merged[name] = value
    end
  end
  return merged
end

local options

---What was wrong with the options that were given last.
---@type string[]
M.problems = {}

---@param given? band.Options
function M.set(given)
  given = given or vim.g.band or {}
  M.problems = type(given) == 'table' and {} or { 'The options must be a table.' }
  options = merge(defaults, type(given) == 'table' and given or {}, '', M.problems)
  table.sort(M.problems)
  if #M.problems > 0 then
    require('band.notify').warn('Some options were ignored. ' .. table.concat(M.problems, ' '))
  end
end

---@return table options Every option, with its default where none was given.
function M.get()
  if not options then
    M.set()
  end
  return options
end

return M
