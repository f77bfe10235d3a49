package main

import (
	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(dropCommand) }

func dropCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "drop TABLE...", Short: "Remove tables from a branch", GroupID: tableGroup, Args: cobra.MinimumNArgs(1),
		Long: "Remove tables from a branch, in one commit. `lakepact revert` brings them back until gc takes their files.",
	}
	var remarks catalog.Remarks
	remarkFlags(cmd, &remarks)
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := c.env.Drop(cmd.Context(), remarks, args...)
		if err != nil {
			return err
		}
		return showMove(format, result, "Dropped "+count(len(result.Changed), "table")+" from "+result.Branch)
	}
	return cmd
}
