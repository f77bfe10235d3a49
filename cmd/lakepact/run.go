package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/internal/run"
	"github.com/lakepact/lakepact/parsers"
)

func init() { register(runCommand) }

// latestRun is the value of a bare --resume.
const latestRun = "latest"

func runCommand(c *cli) *cobra.Command {
	var request app.RunRequest
	var parameters, each []string
	cmd := &cobra.Command{
		Use:     "run [PATH]",
		Short:   "Check a project, run its models and publish all of their tables, or none",
		GroupID: contractGroup,
		Example: `  lakepact run --param since=2026-01-01
  lakepact run --ref dev --select +revenue
  lakepact run --each day=2026-01-01..2026-01-31
  lakepact run --preview revenue
  lakepact run --resume`,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&request.Select, "select", "s", nil, "run only `MODEL`; +MODEL adds what it reads, MODEL+ what reads it")
	flags.StringArrayVarP(&parameters, "param", "p", nil, "set a parameter, as `NAME=VALUE` (LAKEPACT_PARAM_NAME)")
	parameterFile := flags.String("params", "", "set parameters from the JSON object of strings in `FILE`, or with - on standard input")
	flags.StringArrayVar(&each, "each", nil, "run for each value of a parameter, as `NAME=FIRST..LAST` or NAME=A,B,C, and publish one commit")
	flags.StringVar(&request.Namespace, "namespace", "", "where bare table names live, if not the project's namespace")
	flags.BoolVar(&request.DryRun, "dry-run", false, "run and validate, but publish nothing")
	flags.StringVar(&request.Preview, "preview", "", "print the first rows of `MODEL`, and publish nothing")
	flags.BoolVar(&request.FullRefresh, "full-refresh", false, "rebuild incremental models from nothing")
	flags.BoolVar(&request.NoCache, "no-cache", false, "run unchanged models too")
	flags.BoolVar(&request.AllowBreaking, "allow-breaking", false, "publish even if that breaks a table that reads an output")
	flags.StringVar(&request.Resume, "resume", "", "keep the finished steps of a failed `RUN`")
	flags.Lookup("resume").NoOptDefVal = latestRun
	flags.StringVar(&request.Python, "python", "", "run every Python model with the interpreter at `PATH` (LAKEPACT_PYTHON)")
	flags.StringVar(&request.Spark, "spark", "", "the Spark Connect server's `URL`, for models with engine = spark (LAKEPACT_SPARK)")
	flags.StringVar(&request.SparkCallback, "spark-callback", "", "the `HOST` name by which Spark reaches this machine (LAKEPACT_SPARK_CALLBACK)")
	flags.DurationVar(&request.Timeout, "timeout", 0, "fail a step that takes longer than this, such as 10m")
	flags.BoolVar(&request.FailFast, "fail-fast", false, "stop the other steps at the first failure")
	flags.IntVarP(&request.Jobs, "jobs", "j", 0, "how many steps run at once (default: one a processor, from 2 to 8)")
	c.refFlag(cmd)
	format := formatFlag(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(each) > 1 || slices.Contains(each, "") {
			return reason.With(reason.InvalidArgument, errors.New("--each takes one parameter, with all of its values, as in --each day=2026-01-01..2026-01-31,2026-03-01"))
		}
		request.Each = strings.Join(each, "")
		given := slices.Clone(parameters) // The flag keeps only its own values, which a failed run prints.
		if err := c.addParameters(&given, *parameterFile); err != nil {
			return err
		}
		if err := completeRunRequest(&request, c.env, args, given); err != nil {
			return err
		}
		defer runtime.KeepAlive(spareCollections())
		began := time.Now()
		progress := newProgress(os.Stderr)
		request.Observer = progress
		request.Checked = func(check *app.CheckResult) { printFindings(check, format) }
		result, err := c.env.Run(cmd.Context(), request)
		progress.stop()
		if err != nil {
			return err
		}
		explainRun(os.Stderr, result, resumeCommand(flags, request.Path, result))
		if err := show(format, result, func(w io.Writer) { printRun(w, result, time.Since(began)) }); err != nil || result.Succeeded() {
			return err
		}
		return errFindings
	}
	return cmd
}

func completeRunRequest(request *app.RunRequest, env app.Env, args, parameters []string) error {
	// A flag with an optional value leaves "--resume RUN" among the arguments.
	for i := len(args) - 1; i >= 0 && request.Resume == latestRun; i-- {
		if _, err := os.Stat(env.Abs(args[i])); err != nil {
			request.Resume, args = args[i], append(args[:i], args[i+1:]...)
		}
	}
	if request.Resume == latestRun {
		request.Resume, request.ResumeLatest = "", true
	}
	switch {
	case len(args) > 1:
		return errors.New("run takes one project; to choose models, use --select a,b")
	case request.Jobs < 0 || request.Timeout < 0:
		return errors.New("--jobs and --timeout cannot be negative")
	case len(args) == 1:
		request.Path = args[0]
		if err := checkProjectPath(request, env); err != nil {
			return err
		}
	}
	request.Options = env.WithVariables(request.Options)
	request.Parameters = map[string]string{}
	for _, parameter := range parameters {
		name, value, ok := strings.Cut(parameter, "=")
		if !ok {
			return errors.New("--param takes NAME=VALUE") // What was given instead may be a secret.
		}
		if earlier, repeated := request.Parameters[name]; repeated && earlier != value {
			fmt.Fprintf(os.Stderr, "warning: --param %s is given more than once, and only its last value is used; to run for each value, use --each\n", name)
		}
		request.Parameters[name] = value
	}
	return nil
}

