package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"
)

func init() { register(tablesCommand) }

func tablesCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "tables", Short: "List the tables at a ref", GroupID: tableGroup, Args: cobra.NoArgs}
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := c.env.Tables(cmd.Context())
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) {
			for _, t := range result.Tables {
				fmt.Fprintf(w, "%s\t%s\t%s\n", t.Name, count(t.Rows, "row"), count(t.Columns, "column"))
			}
		}))
	}
	return cmd
}

// aligned lines up the tab-separated cells that text writes.
func aligned(text func(io.Writer)) func(io.Writer) {
	return func(w io.Writer) {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		text(table)
		_ = table.Flush() // show reports a failure to write.
	}
}
