package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// addParameters reads a file of parameters, if one is named, which keeps secrets and long values off the command line.
// It leaves out those that are given already.
func (c *cli) addParameters(parameters *[]string, path string) (err error) {
	var text []byte
	switch path {
	case "":
		return nil
	case "-":
		text, err = io.ReadAll(os.Stdin)
	default:
		text, err = os.ReadFile(c.env.Abs(path))
	}
	if err != nil {
		return fmt.Errorf("--params: %w", err)
	}
	var values map[string]string
	if json.Unmarshal(text, &values) != nil {
		return errors.New(`--params takes a JSON object of strings, such as {"floor": "18"}`) // The cause may quote a secret.
	}
	for name, value := range values {
		if strings.Contains(name, "=") {
			return fmt.Errorf("--params: no parameter can be named %q", name)
		}
		if !slices.ContainsFunc(*parameters, func(given string) bool { return strings.HasPrefix(given, name+"=") }) {
			*parameters = append(*parameters, name+"="+value)
		}
	}
	return nil
}
