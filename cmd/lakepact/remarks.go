package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lakepact/lakepact/internal/catalog"
)

// remarkFlags adds the flags that say more of the commit that a command makes.
func remarkFlags(cmd *cobra.Command, remarks *catalog.Remarks) {
	cmd.Flags().StringVar(&remarks.Body, "body", "", "`TEXT` to keep with the commit, below its message")
	propertyFlag(cmd, &remarks.Properties, "keep `NAME=VALUE` with the commit")
}

func propertyFlag(cmd *cobra.Command, properties *map[string]string, usage string) {
	*properties = map[string]string{}
	cmd.Flags().Func("property", usage, func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("it takes NAME=VALUE")
		}
		(*properties)[name] = value
		return nil
	})
}
