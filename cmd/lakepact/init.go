package main

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(initCommand) }

func initCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "init [DIR]",
		Short:             "Write a small project that checks and runs",
		GroupID:           contractGroup,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	format := formatFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		request := app.InitRequest{Dir: "."}
		if len(args) > 0 {
			request.Dir = args[0]
		}
		result, err := c.env.Init(request)
		if err != nil {
			return err
		}
		return show(format, result, func(w io.Writer) {
			for _, name := range result.Files {
				fmt.Fprintln(w, "wrote", filepath.Join(result.Path, name))
			}
			where := ""
			if result.Path != "." {
				where = " in " + result.Path
			}
			fmt.Fprintf(w, "\nNext%s: `lakepact check`, then `lakepact run`.\n", where)
		})
	}
	return cmd
}
