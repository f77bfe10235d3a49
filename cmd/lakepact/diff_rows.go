package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/lake/rowdiff"
)

const (
	leastDiffMemory = 64 << 20
	// shownColumns keeps a sample of a wide table, and a list of its columns, to about a line.
	shownColumns = 12
)

// rowFlags adds --rows and its options. What it returns gives nil without --rows.
func rowFlags(cmd *cobra.Command) func() (*rowdiff.Options, error) {
	rows := cmd.Flags().Bool("rows", false, "count the rows that were added, removed and changed, and show samples")
	samples := cmd.Flags().Int("samples", app.DiffSamples, "with --rows, show `N` added rows, removed rows and changes of each column")
	memory := cmd.Flags().String("memory-limit", humanize.IBytes(rowdiff.DefaultMemory), "with --rows, spill to the temporary folder beyond this `SIZE`")
	return func() (*rowdiff.Options, error) {
		if !*rows {
			if cmd.Flags().Changed("samples") || cmd.Flags().Changed("memory-limit") {
				return nil, errors.New("--samples and --memory-limit need --rows")
			}
			return nil, nil
		}
		size, err := humanize.ParseBytes(*memory)
		if err != nil || size < leastDiffMemory {
			return nil, fmt.Errorf("--memory-limit is a size such as 4GiB, and at least %s", humanize.IBytes(leastDiffMemory))
		}
		return &rowdiff.Options{Samples: *samples, Memory: size}, nil
	}
}

func printRowDiff(w io.Writer, result *app.DiffResult, rows *rowdiff.Result) {
	matched := "as whole rows"
	if len(rows.Key) > 0 {
		matched = "by " + columnList(rows.Key)
	}
	fmt.Fprintf(w, "  rows: %d added, %d removed, %d changed, matched %s\n", rows.Added, rows.Removed, rows.Changed, matched)
	if rows.RepeatedKeys > 0 {
		fmt.Fprintf(w, "    the key repeats for %s, whose rows count as added and removed\n", count(rows.RepeatedKeys, "value"))
	}
	if len(rows.OnlyFrom) > 0 {
		fmt.Fprintf(w, "    only on %s, so not compared: %s\n", result.From.Ref, columnList(rows.OnlyFrom))
	}
	if len(rows.OnlyTo) > 0 {
		fmt.Fprintf(w, "    only on %s, so not compared: %s\n", result.To.Ref, columnList(rows.OnlyTo))
	}
	for _, rename := range rows.Renamed {
		fmt.Fprintf(w, "    %s is compared with its earlier name %s\n", token(rename.To), token(rename.From))
	}
	for _, column := range rows.Columns {
		fmt.Fprintf(w, "    %s changed in %s\n", token(column.Name), count(column.Changed, "row"))
		for _, sample := range column.Samples {
			fmt.Fprintf(w, "      %s: %s -> %s\n", rowText(sample.Key), valueText(sample.Old), valueText(sample.New))
		}
	}
	for _, row := range rows.AddedSamples {
		fmt.Fprintln(w, "    +", rowText(row))
	}
	for _, row := range rows.RemovedSamples {
		fmt.Fprintln(w, "    -", rowText(row))
	}
}

func columnList(names []string) string {
	items := make([]string, len(names))
	for i, name := range names {
		items[i] = token(name)
	}
	return firstOf(items)
}

func rowText(row rowdiff.Row) string {
	items := make([]string, len(row))
	for i, cell := range row {
		items[i] = token(cell.Column) + "=" + valueText(cell.Value)
	}
	return firstOf(items)
}

func firstOf(items []string) string {
	if len(items) > shownColumns {
		return strings.Join(items[:shownColumns], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

func valueText(value *string) string {
	if value == nil {
		return "NULL"
	}
	return token(*value)
}

var plainToken = regexp.MustCompile(`^[\pL\pN_.:+/@-]+$`)

// token quotes a text unless it is one plain word, so that it cannot pass for a null, for two values or for a line of its own.
func token(text string) string {
	if plainToken.MatchString(text) && text != "NULL" {
		return text
	}
	return strconv.Quote(text)
}
