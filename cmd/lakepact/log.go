package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() { register(logCommand) }

func logCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "log [REF]", Short: "List the commits behind a ref, newest first", GroupID: branchGroup, Args: cobra.MaximumNArgs(1)}
	var request app.HistoryRequest
	cmd.Flags().IntVarP(&request.Limit, "limit", "n", 0, "show at most `N` commits")
	cmd.Flags().StringVar(&request.Table, "table", "", "show only the commits that changed this `TABLE`")
	cmd.Flags().StringVar(&request.Message, "grep", "", "show only the commits whose message or body has this `TEXT` or regular expression")
	cmd.Flags().StringVar(&request.Author, "author", "", "show only the commits by this `NAME`, which may be a regular expression")
	layouts := []string{time.RFC3339Nano, "2006-01-02T15:04:05", time.DateTime, time.DateOnly}
	cmd.Flags().TimeVar(&request.Since, "since", time.Time{}, layouts, "show only the commits from this `TIME` on; UTC if it has no zone")
	cmd.Flags().TimeVar(&request.Until, "until", time.Time{}, layouts, "show only the commits up to this `TIME`")
	cmd.Flags().StringVar(&request.Parent, "parent", "", "show only the children of the commit with this `ID`")
	cmd.Flags().StringVar(&request.Run, "run", "", "show only the commits of the run with this `ID`")
	propertyFlag(cmd, &request.Properties, "show only the commits that have `NAME=VALUE`")
	c.refFlag(cmd)
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			c.env.Ref = args[0]
		}
		result, err := c.env.History(cmd.Context(), request)
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) {
			for _, entry := range result.Commits {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s", catalog.Short(entry.Commit), entry.Time.Format(time.RFC3339), oneLine(entry.Author), oneLine(entry.Message))
				if entry.Run != "" {
					fmt.Fprintf(w, " (run %s)", entry.Run)
				}
				if entry.Run != "" || len(entry.Parents) > 1 {
					fmt.Fprintf(w, ": %s", count(len(entry.Tables), "table"))
				}
				if entry.Expired {
					fmt.Fprint(w, " [expired]")
				}
				fmt.Fprintln(w)
			}
		}))
	}
	return cmd
}
