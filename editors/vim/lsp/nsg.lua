-- For Neovim 0.11 and later: vim.lsp.enable("nsg")
---@type vim.lsp.Config
return {
  cmd = { "nsg", "lsp" },
  filetypes = { "nsg" },
  root_markers = { ".git" },
}
