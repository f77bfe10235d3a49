package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/lsp"
)

func init() { register(lspCommand) }

func lspCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lsp",
		Short:   "Serve an editor or an agent over the Language Server Protocol",
		Long:    "Serve an editor or an agent over the Language Server Protocol, on standard input and output.\nAn editor starts this command itself.",
		GroupID: serverGroup,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := lsp.Serve(cmd.Context(), c.env, collectInPauses(os.Stdin), os.Stdout)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return errFindings
			}
			return err
		},
	}
	c.refFlag(cmd)
	cmd.Flags().Bool("stdio", true, "has no effect; some editors always pass it")
	return cmd
}
