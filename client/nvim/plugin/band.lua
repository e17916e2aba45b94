-- Defines :Band and the <Plug> mappings. Everything else loads on first use.
if vim.g.loaded_band then
  return
end
vim.g.loaded_band = true

vim.api.nvim_create_user_command('Band', function(invocation)
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.notify('Band needs Neovim 0.11 or later.', vim.log.levels.ERROR)
  end
  require('band.commands').run(invocation)
end, {
  desc = 'Work with a team of coding agents',
  nargs = '*',
  range = true,
  complete = function(lead, line, position)
    return require('band.commands').complete(lead, line:sub(1, position))
  end,
})

for _, name in ipairs({ 'toggle', 'rooms', 'approvals', 'start', 'stop', 'changes', 'undo', 'ask', 'send' }) do
  local modes = (name == 'ask' or name == 'send') and { 'n', 'x' } or 'n'
  vim.keymap.set(modes, ('<Plug>(band-%s)'):format(name), ('<Cmd>Band %s<CR>'):format(name), {
    desc = 'Band ' .. name,
  })
end
