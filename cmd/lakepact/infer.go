package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(inferCommand) }

func inferCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "infer NAME", GroupID: contractGroup, Args: cobra.ExactArgs(1),
		Short: "Print the contract of a model's body, a function's result or a table",
	}
	format := formatFlag(cmd)
	c.refFlag(cmd)
	write := cmd.Flags().Bool("write", false, "put the contract in the source; a table's goes to schemas.py")
	published := cmd.Flags().Bool("published", false, "take the columns from the model's published table, and not from its code")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := c.env.Infer(cmd.Context(), app.InferRequest{Name: args[0], Published: *published, Write: *write})
		if err != nil {
			return err
		}
		title := result.Titles.Of(result.Name)
		if result.Open {
			fmt.Fprintf(c.env.Log, "Not all columns of %s could be inferred, so the contract is partial. %s\n", printable(title), printable(result.Why))
		}
		if result.GrainText != "" && !*write {
			fmt.Fprintln(c.env.Log, printable(result.GrainText))
		}
		return show(format, result, func(w io.Writer) {
			if *write {
				fmt.Fprintln(w, printable("Wrote the contract of "+title+" to "+strings.Join(result.Written, " and ")+"."))
			} else {
				fmt.Fprint(w, cmp.Or(result.YAML, result.Python))
			}
		})
	}
	return cmd
}
