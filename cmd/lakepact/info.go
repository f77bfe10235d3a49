package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func init() { register(infoCommand) }

func infoCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{Use: "info", Short: "Show the folder, catalog, namespace, ref and author that commands use here", GroupID: branchGroup, Args: cobra.NoArgs}
	format := formatFlag(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		info, err := c.env.Info()
		if err != nil {
			return err
		}
		return show(format, info, aligned(func(w io.Writer) {
			for _, line := range [][2]string{{"folder", info.Root}, {"catalog", info.Catalog}, {"namespace", info.Namespace}, {"ref", info.Ref}, {"author", info.Author}} {
				fmt.Fprintf(w, "%s\t%s\n", line[0], oneLine(line[1]))
			}
		}))
	}
	return cmd
}
