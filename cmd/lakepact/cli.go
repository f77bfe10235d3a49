package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lakepact/lakepact/internal/app"
)

// cli holds the flags that commands share.
type cli struct {
	dir string
	env app.Env
	// stopWith is the descriptor of a pipe from the program that started this one, or 0.
	stopWith int
}

func (c *cli) start(cmd *cobra.Command, _ []string) (err error) {
	if c.stopWith != 0 {
		cmd.SetContext(untilReadable(cmd.Context(), c.stopWith))
	}
	c.env.Catalog = cmp.Or(c.env.Catalog, os.Getenv("LAKEPACT_CATALOG"))
	c.env.Ref = cmp.Or(c.env.Ref, os.Getenv("LAKEPACT_REF"))
	c.env.Log = os.Stderr
	c.env.Dir, err = filepath.Abs(c.dir)
	return err
}

// untilReadable ends a context when a pipe is written to or closed, which it is however its writer dies.
func untilReadable(ctx context.Context, descriptor int) context.Context {
	syscall.CloseOnExec(descriptor)
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = os.NewFile(uintptr(descriptor), "pipe").Read(make([]byte, 1))
	}()
	return ctx
}

// refFlag adds --ref, for a command that reads or writes tables.
func (c *cli) refFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.env.Ref, "ref", "", "the branch, tag or commit, if not the last checkout (LAKEPACT_REF)")
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// choiceFlag adds a flag that takes one of the allowed words, and starts as initial.
func choiceFlag(cmd *cobra.Command, name, initial, usage string, allowed ...string) *choice {
	flag := &choice{initial, allowed}
	cmd.Flags().Var(flag, name, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return flag
}

// formatFlag adds --format. The first format is the default; with none given they are text and json.
func formatFlag(cmd *cobra.Command, formats ...string) *choice {
	if len(formats) == 0 {
		formats = []string{"text", "json"}
	}
	return choiceFlag(cmd, "format", formats[0], "how to print the result", formats...)
}

// show prints a result on standard output: as JSON if the format says so, else through text.
func show(format *choice, result any, text func(w io.Writer)) error {
	if format.value == "json" {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	var out strings.Builder
	text(&out)
	_, err := io.WriteString(os.Stdout, out.String())
	return err
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func wantsColor(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }
