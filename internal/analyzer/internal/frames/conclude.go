package frames

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// conclude gathers the findings, given the table that the model returns.
func (in *Interpreter) conclude(s *Shape) facts.Inference {
	s = s.MapColumns(in.untested)
	result := facts.Inference{
		Output: s.table(), Problems: diag.Sort(in.problems), Mismatches: diag.Sort(in.mismatches), ReadsAll: slices.Sorted(maps.Keys(in.readsAll)),
	}
	result.Steps = in.Trace.finish(s)
	result.Reads = facts.SortRefs(slices.Collect(maps.Keys(in.reads)))
	if len(result.Problems) > 0 {
		result.Output = s.Without(in.missed...).Opened(nil).table()
	} else {
		in.warnOfUndoneJoins(s)
		result.Lost, result.Hazards = s.lost(), in.hazards
		if in.Grain {
			result.Output.Grain, result.Keys = s.keys(in.DeclaredKeys)
		}
	}
	outputs := map[*Label]string{}
	for _, c := range s.Columns {
		if c.Label != nil && in.code == nil {
			outputs[c.Label] = c.Name
		}
	}
	for _, u := range in.uses {
		u.Output = outputs[u.label]
		if u.label != nil {
			u.Fields, u.Origin = u.label.fields, u.label.origin
		}
		result.Uses = append(result.Uses, u.Use)
	}
	for _, c := range in.tied {
		result.Ties = append(result.Ties, tieOf(c, outputs))
	}
	result.Uses, result.Places = firstAtEach(result.Uses, meaningOf), in.concludePlaces(outputs)
	result.Scopes = firstAtEach(in.scopes, func(s facts.Scope) diag.Location { return s.At })
	result.Variables = firstAtEach(in.variables, func(v facts.Variable) diag.Location { return v.At })
	return result
}

// untested is c without the claims that the code's own tests of it may have ruled out.
func (in *Interpreter) untested(c *Column) *Column {
	if in.tested[c.Label] {
		return c.Filtered(Because(in.Function.Name.At.In(in.File), "what this function's own tests of %q prove is not followed", c.Name))
	}
	return c
}

// lost says why s is not wholly known.
func (s *Shape) lost() *facts.Cause {
	if s.Open && s.Why != nil {
		return s.Why
	}
	var nulls *facts.Cause
	for _, c := range s.Columns {
		switch {
		case !c.Type.Known() && c.Why != nil:
			return c.Why
		case !c.Type.Known() && c.At.File != "":
			return Because(c.At, "the type of %q is not known here", c.Name)
		case c.Nulls == facts.NullsUnknown:
			nulls = cmp.Or(nulls, c.Why)
		}
	}
	return nulls
}

// meaning tells apart the uses at one place, such as the key of a join, which names a column of each side.
type meaning struct {
	at, origin, field diag.Location
	input             contract.ColumnRef
}

func meaningOf(u facts.Use) meaning {
	return meaning{at: u.At, origin: u.Origin, field: cmp.Or(u.Fields...), input: u.Input}
}

// firstAtEach drops the repeats that loops and calls make.
func firstAtEach[T any, K comparable](all []T, at func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		repeat := seen[at(item)]
		seen[at(item)] = true
		return repeat
	})
}
