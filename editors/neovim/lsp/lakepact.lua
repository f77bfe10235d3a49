-- For Neovim 0.11 or later: copy this file to ~/.config/nvim/lsp/ and call vim.lsp.enable("lakepact").

-- Shows rows in a buffer of their own. Closing it cancels the preview, and so does the next one.
local function preview(client, subject)
  if vim.g.lakepact_preview and vim.api.nvim_buf_is_valid(vim.g.lakepact_preview) then
    vim.api.nvim_buf_delete(vim.g.lakepact_preview, { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.g.lakepact_preview = buffer
  vim.api.nvim_buf_set_name(buffer, "lakepact://preview")
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline = "wipe", false
  local window = vim.api.nvim_open_win(buffer, false, { split = "below", style = "minimal" })
  vim.wo[window][0].wrap = false
  local function show(text)
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text, "\n", { trimempty = true }))
    vim.bo[buffer].modifiable = false
  end
  show("Running. Close this window to cancel.")
  local _, request = client:request("lakepact/preview", subject, function(failure, result)
    if vim.api.nvim_buf_is_valid(buffer) then
      show(failure and failure.message or result.text)
    end
  end)
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      if request and client.requests[request] then
        client:cancel_request(request)
      end
    end,
  })
end

return {
  cmd = { "lakepact", "lsp" },
  filetypes = { "python", "sql", "yaml", "jinja", "sql.jinja", "jinja.sql", "dbt" },
  -- With none of these, the server finds the Python around each file that is opened.
  root_markers = { "lakepact.yml", "lakepact.yaml", "bauplan_project.yml", "bauplan_project.yaml", "dbt_project.yml", "pyproject.toml" },
  -- One server checks all open projects, so that each sees the others' models.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  commands = {
    ["lakepact.preview"] = function(command, context)
      preview(assert(vim.lsp.get_client_by_id(context.client_id)), command.arguments[1])
    end,
  },
  on_attach = function(client, buffer)
    local function define(name, command, description, arguments, nargs)
      vim.api.nvim_buf_create_user_command(buffer, name, function(call)
        client:exec_cmd({ title = description, command = command, arguments = arguments(call) }, { bufnr = buffer })
      end, { desc = description, nargs = nargs })
    end
    local function cursor()
      return { vim.lsp.util.make_position_params(0, client.offset_encoding) }
    end
    define("LakepactBranch", "lakepact.switchBranch", "Check against another data branch", function(call)
      return { { textDocument = vim.lsp.util.make_text_document_params(buffer), ref = call.fargs[1] } }
    end, "?")
    define("LakepactContract", "lakepact.writeContract", "Write the contract of this model", cursor)
    define("LakepactPreview", "lakepact.preview", "Preview the rows of this model or CTE", cursor)
    define("LakepactLineage", "lakepact.showLineage", "Open the lineage page", cursor)
  end,
}
