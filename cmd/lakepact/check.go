package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(checkCommand) }

func checkCommand(c *cli) *cobra.Command {
	var request app.CheckRequest
	var strict, watch bool
	cmd := &cobra.Command{
		Use: "check [PATH...]", GroupID: contractGroup,
		Short: "Check the projects around the paths, or else the Python there, without running any of it",
	}
	format := formatFlag(cmd, "text", "concise", "json", "sarif", "github", "markdown")
	c.refFlag(cmd)
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&request.Fix, "fix", false, "apply the safe fixes")
	cmd.Flags().BoolVar(&request.Unsafe, "unsafe-fixes", false, "with --fix, also apply fixes that change a model or a contract")
	cmd.Flags().BoolVar(&watch, "watch", false, "check again whenever a file changes or the ref moves")
	cmd.Flags().BoolVar(&request.NoCache, "no-cache", false, "neither read nor write the cache")
	cmd.Flags().BoolVar(&request.Offline, "offline", false, "use lakepact.lock instead of the catalog")
	cmd.Flags().StringVar(&request.Base, "base", "", "compare the stored tables' contracts with those where the work parted from this git revision")
	cmd.Flags().BoolVar(&request.AllowBreaking, "allow-breaking", false, "accept breaking changes, and show them as notes")
	for _, flag := range []string{"fix", "base", "allow-breaking"} {
		cmd.MarkFlagsMutuallyExclusive(flag, "watch")
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		request.Paths = paths
		if request.Base == "" && cmd.Flags().Changed("base") {
			return errors.New("--base is empty; name a git revision, such as origin/main")
		}
		if watch {
			return c.env.Watch(cmd.Context(), request, func(result *app.CheckResult) error {
				if isTerminal(os.Stdout) {
					fmt.Print("\x1b[H\x1b[2J")
				}
				return showCheck(format, result)
			})
		}
		defer runtime.KeepAlive(tuneCollector())
		request.FoundLoose = func() { setCollector(looseGrowth) }
		result, err := c.env.Check(cmd.Context(), request)
		if result == nil {
			return err
		}
		if printErr := showCheck(format, result); err != nil || printErr != nil {
			return cmp.Or(err, printErr)
		}
		if result.Summary.Errors > 0 || strict && result.Summary.Warnings > 0 {
			return errFindings
		}
		return nil
	}
	return cmd
}

func showCheck(format *choice, result *app.CheckResult) error {
	if format.value == "sarif" {
		return show(&choice{value: "json"}, sarifOf(result), nil)
	}
	return show(format, result, func(w io.Writer) {
		switch format.value {
		case "concise":
			printConcise(w, result)
		case "github":
			printAnnotations(w, result)
		case "markdown":
			printMarkdown(w, result)
		default:
			writeDiagnostics(w, result, wantsColor(os.Stdout))
			if result.Base != nil {
				aligned(func(w io.Writer) { printBase(w, result.Base) })(w)
			}
			fmt.Fprintln(w, summaryOf(result))
		}
	})
}

func summaryOf(result *app.CheckResult) string { return summaryOfCheck(result, oneLine) }

// summaryOfCheck writes the ref's name through quote.
func summaryOfCheck(result *app.CheckResult, quote func(string) string) string {
	sum := result.Summary
	var checked []string
	switch models := count(sum.Models, "model"); {
	case len(result.Projects) > 1:
		checked = append(checked, models+" in "+count(len(result.Projects), "project"))
	case len(result.Projects) == 1 && result.Projects[0].Commit != "":
		checked = append(checked, models+" against "+quote(result.Projects[0].Ref))
	case len(result.Projects) == 1 || sum.Models > 0:
		checked = append(checked, models)
	}
	if sum.Functions > 0 {
		checked = append(checked, count(sum.Functions, "function"))
	}
	if sum.PythonFiles > 0 || len(checked) == 0 {
		checked = append(checked, count(sum.PythonFiles, "Python file"))
	}
	text := "Checked " + english.WordSeries(checked, "and")
	if sum.Errors+sum.Warnings == 0 {
		text += ": no errors."
	} else {
		text += ": " + count(sum.Errors, "error") + ", " + count(sum.Warnings, "warning") + "."
	}
	if sum.Columns > 0 {
		text += fmt.Sprintf(" %d of %s proved, %d left to the run.", sum.Columns-sum.ColumnsUnchecked, count(sum.Columns, "contract column"), sum.ColumnsUnchecked)
	}
	if sum.Constraints > 0 {
		text += fmt.Sprintf(" %d of %s proved.", sum.ConstraintsProved, count(sum.Constraints, "constraint"))
	}
	if sum.Tests > 0 {
		text += fmt.Sprintf(" %d of %s proved.", sum.TestsProved, count(sum.Tests, "test"))
	}
	if sum.Fixed > 0 {
		text += fmt.Sprintf(" Fixed %d.", sum.Fixed)
	}
	return text
}
