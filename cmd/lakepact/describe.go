package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(describeCommand) }

func describeCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "describe NAME", GroupID: contractGroup, Args: cobra.ExactArgs(1),
		Short: "Show a model's or a table's contract, docs, constraints and lineage",
	}
	format := formatFlag(cmd)
	c.refFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := c.env.Describe(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) { printDescription(w, result) }))
	}
	return cmd
}

func printDescription(w io.Writer, result *app.DescribeResult) {
	title := result.Titles.Of(result.Name)
	if result.Rows != nil {
		title += " (" + count(*result.Rows, "row") + ")"
	}
	fmt.Fprintln(w, printable(title))
	for line := range strings.Lines(result.Doc) {
		fmt.Fprintln(w, strings.TrimRight(printable(line), " "))
	}
	fmt.Fprintln(w)
	for _, column := range result.Columns {
		fmt.Fprintf(w, "%s\t%s\t%s\n", printable(column.Name), printable(typeOf(column)), printable(notesOn(column, result.Titles)))
	}
	if result.GrainText != "" {
		fmt.Fprintf(w, "\n%s\n", printable(result.GrainText))
	}
	if len(result.Checks) > 0 {
		fmt.Fprintln(w)
	}
	for _, check := range result.Checks {
		fmt.Fprintln(w, printable(check.String()))
	}
	if len(result.Tests) > 0 {
		fmt.Fprintln(w)
	}
	for _, test := range result.Tests {
		verdict := "left to dbt"
		if test.Proved {
			verdict = "proved"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\n", printable(test.Name), printable(strings.Join(test.Columns, ", ")), verdict)
	}
	if result.MinRows > 0 {
		fmt.Fprintf(w, "\nIt has at least %s.\n", count(result.MinRows, "row"))
	}
	if result.Open {
		fmt.Fprintln(w, "Not all of its columns are known before it runs.")
	}
	if result.Why != "" {
		fmt.Fprintln(w, printable(result.Why))
	}
}

func typeOf(column app.DescribedColumn) string {
	switch {
	case column.Type == nil:
		return "unknown"
	case column.Nullable == nil:
		return *column.Type + " (nulls unknown)"
	case *column.Nullable:
		return *column.Type + " | None"
	}
	return *column.Type
}

func notesOn(column app.DescribedColumn, titles app.Titles) string {
	var notes, sources []string
	for _, constraint := range column.Constraints {
		constraint.Table = titles.Of(constraint.Table)
		notes = append(notes, constraint.Abridged())
	}
	if column.Doc != "" {
		notes = append(notes, column.Doc)
	}
	for _, source := range column.Lineage {
		sources = append(sources, dotted(titles, source))
	}
	if len(sources) > 0 {
		notes = append(notes, "← "+strings.Join(sources, ", "))
	}
	return strings.Join(notes, "  ")
}
