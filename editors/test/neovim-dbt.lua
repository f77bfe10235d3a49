-- Runs in a dbt project. An error ends Neovim with a failing status.
vim.cmd("filetype on")
vim.filetype.add({ extension = { sql = "sql.jinja" } })
vim.lsp.enable("lakepact")

for _, file in ipairs({ "models/report.sql", "models/schema.yml" }) do
  vim.cmd.edit(file)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 and #vim.lsp.get_clients({ bufnr = 0 }) > 0 end, 20), file .. " has no diagnostic")
end
