package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(runsCommand) }

func runsCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runs [RUN]",
		Short:   "List past runs, or show one with its steps, logs and violations",
		GroupID: contractGroup,
		Args:    cobra.MaximumNArgs(1),
	}
	limit := cmd.Flags().IntP("limit", "n", 50, "list at most this many; 0 lists all")
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *limit < 0 {
			return errors.New("--limit cannot be negative")
		}
		if len(args) == 1 {
			detail, err := c.env.RunDetail(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(format, detail, func(w io.Writer) { printRunDetail(w, detail) })
		}
		result, err := c.env.Runs(cmd.Context(), *limit)
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) { printRuns(w, result) }))
	}
	return cmd
}

func printRuns(w io.Writer, result *app.RunsResult) {
	for _, r := range result.Runs {
		problem, _, _ := strings.Cut(r.Error, "\n")
		_, _ = fmt.Fprintf(w, "%s\t%s\t%s\t%s on %s\t%.12s%s\n",
			r.ID, r.Status, r.Began.Format(time.RFC3339), printable(r.Project), r.Target, r.Commit, printable(problem))
	}
}

func printRunDetail(w io.Writer, r *app.RunDetail) {
	var out strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&out, "%-10s %s\n", name, printableLines(indented(value)))
		}
	}
	field("run", r.ID)
	field("status", r.Status)
	field("project", r.Project)
	field("target", r.Target)
	field("branch", r.Branch)
	field("author", r.Author)
	field("began", r.Began.Format(time.RFC3339))
	if !r.Ended.IsZero() {
		field("took", r.Ended.Sub(r.Began).Round(time.Millisecond).String())
	}
	field("commit", r.Commit)
	field("resumes", r.Resumes)
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		field("parameter", name+"="+r.Parameters[name])
	}
	if r.Each != nil {
		field("each", fmt.Sprintf("%s (%d of %d done)", r.Each.Flag(), r.Each.Done, r.Each.Count))
	}
	field("error", r.Error)
	out.WriteString("\n")
	value := ""
	for _, step := range r.Steps {
		if step.Value != value {
			value = step.Value
			out.WriteString(printable(value) + "\n")
		}
		out.WriteString(stepLine(step, wantsColor(os.Stdout)) + "\n")
		for line := range strings.Lines(step.Log) {
			fmt.Fprintf(&out, "    | %s\n", printableLines(strings.TrimSuffix(line, "\n")))
		}
		for line := range strings.Lines(strings.Join(append(step.Warnings, step.Error), "\n")) {
			fmt.Fprintf(&out, "    %s\n", printableLines(strings.TrimSuffix(line, "\n")))
		}
	}
	_, _ = io.WriteString(w, out.String())
}
