package sqlflow

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/lakepact/lakepact/parsers/sql"
)

// probedText is written by TestProbedFunctions from what DuckDB does. A line has a function's name, and then its
// rule for no argument, for one, and so on. A last word "..." says that more arguments have the rule before it.
//
//go:embed probed.txt
var probedText string

var probedLines = sync.OnceValue(func() map[string][]string {
	lines := map[string][]string{}
	for line := range strings.Lines(probedText) {
		words := strings.Fields(line)
		lines[words[0]] = words[1:]
	}
	return lines
})

var probedRules = map[string]scalarRule{
	"never": {nulls: never}, "any": {nulls: withAny}, "first": {nulls: withFirst}, "all": {nulls: withAll},
	"some": {nulls: withSome}, "all?": {nulls: withAllAtMost}, "any+infinite": {nulls: withAny, finite: true},
}

// scalarRuleOf gives the rule of a call with these arguments, from the table of scalars or else from the probes.
func scalarRuleOf(name string, args []*sql.Expr) scalarRule {
	if rule, ok := scalars[name]; ok {
		return rule
	}
	words, count := probedLines()[name], len(args)
	if last := len(words) - 1; last > 0 && words[last] == "..." {
		count = min(count, last-1)
	}
	if count >= len(words) || slices.ContainsFunc(args, func(arg *sql.Expr) bool { return arg.Op == sql.Unpack }) {
		return scalarRule{}
	}
	rule := probedRules[words[count]]
	if rule.nulls == withFirst && args[0].Alias.Text != "" {
		rule.nulls = withSome // Named arguments come in any order.
	}
	rule.writes = true
	return rule
}
