-- Asks the server about the open file through Neovim's own client, and leaves the answers in the buffer as JSON.

-- Before Neovim 0.11, this stands in.
vim.lsp.enable = vim.lsp.enable or function(name)
  local config = dofile(vim.api.nvim_get_runtime_file("lsp/" .. name .. ".lua", false)[1])
  local attach = function() vim.lsp.buf_attach_client(0, vim.lsp.start_client(config)) end
  vim.api.nvim_create_autocmd("FileType", { pattern = config.filetypes, callback = attach })
end

vim.api.nvim_create_user_command("Ask", function()
  assert(vim.wait(20000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics came")
  local diagnostic = vim.diagnostic.get(0)[1]
  local flagged = vim.fn.getline(diagnostic.lnum + 1):sub(diagnostic.col + 1, diagnostic.end_col)
  vim.fn.search("wide;")
  local position = vim.lsp.util.make_position_params(0, "utf-16")
  local _, hover = next(vim.lsp.buf_request_sync(0, "textDocument/hover", position, 20000))
  local answers = vim.fn.json_encode({ flagged = flagged, hover = hover.result.contents.value })
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { answers })
end, {})
