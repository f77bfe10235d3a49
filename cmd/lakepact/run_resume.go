package main

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lakepact/lakepact/internal/app"
	"github.com/lakepact/lakepact/internal/catalog"
)

// resumeCommand spells the command that goes on from a failed run. It repeats the options, since without them
// a dry run would publish, and another branch would be written. An option that may hold a secret is only named.
func resumeCommand(flags *pflag.FlagSet, path string, result *app.RunResult) string {
	words := []string{"run"}
	if path != "" {
		words = append(words, path)
	}
	words = append(words, "--resume", result.Run, "--ref", result.Target)
	var unprinted []string
	flags.Visit(func(flag *pflag.Flag) {
		for _, value := range flagValues(flag) {
			option := "--" + flag.Name
			parameter, _, _ := strings.Cut(value, "=")
			switch {
			case flag.Hidden || option == "--resume" || option == "--ref" || option == "--each": // The run has recorded its values.
			case option == "--catalog" || option == "--spark":
				unprinted = append(unprinted, option)
			case option == "--param" && slices.Contains(result.SecretNames, parameter):
				unprinted = append(unprinted, option+" "+parameter)
			case flag.NoOptDefVal == "":
				words = append(words, option, value)
			case value == flag.NoOptDefVal:
				words = append(words, option)
			}
		}
	})
	line := catalog.CommandLine(words...)
	if len(unprinted) > 0 {
		line += "  # and the same " + strings.Join(unprinted, ", ")
	}
	return line
}

func flagValues(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}
