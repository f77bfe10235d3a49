// Command lakepact checks data contracts, runs pipelines and manages their catalog.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/diskfull"
	"github.com/lakepact/lakepact/internal/duck"
)

// errFindings ends a command with status 1 when its output has already said why.
var errFindings = errors.New("findings")

func main() {
	duck.ServeBinder()
	os.Exit(execute())
}

func execute() (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			if os.Getenv("LAKEPACT_DEBUG") != "" {
				panic(cause)
			}
			fmt.Fprintf(os.Stderr, "lakepact: internal error: %v\nThis is a bug. LAKEPACT_DEBUG=1 shows where.\n", cause)
			status = 2
		}
	}()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt ends the process at once.
	context.AfterFunc(ctx, stop)

	offerValidator()
	root := rootCommand()
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	}
	failure, interrupted := app.FailureOf(err), errors.Is(err, context.Canceled)
	failure.Message = fmt.Sprint(diskfull.Name(err))
	if interrupted {
		failure.Message = "interrupted"
	}
	if root.Flag("error-format").Value.String() == "json" {
		_ = json.NewEncoder(os.Stderr).Encode(failure) // There is nowhere else to say so.
	} else {
		fmt.Fprintln(os.Stderr, "lakepact:", failure.Message)
	}
	if interrupted || app.IsRefusal(err) {
		return 1
	}
	return 2
}

// Groups of commands in the help.
const (
	contractGroup = "contracts"
	tableGroup    = "tables"
	branchGroup   = "branches"
	serverGroup   = "servers"
)

var commands []func(*cli) *cobra.Command

// register adds a command. Each file calls it from init.
func register(command func(*cli) *cobra.Command) { commands = append(commands, command) }

func rootCommand() *cobra.Command {
	c := &cli{}
	root := &cobra.Command{
		Use:               "lakepact",
		Short:             "Check data contracts, and publish a run's tables all at once or not at all",
		Version:           app.Build(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: c.start,
	}
	root.SetVersionTemplate("lakepact {{.Version}}\n")
	root.PersistentFlags().StringVarP(&c.dir, "directory", "C", ".", "work as if started in `DIR`")
	root.PersistentFlags().StringVar(&c.env.Catalog, "catalog", "", "the catalog's folder or `URL` (LAKEPACT_CATALOG)")
	root.PersistentFlags().Var(&choice{"text", []string{"text", "json"}}, "error-format", "how to print an error")
	root.PersistentFlags().IntVar(&c.stopWith, "stop-with", 0, "stop when the pipe with this descriptor is written to or closed")
	root.Flag("stop-with").Hidden = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddGroup(
		&cobra.Group{ID: contractGroup, Title: "Contracts and runs:"}, &cobra.Group{ID: tableGroup, Title: "Tables:"},
		&cobra.Group{ID: branchGroup, Title: "Branches:"}, &cobra.Group{ID: serverGroup, Title: "Servers:"})
	for _, command := range commands {
		root.AddCommand(command(c))
	}
	for _, cmd := range root.Commands() {
		explainArguments(cmd)
	}
	c.addCompletions(root)
	return root
}

// explainArguments adds a command's usage to its error for wrong arguments, and does so for its subcommands.
func explainArguments(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w; the usage is `%s`", err, cmd.UseLine())
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
}
