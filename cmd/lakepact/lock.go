package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(lockCommand) }

func lockCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "lock [PATH...]", GroupID: contractGroup,
		Short: "Write lakepact.lock, so that a check needs no access to the data",
	}
	format := formatFlag(cmd)
	c.refFlag(cmd)
	check := cmd.Flags().Bool("check", false, "write nothing, and fail if the lock file is out of date")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		result, err := c.env.Lock(cmd.Context(), paths, *check)
		if err != nil {
			return err
		}
		err = show(format, result, func(w io.Writer) {
			for _, lock := range result.Locks {
				switch {
				case lock.Current:
					fmt.Fprintf(w, "%s is up to date.\n", lock.Path)
				case *check:
					fmt.Fprintf(c.env.Log, "lakepact: %s is out of date; run `lakepact lock`\n", lock.Path)
				default:
					fmt.Fprintf(w, "Wrote %s: %s at %s.\n", lock.Path, count(lock.Tables, "source"), lock.Ref)
				}
			}
		})
		if err == nil && *check && slices.ContainsFunc(result.Locks, func(lock app.LockedFile) bool { return !lock.Current }) {
			return errFindings
		}
		return err
	}
	return cmd
}
