package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	str2duration "github.com/xhit/go-str2duration/v2"

	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(gcCommand) }

func gcCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "gc", Short: "Delete the files that no ref and no recent commit needs", GroupID: branchGroup, Args: cobra.NoArgs,
		Example: "  lakepact gc --keep 30d --dry-run",
	}
	const day = 24 * time.Hour
	request := catalog.Collection{Keep: 7 * day, Grace: day}
	cmd.Flags().Var((*period)(&request.Keep), "keep", "how long replaced versions and failed runs stay")
	cmd.Flags().Var((*period)(&request.Grace), "grace", "the age below which no file is deleted")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would go, and change nothing")
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := c.env.Collect(cmd.Context(), request)
		if err != nil {
			return err
		}
		return show(format, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s %s (%s)\n", tense(result.DryRun, "Deleted", "delete"), count(result.Files, "file"), humanize.Bytes(uint64(result.Bytes)))
			expired := tense(result.DryRun, "Expired", "expire")
			fmt.Fprintf(w, "%s %s, replaced before %s\n", expired, count(result.Commits, "commit"), result.Horizon.Format(time.RFC3339))
			for _, branch := range result.Branches {
				fmt.Fprintln(w, expired, branch)
			}
		})
	}
	return cmd
}

// period is a duration flag that also takes days and weeks.
type period time.Duration

func (p *period) String() string { return str2duration.String(time.Duration(*p)) }
func (*period) Type() string     { return "DURATION" }

func (p *period) Set(text string) error {
	d, err := str2duration.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("write a length of time, such as 0s, 90m, 12h, 7d or 2w")
	}
	*p = period(d)
	return nil
}
