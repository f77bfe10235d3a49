package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(validateCommand) }

func validateCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "validate [FILE...]", Short: "Check the rows of files or of a stored table against a contract", GroupID: contractGroup,
		Long: "Check CSV, Parquet, JSON Lines or Arrow files, read as one table, against a contract.\n" +
			"A FILE may be a glob, or - for standard input. With --table and no files, check a stored table.",
		Example: "  lakepact validate 'data/trips-*.csv' --schema Trip\n  lakepact validate --table trips --ref staging",
	}
	var request app.ValidateRequest
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.Flags().StringVar(&request.Schema, "schema", "", "the `NAME` of a schema or model in the project")
	cmd.Flags().StringVar(&request.Table, "table", "", "a stored `TABLE`, for its rows, its contract or both")
	request.Options.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Files = args
		result, err := c.env.Validate(cmd.Context(), request)
		if err != nil {
			return err
		}
		if err := show(format, result, func(w io.Writer) { printValidation(w, result) }); err != nil || !result.Failed() {
			return err
		}
		return errFindings
	}
	return cmd
}

func printValidation(w io.Writer, result *app.ValidateResult) {
	warnings := 0
	for _, violation := range result.Violations {
		_, _ = fmt.Fprintf(w, "%s\n\n", violation)
		if violation.Warn {
			warnings++
		}
	}
	_, _ = fmt.Fprintf(w, "Validated %s: %s, %s\n",
		count(result.Rows, "row"), count(len(result.Violations)-warnings, "error"), count(warnings, "warning"))
}
