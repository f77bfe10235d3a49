package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(statusCommand) }

func statusCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Name the stale and unvalidated tables at a ref", GroupID: branchGroup, Args: cobra.NoArgs}
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := c.env.Status(cmd.Context())
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) { printStatus(w, result) }))
	}
	return cmd
}

func printStatus(w io.Writer, result *app.StatusResult) {
	fmt.Fprint(w, "On ", result.Ref)
	if result.Protected {
		fmt.Fprint(w, " (protected)")
	}
	if result.Commit != "" {
		fmt.Fprint(w, " at ", catalog.Short(result.Commit))
	}
	fmt.Fprint(w, ": ", count(result.Total, "table"))
	if result.Total > 0 && len(result.Tables) == 0 {
		fmt.Fprint(w, ", up to date")
	}
	fmt.Fprintln(w)
	for _, t := range result.Tables {
		if t.Draft {
			fmt.Fprintf(w, "  draft\t%s\tfrom a run that was never published\n", t.Name)
		}
		if t.Stale {
			fmt.Fprintf(w, "  stale\t%s\tbehind %s\n", t.Name, strings.Join(t.StaleInputs, ", "))
		}
		for _, problem := range t.Broken {
			fmt.Fprintf(w, "  broken\t%s\treads %s\n", t.Name, problem)
		}
		if t.Unvalidated {
			fmt.Fprintf(w, "  unvalidated\t%s\twritten from outside; `lakepact validate --table` checks it\n", t.Name)
		}
	}
}
