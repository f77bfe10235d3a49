package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

func init() {
	register(branchCommand)
	register(func(c *cli) *cobra.Command {
		return refsCommand(c, catalog.Tag, "tags", "List, create, rename or delete tags")
	})
}

func branchCommand(c *cli) *cobra.Command {
	cmd := refsCommand(c, catalog.Branch, "branches", "List, create, rename, delete or protect branches")
	protect := func(on bool) refChange {
		return func(cmd *cobra.Command, name string) (*app.RefResult, error) {
			return c.env.Protect(cmd.Context(), name, on)
		}
	}
	cmd.AddCommand(
		refCommand("protect NAME", "Let a branch move only by merge", "Protected", protect(true)),
		refCommand("unprotect NAME", "Let a branch be written directly again", "Unprotected", protect(false)))
	return cmd
}

// refsCommand is what branches and tags share. With no verb, it lists them.
func refsCommand(c *cli, kind catalog.RefKind, plural, short string) *cobra.Command {
	var from string
	create := refCommand("create NAME", fmt.Sprintf("Create a %s; no data is copied", kind), "Created",
		func(cmd *cobra.Command, name string) (*app.RefResult, error) {
			return c.env.CreateRef(cmd.Context(), kind, name, from)
		})
	create.Flags().StringVar(&from, "from", "", "the `REF` to start at, if not the current one")
	c.refFlag(create)
	remove := refCommand("delete NAME", fmt.Sprintf("Delete a %s; its files stay until gc takes them", kind), "Deleted",
		func(cmd *cobra.Command, name string) (*app.RefResult, error) {
			return c.env.DeleteRef(cmd.Context(), kind, name)
		})
	rename := refCommand("rename NAME NEW", fmt.Sprintf("Give a %s another name", kind), "Renamed to",
		func(cmd *cobra.Command, name string) (*app.RefResult, error) {
			return c.env.RenameRef(cmd.Context(), kind, name, cmd.Flags().Arg(1))
		})
	rename.Args = cobra.ExactArgs(2)

	cmd := listRefsCommand(c, kind, string(kind), short)
	cmd.GroupID = branchGroup
	cmd.AddCommand(listRefsCommand(c, kind, "list", "List the "+plural), create, rename, remove)
	return cmd
}

func listRefsCommand(c *cli, kind catalog.RefKind, use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, err := c.env.Refs(cmd.Context(), kind)
		if err != nil {
			return err
		}
		return show(format, result, aligned(func(w io.Writer) {
			for _, ref := range result.Refs {
				cells := []string{ref.Name, catalog.Short(ref.Commit)}
				if ref.Protected {
					cells[1] += "  protected"
				}
				if ref.Name == result.Current {
					cells[1] += "  current"
				}
				fmt.Fprintln(w, strings.Join(cells, "\t"))
			}
		}))
	}
	return cmd
}

type refChange func(cmd *cobra.Command, name string) (*app.RefResult, error)

func refCommand(use, short, done string, change refChange) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result, err := change(cmd, args[0])
		if err != nil {
			return err
		}
		return show(format, result, func(w io.Writer) {
			fmt.Fprintf(w, "%s %s %s at %s\n", done, result.Kind, result.Name, catalog.Short(result.Commit))
		})
	}
	return cmd
}
