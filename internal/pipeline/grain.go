package pipeline

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Keys lists the keys that a contract declares: the primary one, and then each unique column. A warning promises nothing, and is left out.
func Keys(c contract.Contract) (keys [][]string) {
	if primary := c.PrimaryKey(); len(primary) > 0 {
		keys = append(keys, primary)
	}
	for _, column := range c.Columns {
		isUnique := slices.ContainsFunc(column.Constraints, func(c contract.Constraint) bool { return c.Kind == contract.Unique && !c.Warn })
		if isUnique && (len(keys) == 0 || !slices.Equal(keys[0], []string{column.Name})) {
			keys = append(keys, []string{column.Name})
		}
	}
	return keys
}

// declaredGrain takes a contract that declares any key to declare them all.
func declaredGrain(c contract.Contract) (grain facts.Grain) {
	for _, names := range Keys(c) {
		first, _ := c.Column(names[0])
		grain.Keys, grain.Closed = append(grain.Keys, facts.Key{Columns: names, Nullable: first.Nullable && !first.Has(contract.PrimaryKey)}), true
	}
	return grain
}

// modelGrain adds the inferred keys to the declared ones, where readers see what is inferred. Those of one run's rows
// say nothing of a table that keeps earlier ones.
func modelGrain(m *Model, c contract.Contract, inferred facts.Grain) facts.Grain {
	grain := declaredGrain(c)
	if !c.AllowExtra || m.Strategy.Incremental() {
		return grain
	}
	if len(c.Columns) == 0 {
		return inferred
	}
	for _, key := range inferred.Keys {
		if !slices.ContainsFunc(grain.Keys, func(declared facts.Key) bool { return slices.Equal(declared.Columns, key.Columns) }) {
			grain.Keys = append(grain.Keys, key)
		}
	}
	return grain
}

// GrainText says in a sentence what one row of a table stands for. It is "" if no key is known.
func GrainText(keys []facts.Key) string {
	var phrases []string
	for _, key := range keys {
		if len(key.Columns) == 0 {
			return "It has at most one row."
		}
		phrase := "for each " + english.WordSeries(key.Columns, "and")
		if key.Nullable {
			phrase += ", nulls aside"
		}
		phrases = append(phrases, phrase)
	}
	if len(phrases) == 0 {
		return ""
	}
	return "It has one row " + strings.Join(phrases, "; also ") + "."
}
