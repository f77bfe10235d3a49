package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(rulesCommand) }

func rulesCommand(*cli) *cobra.Command {
	cmd := &cobra.Command{Use: "rules [RULE]", GroupID: contractGroup, Args: cobra.MaximumNArgs(1), Short: "List the checker's rules, or explain one"}
	format := formatFlag(cmd)
	all, _ := app.Rules()
	for _, rule := range all.Rules {
		cmd.ValidArgs = append(cmd.ValidArgs, rule.Name)
	}
	cmd.RunE = func(_ *cobra.Command, names []string) error {
		result, err := app.Rules(names...)
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) {
			for _, rule := range result.Rules {
				if len(names) == 0 {
					fmt.Fprintf(w, "%s\t%s\t%s\n", rule.Name, rule.Level, rule.Summary)
				} else {
					fmt.Fprintf(w, "%s (%s)\n\n%s\n%s\n\nFor example:\n\n%s", rule.Name, rule.Level, rule.Summary, rule.Explanation, rule.Example)
				}
			}
		}))
	}
	return cmd
}
