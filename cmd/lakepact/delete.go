package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(deleteCommand) }

func deleteCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete TABLE --where CONDITION", Short: "Remove the rows that match a condition", GroupID: tableGroup, Args: cobra.ExactArgs(1),
		Long:    "Remove the rows for which a SQL condition is true, in one commit or not at all. A row for which it is null stays.",
		Example: `  lakepact delete trips --where "id = 4"`,
	}
	var remarks catalog.Remarks
	remarkFlags(cmd, &remarks)
	c.refFlag(cmd)
	format := formatFlag(cmd)
	where := cmd.Flags().String("where", "", "the SQL `CONDITION` on the rows that go, or - to read it from standard input")
	dryRun := cmd.Flags().Bool("dry-run", false, "count the rows, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		condition, err := sqlArgument(*where)
		if err != nil {
			return err
		}
		result, err := c.env.Delete(cmd.Context(), args[0], condition, *dryRun, remarks)
		if err != nil && result != nil {
			return errors.Join(err, show(format, result, func(io.Writer) {}))
		}
		if err != nil {
			return err
		}
		return show(format, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s %s from %s on %s", tense(result.DryRun, "Deleted", "delete"), count(result.Rows, "row"), result.Table, result.Branch)
			if result.Commit != "" {
				fmt.Fprintf(w, " (commit %s)", catalog.Short(result.Commit))
			}
			fmt.Fprintln(w)
		})
	}
	return cmd
}
