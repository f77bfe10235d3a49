package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func init() { register(verifyCommand) }

func verifyCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "verify", Short: "Check that every file is there and every rule holds", GroupID: branchGroup, Args: cobra.NoArgs}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := c.env.Verify(cmd.Context())
		if err != nil {
			return err
		}
		err = show(format, result, func(w io.Writer) {
			for _, problem := range result.Problems {
				fmt.Fprintln(w, problem)
			}
			fmt.Fprintf(w, "Checked %s, %s, %s and %s: %s\n", count(result.Refs, "ref"), count(result.Commits, "commit"),
				count(result.Versions, "table version"), count(result.Files, "file"), count(len(result.Problems), "problem"))
		})
		if err == nil && len(result.Problems) > 0 {
			return errFindings
		}
		return err
	}
	return cmd
}
