package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
)

func init() { register(namespaceCommand) }

func namespaceCommand(c *cli) *cobra.Command {
	list := func(use, short string) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
		c.refFlag(cmd)
		format := formatFlag(cmd)
		cmd.RunE = func(cmd *cobra.Command, _ []string) error {
			result, err := c.env.Namespaces(cmd.Context())
			if err != nil {
				return err
			}
			return show(format, result, func(w io.Writer) {
				for _, name := range result.Namespaces {
					fmt.Fprintln(w, name)
				}
			})
		}
		return cmd
	}
	change := func(use, short, done string, do func(app.Env, context.Context, string) (*app.NamespacesResult, error)) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
		c.refFlag(cmd)
		format := formatFlag(cmd)
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			result, err := do(c.env, cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return show(format, result, func(w io.Writer) { fmt.Fprintln(w, done, "namespace", args[0]) })
		}
		return cmd
	}
	cmd := list("namespace", "List, create or delete namespaces")
	cmd.GroupID = tableGroup
	cmd.AddCommand(
		list("list", "List the namespaces"),
		change("create NAME", "Declare a namespace, on every branch; a table needs no such declaration", "Created", app.Env.CreateNamespace),
		change("delete NAME", "Delete a namespace that holds no table at the ref", "Deleted", app.Env.DeleteNamespace))
	return cmd
}
