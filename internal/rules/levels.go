package rules

import (
	"slices"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/source"
)

// Levels are those that a settings file can choose for a rule.
var Levels = []diag.Severity{diag.Error, diag.Warning, diag.Info, diag.Off}

// ChooseLevel notes the level that a settings file gives a rule, or says what is wrong with either word.
func ChooseLevel(chosen map[diag.Rule]diag.Severity, file string, rule, level source.Text, isGiven bool) []diag.Diagnostic {
	var names []string
	for _, level := range Levels {
		names = append(names, level.String())
	}
	switch i := slices.Index(names, level.Value); {
	case Named(diag.Rule(rule.Value)) == nil:
		unknown := diag.New(diag.Syntax, rule.At.In(file), "unknown rule %q", rule.Value).WithHelp("lakepact rules lists them")
		return []diag.Diagnostic{unknown.Suggest(rule.Value, Names(), diag.Verbatim)}
	case i >= 0:
		chosen[diag.Rule(rule.Value)] = Levels[i]
	case isGiven:
		return []diag.Diagnostic{diag.UnknownWord(level.At.In(file), "level", level.Value, names)}
	}
	return nil
}
