-- Attaches a workspace's client to the files in its folder, where the server offers its code actions.
local M = {}

local function attach(workspace, buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if workspace:is_ready() and vim.bo[buffer].buftype == '' and name ~= '' then
    if vim.fs.relpath(workspace.folder, vim.uv.fs_realpath(name) or name) then
      vim.lsp.buf_attach_client(buffer, workspace.link.connection.client.id)
    end
  end
end

---@param workspace band.Workspace
function M.offer(workspace)
  for _, buffer in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    attach(workspace, buffer)
  end
  vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
    group = vim.api.nvim_create_augroup('band.code_actions.' .. vim.fn.sha256(workspace.folder), {}),
    callback = function(event)
      attach(workspace, event.buf)
    end,
  })
end

return M
