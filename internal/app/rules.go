package app

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/rules"
)

// RulesResult describes rules.
type RulesResult struct {
	Version int             `json:"version"`
	Rules   []DescribedRule `json:"rules"`
}

// DescribedRule is a rule with its default level.
type DescribedRule struct {
	Name        string `json:"name"`
	Level       string `json:"level"`
	Summary     string `json:"summary"`
	Explanation string `json:"explanation"`
	Example     string `json:"example"`
}

// Rules describes the named rules, or all.
func Rules(names ...string) (*RulesResult, error) {
	result := &RulesResult{Version: formatVersion}
	var known []string
	for _, info := range rules.All() {
		known = append(known, string(info.Name))
		if len(names) == 0 || slices.Contains(names, string(info.Name)) {
			result.Rules = append(result.Rules, DescribedRule{string(info.Name), info.Level.String(), info.Summary, info.Explanation, info.Example})
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no rule named %q%s", name, cmp.Or(diag.DidYouMean(name, known), "; `lakepact rules` lists them"))
		}
	}
	return result, nil
}
