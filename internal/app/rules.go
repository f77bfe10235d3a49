package app

import (
	"fmt"
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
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
	for _, info := range diag.Rules {
		if known = append(known, string(info.Rule)); len(names) == 0 || slices.Contains(names, string(info.Rule)) {
			result.Rules = append(result.Rules, DescribedRule{string(info.Rule), info.Level.String(), info.Summary, info.Explanation, info.Example})
		}
	}
	for _, name := range names {
		if nearest := diag.Nearest(name, known); slices.Contains(known, name) {
			continue
		} else if nearest != "" {
			return nil, fmt.Errorf("there is no rule named %q; did you mean %q?", name, nearest)
		}
		return nil, fmt.Errorf("there is no rule named %q; `lakepact rules` lists them", name)
	}
	return result, nil
}
