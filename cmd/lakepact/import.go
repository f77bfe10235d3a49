package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
	"github.com/lakepact/lakepact/internal/partitioning"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/writemode"
)

func init() { register(importCommand) }

func importCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "import TABLE FILE...", Short: "Load CSV, Parquet or JSON Lines files into a table", GroupID: tableGroup, Args: cobra.MinimumNArgs(2),
		Long: "Load CSV, Parquet, JSON Lines or Arrow files into a table, in one commit or not at all.\n" +
			"A FILE may be an s3:// URL, a glob, or - for standard input. A table that has a contract is held to it.",
		Example: "  lakepact import trips 'data/trips-*.csv' --schema Trip --partitioned-by 'day(pickup)'\n" +
			"  lakepact import trips corrections.csv --mode upsert\n" +
			`  lakepact import trips fixed.csv --mode overwrite --where "pickup::DATE = '2019-03-04'"`,
	}
	var request app.ImportRequest
	c.refFlag(cmd)
	format := formatFlag(cmd)
	mode := choiceFlag(cmd, "mode", "create", "what becomes of the rows that the table has", app.ImportModes()...)
	cmd.Flags().BoolVar(&request.Once, "once", false, "pass over the files that the table has already loaded, and append the others")
	cmd.Flags().StringVar(&request.Where, "where", "", "the SQL `CONDITION` on the rows that --mode overwrite replaces")
	cmd.Flags().StringVar(&request.Schema, "schema", "", "the `NAME` of the contract to validate against and store")
	partitions := cmd.Flags().StringArray("partitioned-by", nil, "`COLUMNS` and transforms, such as 'region, day(at)'; '' for none")
	cmd.Flags().BoolVar(&request.Quarantine, "quarantine", false, "put the rows that break the contract in TABLE_quarantine, and import the others")
	cmd.Flags().StringVar(&request.MaxQuarantined, "max-quarantined", "", "fail if --quarantine would set aside more than `N` rows, or N% of them (default 1%)")
	cmd.Flags().BoolVar(&request.Options.NoRows, "no-rows", false, "take the files' columns, and none of their rows")
	remarkFlags(cmd, &request.Remarks)
	request.Options.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Table, request.Files, request.Mode = args[0], args[1:], mode.value
		if !cmd.Flags().Changed("mode") {
			request.Mode = ""
		}
		if cmd.Flags().Changed("partitioned-by") {
			list := strings.Join(*partitions, ",")
			request.PartitionedBy = []string{}
			for _, at := range partitioning.Split(list) {
				request.PartitionedBy = append(request.PartitionedBy, list[at.Start:at.End])
			}
		}
		result, err := c.env.Import(cmd.Context(), request)
		if err != nil && result != nil {
			return errors.Join(err, show(format, result, func(io.Writer) {}))
		}
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) { printImport(w, result) }))
	}
	return cmd
}

func printImport(w io.Writer, result *app.ImportResult) {
	if passed := len(result.PassedOver); passed > 0 {
		_, _ = fmt.Fprintf(w, "Passed over %s that %s has loaded\n", count(passed, "file"), result.Table)
	}
	if result.Commit == "" {
		_, _ = fmt.Fprintf(w, "No file is new, and %s is as it was\n", result.Branch)
		return
	}
	_, _ = fmt.Fprintf(w, "Imported %s into %s on %s (commit %s)\n", count(result.Rows-result.Quarantined, "row"), result.Table, result.Branch, catalog.Short(result.Commit))
	if result.Quarantined > 0 {
		_, _ = fmt.Fprintf(w, "Set %s aside in %s\n", count(result.Quarantined, "row"), result.Table+quarantine.Suffix)
	}
	if writemode.Mode(result.Mode).KeepsRows() {
		return
	}
	for _, column := range result.Columns {
		_, _ = fmt.Fprintf(w, "  %s\t%s\n", oneLine(column.Name), column.Type)
	}
}
