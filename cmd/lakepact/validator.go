package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/framecheck"
)

func init() { register(validatorCommand) }

func validatorCommand(*cli) *cobra.Command {
	cmd := &cobra.Command{Use: "frame-validator", Short: "Serve Python's lakepact.validate", Hidden: true, Args: cobra.NoArgs}
	protocol := cmd.Flags().Int("protocol", 0, "the version of the messages")
	descriptors := cmd.Flags().IntSlice("files", nil, "the descriptors of the shared files")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *protocol != framecheck.Protocol {
			return fmt.Errorf("this executable speaks protocol %d and the Python package %d; install both from one wheel", framecheck.Protocol, *protocol)
		}
		// There is nothing to tidy, and a read of standard input would not notice the context's end.
		signal.Reset(os.Interrupt, syscall.SIGTERM)
		// Little stays alive between pieces, so the collector would otherwise run after every few.
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(512 << 20)
		var files []*os.File
		for _, descriptor := range *descriptors {
			files = append(files, os.NewFile(uintptr(descriptor), "shared"))
		}
		return framecheck.Serve(cmd.Context(), os.Stdin, os.Stdout, files...)
	}
	return cmd
}

// offerValidator has lakepact.validate use this executable in the models that it runs, unless the user has named another.
func offerValidator() {
	const variable = "LAKEPACT_EXECUTABLE"
	if os.Getenv(variable) != "" {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = os.Setenv(variable, self) // Without it, Python looks on PATH.
	}
}
