package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(diffCommand) }

func diffCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff FROM [TO]", Short: "Compare the tables, row counts and contracts of two refs", GroupID: branchGroup, Args: cobra.RangeArgs(1, 2),
		Long: "Compare the tables, row counts and contracts of two refs. TO is the current ref unless it is given.\n" +
			"With --rows, also compare the rows of each table that differs: by primary key, or else as whole rows.",
		Example: "  lakepact diff main backfill\n  lakepact diff main backfill --rows --table trips",
	}
	c.refFlag(cmd)
	format := formatFlag(cmd)
	tables := cmd.Flags().StringArray("table", nil, "report only this `TABLE`; may be repeated")
	rowOptions := rowFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rows, err := rowOptions()
		if err != nil {
			return err
		}
		result, err := c.env.Diff(cmd.Context(), app.DiffRequest{From: args[0], To: append(args, "")[1], Tables: *tables, Rows: rows})
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) {
			if len(result.Tables) == 0 && len(*tables) > 0 {
				fmt.Fprintf(w, "%s and %s have the same %s\n", result.From.Ref, result.To.Ref, strings.Join(*tables, ", "))
			} else if len(result.Tables) == 0 {
				fmt.Fprintf(w, "%s and %s have the same tables\n", result.From.Ref, result.To.Ref)
			}
			for _, t := range result.Tables {
				printTableDiff(w, result, t.TableDiff)
				if t.Rows != nil {
					printRowDiff(w, result, t.Rows)
				}
			}
		}))
	}
	return cmd
}

func printTableDiff(w io.Writer, result *app.DiffResult, t catalog.TableDiff) {
	fmt.Fprintf(w, "%s: %s, ", t.Name, strings.ReplaceAll(t.Change, "-", " "))
	if t.RowsFrom != nil && t.RowsTo != nil && *t.RowsFrom != *t.RowsTo {
		fmt.Fprintf(w, "%d -> %s (%+d)", *t.RowsFrom, count(*t.RowsTo, "row"), *t.RowsTo-*t.RowsFrom)
	} else {
		fmt.Fprint(w, count(*cmp.Or(t.RowsTo, t.RowsFrom), "row"))
	}
	fmt.Fprintf(w, ", %s\n", verdictOf(t.Breaking))
	switch t.Side {
	case "from":
		fmt.Fprintf(w, "  only %s changed it, so merging %s would leave it as it is\n", result.From.Ref, result.To.Ref)
	case "both":
		fmt.Fprintln(w, "  both sides changed it, so it is a conflict; `lakepact merge --dry-run` says how to settle it")
	}
	if len(t.Breaks) > 0 {
		fmt.Fprintln(w, "  it breaks", strings.Join(t.Breaks, ", "))
	}
	if t.Draft {
		fmt.Fprintln(w, "  it is a draft, from a run that was never published")
	}
	if t.Unvalidated {
		fmt.Fprintln(w, "  it is unvalidated: its rows were written from outside")
	}
	for _, change := range t.Contract {
		fmt.Fprintf(w, "  %s\t%s\t%s\t%s\n", verdictOf(change.Breaking), oneLine(cmp.Or(change.Column, "(table)")), change.Kind, oneLine(fromTo(change)))
	}
}

func verdictOf(breaking bool) string {
	if breaking {
		return "breaking"
	}
	return "compatible"
}

func fromTo(change contract.Change) string {
	switch change.Kind {
	case contract.ColumnAdded, contract.ColumnRemoved:
		return change.From + change.To
	case contract.DocChanged:
		return fmt.Sprintf("%q -> %q", change.From, change.To)
	default:
		return cmp.Or(change.From, "none") + " -> " + cmp.Or(change.To, "none")
	}
}
