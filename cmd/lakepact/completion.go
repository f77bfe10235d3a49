package main

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

// patience is how long a key press may wait for a catalog.
const patience = 3 * time.Second

// words lists what may be typed somewhere. A failure gives none, as the shell has no place to show it.
type words func(context.Context, app.Env) []string

func refNames(kinds ...catalog.RefKind) words {
	return func(ctx context.Context, env app.Env) (names []string) {
		for _, kind := range kinds {
			if result, err := env.Refs(ctx, kind); err == nil {
				for _, ref := range result.Refs {
					names = append(names, ref.Name)
				}
			}
		}
		return names
	}
}

func projectNames(pick func(app.Names) []string) words {
	return func(ctx context.Context, env app.Env) []string {
		names, _ := env.Names(ctx)
		return pick(names)
	}
}

var (
	anyRef    = refNames(catalog.Branch, catalog.Tag)
	anyBranch = refNames(catalog.Branch)
	anyModel  = projectNames(func(n app.Names) []string { return n.Models })
	anyTable  = projectNames(func(n app.Names) []string { return n.Tables })

	flagWords = map[string]words{
		"ref": anyRef, "from": anyRef, "to": anyRef, "into": anyBranch,
		"table": anyTable, "select": anyModel, "preview": anyModel,
		"schema": projectNames(func(n app.Names) []string { return slices.Concat(n.Schemas, n.Models) }),
		"param":  projectNames(func(n app.Names) []string { return n.Parameters }),
	}
	argumentWords = map[string]words{
		"checkout": anyRef, "log": anyRef, "diff": anyRef, "merge": anyRef,
		"branch delete": anyBranch, "branch protect": anyBranch, "branch unprotect": anyBranch,
		"branch rename": anyBranch, "tag rename": refNames(catalog.Tag), "tables": anyTable,
		"tag delete": refNames(catalog.Tag),
		"describe":   anyTable, "infer": anyTable, "lineage": anyTable, "drop": anyTable, "revert": anyTable,
		"delete": anyTable, "compact": anyTable,
	}
)

// addCompletions teaches the shell the names that a command and those below it take.
func (c *cli) addCompletions(cmd *cobra.Command) {
	for name, list := range flagWords {
		if cmd.Flags().Lookup(name) != nil {
			// It fails only for a flag that has its own already.
			_ = cmd.RegisterFlagCompletionFunc(name, c.complete(list))
		}
	}
	_, path, _ := strings.Cut(cmd.CommandPath(), " ")
	if list := argumentWords[path]; list != nil {
		cmd.ValidArgsFunction = c.complete(list)
	}
	for _, below := range cmd.Commands() {
		c.addCompletions(below)
	}
}

func (c *cli) complete(list words) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if c.start(cmd, args) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		c.env.Log = io.Discard
		ctx, cancel := context.WithTimeout(cmp.Or(cmd.Context(), context.Background()), patience)
		defer cancel()
		// A tab or a line break in a name would be read as part of the shell's protocol.
		return slices.DeleteFunc(list(ctx, c.env), func(word string) bool {
			return !strings.HasPrefix(word, typed) || strings.ContainsAny(word, "\t\r\n")
		}), cobra.ShellCompDirectiveNoFileComp
	}
}
