package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(mergeCommand) }

func mergeCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "merge SOURCE --into BRANCH", Short: "Bring one ref's changes into a branch", GroupID: branchGroup, Args: cobra.ExactArgs(1),
		Example: "  lakepact merge backfill --into main --dry-run\n  lakepact merge backfill --into main --replay",
	}
	var request catalog.Merge
	cmd.Flags().StringVar(&request.Into, "into", "", "the `BRANCH` to move, if not the current ref")
	cmd.Flags().StringVarP(&request.Message, "message", "m", "", "the merge commit's message")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would happen, and change nothing")
	cmd.Flags().BoolVar(&request.Replay, "replay", false, "keep both sides' rows where both appended, or overwrote different partitions")
	cmd.Flags().BoolVar(&request.AllowStale, "allow-stale", false, "merge an output whose input was replaced on the other side")
	cmd.Flags().BoolVar(&request.AllowBreaking, "allow-breaking", false, "merge although a published table loses what it reads")
	prefer := choiceFlag(cmd, "prefer", "", "the side that wins a conflict", "source", "target")
	cmd.Flags().BoolVar(&request.NoFastForward, "no-ff", false, "make a commit even if the branch has not diverged")
	remarkFlags(cmd, &request.Remarks)
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Source, request.Prefer = args[0], prefer.value
		result, err := c.env.Merge(cmd.Context(), request)
		if err != nil {
			return err
		}
		headline := fmt.Sprintf("%s %s into %s", tense(result.DryRun, "Merged", "merge"), request.Source, result.Branch)
		switch {
		case len(result.Changed) == 0:
			headline = fmt.Sprintf("%s already has what %s has", result.Branch, request.Source)
		case result.FastForward:
			headline += ", fast-forward"
		case result.Squashed:
			headline += ", squashed"
		}
		return showMove(format, result, headline)
	}
	return cmd
}

// tense words what was done or, in a dry run, would be.
func tense(dryRun bool, did, do string) string {
	if dryRun {
		return "Would " + do
	}
	return did
}

// showMove prints how a branch moved, table by table.
func showMove(format *choice, result *app.MoveResult, headline string) error {
	notes := []struct {
		tables []string
		text   string
	}{
		{result.Replayed, "has the rows of both sides"}, {result.Preferred, "taken from the preferred side"},
		{result.Carried, "follows the tables it was published with or computed from"}, {result.Validated, "validated"},
	}
	return show(format, result, func(w io.Writer) {
		fmt.Fprint(w, headline)
		if !result.DryRun && len(result.Changed) > 0 {
			fmt.Fprint(w, "; now at ", catalog.Short(result.Commit))
		}
		fmt.Fprintln(w)
		// A tab writer would align only the notes of neighbouring lines.
		width := 0
		for _, table := range result.Changed {
			width = max(width, utf8.RuneCountInString(table))
		}
		for _, table := range result.Changed {
			var said []string
			for _, note := range notes {
				if _, found := slices.BinarySearch(note.tables, table); found {
					said = append(said, note.text)
				}
			}
			for _, loss := range result.Discarded {
				if loss.Table == table {
					said = append(said, fmt.Sprint(loss))
				}
			}
			if len(said) == 0 {
				fmt.Fprintf(w, "  %s\n", table)
			} else {
				fmt.Fprintf(w, "  %-*s  %s\n", width, table, strings.Join(said, "; "))
			}
		}
	})
}
