package main

import (
	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/mcp"
)

func init() { register(mcpCommand) }

func mcpCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "mcp", GroupID: serverGroup, Args: cobra.NoArgs,
		Short: "Serve agents over the Model Context Protocol, on standard input and output",
		RunE:  func(cmd *cobra.Command, _ []string) error { return mcp.Serve(cmd.Context(), c.env) },
	}
	c.refFlag(cmd)
	return cmd
}