// checkProjectPath catches a model's name or file that is given in place of --select.
func checkProjectPath(request *app.RunRequest, env app.Env) error {
	info, err := os.Stat(env.Abs(request.Path))
	switch {
	case err != nil && !strings.ContainsAny(request.Path, "./"):
		return fmt.Errorf("there is no folder %q; to run one model, use --select %s", request.Path, request.Path)
	case err == nil && !info.IsDir() && len(request.Select) == 0 && request.Preview == "" && !slices.Contains(parsers.ProjectFiles, info.Name()):
		fmt.Fprintf(os.Stderr, "warning: %s only names the project, so all of its models run; to choose some, use --select\n", printable(request.Path))
	}
	return nil
}

// printFindings shows the errors that stop a run. Warnings are only counted, since the run is about to test them on the rows.
func printFindings(check *app.CheckResult, format *choice) {
	switch {
	case check.Summary.Errors > 0 && format.value == "json":
	case check.Summary.Errors > 0:
		printDiagnostics(os.Stdout, check)
	case check.Summary.Warnings > 0:
		fmt.Fprintf(os.Stderr, "The check has %s; `lakepact check` shows more.\n", count(check.Summary.Warnings, "warning"))
	}
}

// explainRun says what went wrong, and what to do next.
func explainRun(w io.Writer, result *app.RunResult, resume string) {
	var out strings.Builder
	explained := false
	for _, step := range append(result.Files, result.Steps...) {
		for _, warning := range step.Warnings {
			fmt.Fprintf(&out, "\nwarning: %s: %s\n", step.Model, indented(warning))
		}
		if step.Error != "" {
			fmt.Fprintf(&out, "\nerror: %s %s failed%s: %s\n", step.Kind, step.Model, forValue(step.Value), indented(step.Error))
			explained = true
		}
	}
	for _, warning := range result.Warnings {
		fmt.Fprintf(&out, "\nwarning: %s\n", indented(warning))
	}
	switch {
	case result.Succeeded():
	case result.Run == "":
		fmt.Fprintln(&out, "lakepact: the project has errors, so nothing was run")
	case result.Status == "unknown":
		fmt.Fprintf(&out, "\nerror: %s\n`lakepact runs %s` tells whether it was published, once the catalog is back.\n", result.Error, result.Run)
	default:
		if !explained {
			fmt.Fprintf(&out, "\nerror: %s\n", indented(result.Error))
		}
		fmt.Fprintf(&out, "\nNothing was published, and %s is as it was.\n", result.Target)
		fmt.Fprintf(&out, "  steps and logs:   lakepact runs %s\n", result.Run)
		fmt.Fprintf(&out, "  finished tables:  lakepact status --ref %s\n", result.Branch)
		fmt.Fprintf(&out, "  to go on:         %s\n", resume)
	}
	_, _ = io.WriteString(w, printableLines(out.String()))
}

func forValue(value string) string {
	if value == "" {
		return ""
	}
	return " for " + value
}

func indented(text string) string {
	if strings.HasPrefix(text, "Traceback") {
		text = "\n" + text
	}
	return strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}

func printRun(w io.Writer, result *app.RunResult, took time.Duration) {
	if result.Run == "" {
		return
	}
	_, _ = io.WriteString(w, result.PreviewText)
	aligned(func(w io.Writer) { printChanges(w, result) })(w)
	counts := map[run.Status]int{}
	for _, step := range result.Steps {
		counts[step.Status]++
	}
	var tally []string
	for _, status := range []run.Status{run.OK, run.Unchanged, run.Adopted, run.Warned, run.Failed, run.Interrupted, run.Skipped} {
		if counts[status] > 0 {
			tally = append(tally, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if result.Each != nil {
		tally = append(tally, fmt.Sprintf("%d of %s", result.Each.Done, count(result.Each.Count, "value")))
	}
	var outcome string
	switch {
	case result.Status == "published" && len(result.Tables) > 0:
		outcome = fmt.Sprintf("published %s to %s at %.12s", count(len(result.Tables), "table"), result.Target, result.Commit)
	case result.Status == "published":
		outcome = "had nothing new to publish to " + result.Target
	case result.Status == "dry-run":
		outcome = "was a dry run, and published nothing"
	case result.Status == "failed":
		outcome = "failed"
	default:
		outcome = "was interrupted"
	}
	_, _ = fmt.Fprintf(w, "Run %s %s (%s in %.1fs)\n", result.Run, outcome, cmp.Or(strings.Join(tally, ", "), "no models"), took.Seconds())
}

// printChanges is left out of a preview, whose rows are what was asked for.
func printChanges(w io.Writer, result *app.RunResult) {
	if len(result.Changes) == 0 || result.PreviewText != "" {
		return
	}
	for _, change := range result.Changes {
		_, _ = fmt.Fprintf(w, "%s\t%s before\t%d after\n", oneLine(change.Table), count(change.RowsBefore, "row"), change.RowsAfter)
	}
}
