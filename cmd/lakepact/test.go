package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/workspace"
)

func init() { register(testCommand) }

func testCommand(c *cli) *cobra.Command {
	var request app.TestRequest
	var report string
	cmd := &cobra.Command{
		Use: "test [PATH...]", Short: "Run models on the rows that *.test.yml files give, and compare what they return", GroupID: contractGroup,
		Long: "Run models on the rows that *.test.yml files give, and compare what they return. No catalog is needed.\n" +
			"A PATH is a folder, a test file, a model's file or a model's name.",
		Example: "  lakepact test\n  lakepact test --select revenue --name refund\n  lakepact test --junit report.xml",
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&request.Models, "select", "s", nil, "run only the tests of `MODEL`")
	flags.StringArrayVarP(&request.Names, "name", "k", nil, "run only the tests with `TEXT` in their names")
	flags.StringVar(&request.Python, "python", "", "run every Python model with the interpreter at `PATH` (LAKEPACT_PYTHON)")
	flags.StringVar(&report, "junit", "", "also write the results to `FILE`, as JUnit XML")
	c.refFlag(cmd)
	format := formatFlag(cmd, "text", "json", "junit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Paths = args
		began := time.Now()
		result, err := c.env.Test(cmd.Context(), request)
		if err != nil {
			return err
		}
		for _, file := range result.OtherFiles {
			fmt.Fprintf(os.Stderr, "note: %s holds no test of a model, so it is taken for another tool's\n", oneLine(file))
		}
		err = show(format, result, func(w io.Writer) {
			if format.value == "junit" {
				writeJUnit(w, result)
			} else {
				printTests(w, result, time.Since(began))
			}
		})
		if err == nil && report != "" {
			err = saveJUnit(c.env.Abs(report), result)
		}
		if err != nil || result.Succeeded() {
			return err
		}
		return errFindings
	}
	return cmd
}

func saveJUnit(path string, result *app.TestResult) error {
	var out bytes.Buffer
	writeJUnit(&out, result)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return workspace.WriteFile(path, out.Bytes())
}

func printTests(w io.Writer, result *app.TestResult, took time.Duration) {
	for _, test := range result.Tests {
		title := oneLine(test.Name)
		if test.Model != "" {
			title = oneLine(test.Model) + ": " + title
		}
		status := map[app.TestStatus]string{app.TestPassed: "ok", app.TestFailed: "FAIL", app.TestError: "ERROR"}[test.Status]
		fmt.Fprintf(w, "%-5s %s (%s:%d)\n", status, title, oneLine(test.File), test.Line)
		details := explainTest(test)
		if test.Status != app.TestPassed && test.Log != "" {
			details += "it printed:\n  " + indented(test.Log) + "\n"
		}
		for line := range strings.Lines(printableLines(details)) {
			fmt.Fprintln(w, strings.TrimRight("      "+line, " \n"))
		}
		if details != "" {
			fmt.Fprintln(w)
		}
	}
	sum := result.Summary
	fmt.Fprintf(w, "Ran %s in %.1fs: %d passed, %d failed, %s\n", count(len(result.Tests), "test"), took.Seconds(), sum.Passed, sum.Failed, count(sum.Errors, "error"))
}

// explainTest says, in whole lines, why a test did not pass and what it warns of.
func explainTest(test app.TestOutcome) string {
	var out strings.Builder
	if len(test.Diagnostics) > 0 {
		var findings strings.Builder
		writeDiagnostics(&findings, &app.CheckResult{Diagnostics: test.Diagnostics}, false)
		out.WriteString(strings.TrimSuffix(findings.String(), "\n"))
	} else if test.Message != "" {
		fmt.Fprintln(&out, strings.Replace(test.Message, ": Traceback", ":\nTraceback", 1))
	}
	for _, d := range test.Differences {
		switch {
		case d.Actual == "":
			fmt.Fprintf(&out, "missing     %s (line %d)\n", d.Expected, d.Line)
		case d.Expected == "":
			fmt.Fprintf(&out, "unexpected  %s\n", d.Actual)
		default:
			fmt.Fprintf(&out, "differs     %s (line %d)\n", d.Expected, d.Line)
		}
		for _, column := range d.Columns {
			fmt.Fprintf(&out, "              %s: expected %s, got %s\n", oneLine(column.Name), column.Expected, column.Actual)
		}
	}
	if test.Truncated {
		fmt.Fprintln(&out, "and more")
	}
	for _, warning := range test.Warnings {
		fmt.Fprintf(&out, "warning: %s\n", indented(warning))
	}
	return out.String()
}
