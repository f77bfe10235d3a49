-- Runs in a copy of the example. An error ends Neovim with a failing status.
vim.cmd("filetype on")
vim.lsp.enable("lakepact")

local function await(what, done)
  assert(vim.wait(30000, done, 20), "gave up waiting for " .. what .. ": " .. vim.inspect(vim.tbl_map(function(d) return d.message end, vim.diagnostic.get())))
end

local function await_rules(file, rules)
  await(file .. " to have [" .. rules .. "]", function()
    local buffer = vim.fn.bufnr(file)
    local shown = buffer > 0 and vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } }) or {}
    return table.concat(vim.tbl_map(function(d) return d.code end, shown), " ") == rules
  end)
end

local function visit(file, pattern)
  vim.cmd.edit(file)
  await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, pattern .. " is not in " .. file)
end

local function ask(method, more)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, client.offset_encoding), more or {})
  local answer = assert(client:request_sync("textDocument/" .. method, params, 30000))
  assert(not answer.err, vim.inspect(answer.err))
  return answer.result
end

-- An unsaved edit to a schema breaks a query that is not open, until it is undone.
visit("schemas.py", "ride_id")
vim.cmd([[substitute/Int64/String/]])
await_rules("rides.sql", "type-mismatch")
vim.cmd.undo()
await_rules("rides.sql", "")

visit("broken_bikes.sql", "broken")
await_rules("broken_bikes.sql", "unknown-column")
vim.cmd("LakepactBranch repairs")
await_rules("broken_bikes.sql", "")
vim.cmd("LakepactContract")
await("the contract", function() return vim.fn.search("column broken: ", "nw") > 0 end)

-- A lens shows the rows of unsaved text in a buffer, once the user has trusted the project.
local questions = 0
vim.lsp.handlers["window/showMessageRequest"] = function(_, question)
  questions = questions + 1
  return question.actions[1]
end
local function await_preview(text)
  await("a preview with " .. text, function()
    local buffer = vim.fn.bufnr("lakepact://preview")
    return buffer > 0 and table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true)
  end)
end
local saved = vim.api.nvim_buf_get_lines(0, 0, -1, true)
vim.api.nvim_buf_set_lines(0, 0, -1, true, { "WITH", "  worst AS (SELECT broken * 21 AS unsaved FROM workshop)", "SELECT count(*) AS n FROM range(1000000000000000) t(i) WHERE hash(i) % 7 = 9" })
local server = vim.lsp.get_clients({ bufnr = 0 })[1]
server:exec_cmd(ask("codeLens")[2].command)
await_preview("1 row of worst in broken_bikes, on repairs\n\nunsaved\n-------\n     42")
vim.fn.cursor(3, 1)
vim.cmd("LakepactPreview")
await_preview("Running")
vim.cmd.only()
await("the preview to be cancelled", function() return next(server.requests) == nil end)
assert(questions == 1, "trust was asked for " .. questions .. " times")
vim.api.nvim_buf_set_lines(0, 0, -1, true, saved)

visit("takings.py", [[col("\zsminutes]])
assert(ask("hover").contents.value:find("From undocking to docking", 1, true))
assert(vim.endswith(ask("definition")[1].uri, "/schemas.py"))
assert(vim.iter(ask("completion").items):any(function(item) return item.label == "district" end))

vim.lsp.buf.rename("duration")
await("the rename", function() return vim.fn.search([[col("duration")]], "nw") > 0 end)
visit("rides.sql", "AS duration")
vim.cmd("silent wall")
local check = vim.system({ "lakepact", "check", "--ref", "repairs" }):wait()
assert(check.code == 0, check.stdout)

local clients = vim.lsp.get_clients()
assert(#clients == 1, "each file started a server of its own")
clients[1]:stop()
await("the server to exit", function() return #vim.lsp.get_clients() == 0 end)
