package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(revertCommand) }

func revertCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "revert {TABLE... --to REF | --commit ID}", Short: "Take tables back to an earlier ref, or undo one commit", GroupID: branchGroup,
		Example: "  lakepact revert revenue --to main~1 --cascade\n  lakepact revert --commit 9f2c41d0",
	}
	var request catalog.Revert
	cmd.Flags().StringVar(&request.To, "to", "", "the `REF` whose versions the tables go back to")
	cmd.Flags().StringVar(&request.Commit, "commit", "", "undo the commit with this `ID`, also an append that later ones followed")
	cmd.Flags().BoolVar(&request.Cascade, "cascade", false, "also take back the tables that are in the way")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would happen, and change nothing")
	cmd.Flags().BoolVar(&request.AllowBreaking, "allow-breaking", false, "revert although a published table loses what it reads")
	remarkFlags(cmd, &request.Remarks)
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Tables = args
		result, err := c.env.Revert(cmd.Context(), request)
		if err != nil {
			return err
		}
		if len(result.Changed) == 0 {
			return showMove(format, result, "Nothing to revert on "+result.Branch)
		}
		return showMove(format, result, fmt.Sprintf("%s %s on %s", tense(result.DryRun, "Reverted", "revert"), count(len(result.Changed), "table"), result.Branch))
	}
	return cmd
}
