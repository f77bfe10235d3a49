package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(tablesCommand) }

func tablesCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "tables [TABLE...]", Short: "List the tables at a ref, or show how some are stored", GroupID: tableGroup}
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if len(names) > 0 {
			details, err := c.env.TableDetails(cmd.Context(), names...)
			if err != nil {
				return err
			}
			return show(format, details, aligned(func(w io.Writer) { printTableDetails(w, details) }))
		}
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

func printTableDetails(w io.Writer, details *app.TableDetailsResult) {
	for _, t := range details.Tables {
		fmt.Fprintf(w, "%s: %s, in %s\n", t.Name, count(t.Rows, "row"), oneLine(t.MetadataLocation))
		for _, field := range t.Fields {
			fmt.Fprintf(w, "  %s\t%s", oneLine(field.Name), oneLine(field.Type))
			if field.Required {
				fmt.Fprint(w, ", required")
			}
			fmt.Fprintln(w)
		}
		for _, partition := range t.Partitions {
			fmt.Fprintf(w, "  partitioned by %s of %s\n", partition.Transform, oneLine(partition.Name))
		}
	}
}
