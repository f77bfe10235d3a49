package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(compactCommand) }

func compactCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "compact [TABLE...]", Short: "Join small files, and fold in deleted rows", GroupID: tableGroup,
		Long: "Join the small files of some tables, or of all, and write files with deleted rows anew, in one commit.\n" +
			"No row changes and no reader becomes stale. `lakepact gc` takes the old files.",
	}
	var remarks catalog.Remarks
	remarkFlags(cmd, &remarks)
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := c.env.Compact(cmd.Context(), remarks, args...)
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) { printCompact(w, result) }))
	}
	return cmd
}

func printCompact(w io.Writer, result *app.CompactResult) {
	if result.Commit == "" {
		fmt.Fprintln(w, "Compacted nothing on", result.Branch)
	} else {
		fmt.Fprintf(w, "Compacted %s (commit %s)\n", result.Branch, catalog.Short(result.Commit))
	}
	for _, t := range result.Tables {
		switch {
		case t.Status == app.CompactionLeftOut:
			fmt.Fprintf(w, "  %s\tskipped: %s\n", t.Table, t.Reason)
		case t.Status == app.AlreadyCompact:
		case t.DeleteFilesBefore > 0:
			fmt.Fprintf(w, "  %s\t%s and %s into %d\n", t.Table, count(t.FilesBefore, "file"), count(t.DeleteFilesBefore, "delete file"), t.FilesAfter)
		default:
			fmt.Fprintf(w, "  %s\t%s into %d\n", t.Table, count(t.FilesBefore, "file"), t.FilesAfter)
		}
	}
}
