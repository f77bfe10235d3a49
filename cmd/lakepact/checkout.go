package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

func init() { register(checkoutCommand) }

func checkoutCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "checkout REF", Short: "Make a ref the default in this project's folder", GroupID: branchGroup, Args: cobra.ExactArgs(1)}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := c.env.Checkout(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		if c.env.Ref != "" && c.env.Ref != result.Ref {
			fmt.Fprintf(os.Stderr, "warning: LAKEPACT_REF is set to %s, which overrides the checkout\n", c.env.Ref)
		}
		return show(format, result, func(w io.Writer) {
			fmt.Fprint(w, "Now on ", result.Ref)
			if !result.Writable {
				fmt.Fprint(w, ", where tables cannot be written")
			}
			fmt.Fprintln(w)
		})
	}
	return cmd
}
