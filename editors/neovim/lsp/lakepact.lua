-- For Neovim 0.11 or later: copy this file to ~/.config/nvim/lsp/ and call vim.lsp.enable("lakepact").
return {
  cmd = { "lakepact", "lsp" },
  filetypes = { "python", "sql", "yaml", "jinja", "sql.jinja", "jinja.sql", "dbt" },
  -- With none of these, the server finds the Python around each file that is opened.
  root_markers = { "lakepact.yml", "lakepact.yaml", "bauplan_project.yml", "bauplan_project.yaml", "dbt_project.yml", "pyproject.toml" },
  -- One server checks all open projects, so that each sees the others' models.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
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
    define("LakepactLineage", "lakepact.showLineage", "Open the lineage page", cursor)
  end,
}
