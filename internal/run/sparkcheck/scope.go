package sparkcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
)

// A place is where a field's values are: an expression over the rows of a FROM clause that meet a condition.
// The items of a list or map are rows of their own.
// key lists the expressions of the row's primary key, each after a comma.
type place struct{ from, where, value, key string }

// of returns the place of one of the parts of the field that is at p.
func (p place) of(parent, part *checklist.Field) place {
	if parent.To.Type.Kind != contract.Struct {
		depth := strings.Count(p.from, "explode(") // The row's other columns come along, so each level needs a name of its own.
		p = place{fmt.Sprintf("(SELECT *, explode(%s) AS item%d FROM %s)", items(parent, p.value), depth, p.from), "true", fmt.Sprint("item", depth), p.key}
	}
	if parent.To.Type.Kind != contract.List {
		p.where, p.value = p.where+" AND "+p.value+" IS NOT NULL", member(p.value, part)
	}
	return p
}

// A probe finds the values that break a rule: those at its place.
type probe struct {
	rule *checklist.Rule
	place
}

// probes lists the probes of a field and of its parts.
func probes(f *checklist.Field, at place) []probe {
	var all []probe
	add := func(rule *checklist.Rule, condition, shown string) {
		all = append(all, probe{rule, place{at.from, at.where + " AND " + condition, shown, at.key}})
	}
	cast := at.value
	if !f.To.Type.Kind.IsNested() || f.From.Kind == contract.Null {
		cast = lenientCast(f, at.value)
	}
	if condition := misfit(f, at.value); condition != "" {
		add(f.Misfit, condition, at.value)
	}
	for _, rule := range f.Nulls {
		add(rule, at.value+" IS NULL", "CAST(NULL AS STRING)")
	}
	for _, rule := range f.Values {
		add(rule, "NOT ("+holds(rule.Constraint, f.To.Type, cast)+")", cast)
	}
	for _, part := range f.Fields {
		all = append(all, probes(part, at.of(f, part))...)
	}
	return all
}

// keyValues selects a key's values as k0, k1 and so on, from the rows in which none is null.
func keyValues(key checklist.Key, column func(*checklist.Field) place) string {
	var at place
	var values, present []string
	for i, f := range key.Fields {
		path := append(slices.Clip(key.Within), f)
		at = column(path[0])
		for depth, part := range path[1:] {
			at = at.of(path[depth], part)
		}
		values, present = append(values, fmt.Sprintf("%s AS k%d", lenientCast(f, at.value), i)), append(present, fmt.Sprintf("k%d IS NOT NULL", i))
	}
	return fmt.Sprintf("SELECT * FROM (SELECT %s FROM %s WHERE %s) WHERE %s", strings.Join(values, ", "), at.from, at.where, strings.Join(present, " AND "))
}
