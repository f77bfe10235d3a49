package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/app/rowformat"
)

func init() { register(queryCommand) }

// terminalRows keeps a large table from flooding a terminal.
const terminalRows = 100

func queryCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "query SQL", Short: "Run a read-only query on the tables at a ref", GroupID: tableGroup, Args: cobra.ExactArgs(1),
		Long: "Run one query, in DuckDB's SQL, on the tables at a ref. It can change nothing and read no other file.\n" +
			"With - for SQL, the query is read from standard input.",
		Example: "  lakepact query 'SELECT color, count(*) FROM trips GROUP BY ALL'\n" +
			"  lakepact query 'FROM trips' --ref main~1 --format parquet > trips.parquet",
	}
	c.refFlag(cmd)
	choice := formatFlag(cmd, "table", "csv", "json", "jsonl", "parquet", "arrow")
	limit := cmd.Flags().Int64("limit", 0, fmt.Sprintf("print at most `N` rows, or all for 0 (a table on a terminal stops at %d)", terminalRows))
	noRows := cmd.Flags().Bool("no-rows", false, "print the columns, and no row")
	namespace := cmd.Flags().String("namespace", "", "where bare table names live, if not the project's namespace")
	table := cmd.Flags().String("table", "", "read this `TABLE`, and take SQL as a condition on its rows")
	columns := cmd.Flags().StringArray("column", nil, "with --table, read only the column with this `NAME`; give it once for each")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request, format := app.QueryRequest{SQL: args[0], Limit: *limit, NoRows: *noRows, Namespace: *namespace}, rowformat.Format(choice.value)
		if isTerminal(os.Stdout) {
			if format == rowformat.Parquet || format == rowformat.Arrow {
				return fmt.Errorf("--format %s is binary; send it to a file, as in > result.%[1]s", format)
			}
			if format == rowformat.Table && !cmd.Flags().Changed("limit") {
				request.Limit = terminalRows
			}
		}
		if request.SQL, err = sqlArgument(request.SQL); err != nil {
			return err
		}
		if cmd.Flags().Changed("table") {
			request.SQL, err = c.env.ScanSQL(cmd.Context(), *table, *columns, request.SQL)
		} else if len(*columns) > 0 {
			err = errors.New("--column goes with --table")
		}
		if err != nil {
			return err
		}
		written, err := c.env.WriteQuery(cmd.Context(), request, format, os.Stdout)
		if written.Truncated {
			fmt.Fprintf(os.Stderr, "note: stopped after %s; --limit 0 prints them all\n", count(request.Limit, "row"))
		}
		return err
	}
	return cmd
}

// sqlArgument reads standard input for "-".
func sqlArgument(given string) (string, error) {
	if given != "-" {
		return given, nil
	}
	// Past the limit on a query's size, so that the refusal is the usual one.
	text, err := io.ReadAll(io.LimitReader(os.Stdin, 16<<20))
	if err != nil {
		return "", fmt.Errorf("reading SQL from standard input: %w", err)
	}
	return string(text), nil
}
