-- Runs in a folder of Python that has no project file. An error ends Neovim with a failing status.
vim.cmd("filetype on")
vim.lsp.enable("lakepact")

local function expect_error(file)
  vim.cmd.edit(file)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) > 0 end, 20), file .. " has no diagnostic")
  assert(vim.diagnostic.get(0)[1].code == "unknown-column")
end

-- The first file has no pyproject.toml above it.
local alone = vim.fn.tempname() .. ".py"
vim.fn.writefile(vim.fn.readfile("report.py"), alone)
expect_error(alone)
expect_error("report.py")
