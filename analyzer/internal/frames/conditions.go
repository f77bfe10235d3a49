package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// test is what a boolean result proves about a row, when true and when false.
type test struct{ yes, no proof }

type proof struct {
	limits []limit
	// vague are the columns that are restricted in ways not understood.
	vague []int
}

// limit says that a column is not null. values, if set, narrows what it holds.
type limit struct {
	id     int
	values func(contract.Type, facts.Values) facts.Values
}

func notNull(ids []int) []limit {
	limits := make([]limit, len(ids))
	for i, id := range ids {
		limits[i].id = id
	}
	return limits
}

func (c *column) proofs() test {
	if c.test != nil {
		return *c.test
	}
	either := proof{notNull(c.needs), c.mentions}
	return test{either, either}
}

func (p proof) and(q proof) proof {
	return proof{slices.Concat(p.limits, q.limits), union(p.vague, q.vague)}
}

func (p proof) proves(id int) bool {
	return slices.ContainsFunc(p.limits, func(l limit) bool { return l.id == id })
}

func (p proof) or(q proof) proof {
	either := proof{vague: union(p.vague, q.vague)}
	for _, l := range slices.Concat(p.limits, q.limits) {
		if p.proves(l.id) && q.proves(l.id) && !either.proves(l.id) {
			either.limits = append(either.limits, limit{id: l.id})
		}
		either.vague = union(either.vague, []int{l.id})
	}
	return either
}

// negation is "not c", for a boolean c.
func negation(c *column) *column {
	result, t := derived(c), c.proofs()
	result.Type, result.test = c.Type, &test{t.no, t.yes}
	return result
}

// logical is "a & b" or "a | b" for booleans, where a null may be absorbed.
func logical(op string, a, b *column) *column {
	result, x, y := derived(a, b), a.proofs(), b.proofs()
	if result.needs = nil; a.is(contract.Bool) && b.is(contract.Bool) {
		result.Type = a.Type
	}
	if op == "&" {
		result.test = &test{x.yes.and(y.yes), x.no.or(y.no)}
	} else {
		result.test = &test{x.yes.or(y.yes), x.no.and(y.no)}
	}
	return result
}

// nullTest is "c is null", or the opposite.
func nullTest(c *column, null bool) *column {
	result := derived(c).withNulls(facts.NeverNull, nil)
	result.Type, result.needs = contract.Of(contract.Bool), nil
	present, missing := proof{limits: notNull(c.needs)}, proof{vague: c.mentions}
	if c.id == 0 {
		present.vague = c.mentions
	}
	if result.test = (&test{present, missing}); null {
		result.test = &test{missing, present}
	}
	return result
}

var (
	mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
	opposite = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
)

// comparison is a comparison that is null where an operand is.
func comparison(op string, a, b *column) *column {
	result := derived(a, b)
	result.Type = contract.Of(contract.Bool)
	if a.id == 0 {
		op, a, b = mirrored[op], b, a
	}
	if literal, ok := b.literal(); ok && a.id != 0 && comparesExactly(a, b) {
		result.test = &test{compared(a, op, literal), compared(a, opposite[op], literal)}
		if a.is(contract.Float64) {
			// Libraries differ on which comparisons a NaN fails.
			result.test.no = proof{notNull(a.needs), a.mentions}
		}
	}
	return result
}

// comparesExactly reports whether a literal is compared with c's values as they are.
func comparesExactly(c, literal *column) bool {
	kind := c.Type.Kind
	return kind == literal.Type.Kind && (kind == contract.String || kind == contract.Float64 || kind == contract.Bool) ||
		(kind.IsInteger() || kind == contract.Float64) && literal.is(contract.Int64)
}

func compared(c *column, op string, literal contract.Value) proof {
	narrow := func(t contract.Type, v facts.Values) facts.Values {
		switch op {
		case "!=":
			return v.Except(t, facts.Literal{Value: literal})
		case "==":
			return v.Among(t, facts.Literal{Value: literal})
		}
		return v.Bounded(t, op, literal)
	}
	return proof{limits: []limit{{c.id, narrow}}}
}

// membership is "c is one of options". When it is true, c is not null unless options holds a null.
func membership(c *column, options value) *column {
	result := derived(c)
	result.Type, result.needs = contract.Of(contract.Bool), nil
	vague := proof{vague: c.mentions}
	result.test = &test{vague, vague}
	all, ok := members(options)
	result.Traced = result.Traced && ok
	allowed, exact := []facts.Literal{}, c.id != 0
	for _, option := range all {
		o := asScalar(option)
		if o == nil || o.Nulls != facts.NeverNull || o.is(contract.Float64) {
			return result
		}
		literal, known := o.literal()
		allowed, exact = append(allowed, facts.Literal{Value: literal}), exact && known && comparesExactly(c, o)
	}
	if ok {
		result.test.yes.limits = notNull(c.needs)
	}
	if ok && exact {
		result.test.yes = proof{limits: []limit{{c.id, func(t contract.Type, v facts.Values) facts.Values { return v.Among(t, allowed...) }}}}
	}
	return result
}

// under is c in the rows where p holds.
func (c *column) under(p proof, why *facts.Cause) *column {
	if len(c.gaps) > 0 && !slices.ContainsFunc(c.gaps, func(id int) bool { return !p.proves(id) }) {
		c = c.withNulls(facts.NeverNull, nil)
	}
	for _, l := range p.limits {
		if l.id != c.id || l.id == 0 {
			continue
		}
		if c = c.withNulls(facts.NeverNull, nil); l.values != nil {
			c = c.clone()
			c.Values = l.values(c.Type, c.Values)
		}
	}
	if slices.Contains(p.vague, c.id) || slices.ContainsFunc(c.mentions, func(id int) bool { return slices.Contains(p.vague, id) }) {
		c = c.sifted(why)
	}
	return c
}

// where keeps the rows of s in which condition is true.
func (s *shape) where(condition *column, at diag.Location) *shape {
	why := cause(at, "what this condition proves is not known")
	t, p := s.subset(), condition.proofs().yes
	if !condition.Traced {
		t = t.each(func(c *column) *column { return c.sifted(why) })
	}
	return t.each(func(c *column) *column { return c.under(p, why) })
}

// withoutNulls keeps the rows in which none of these columns is null.
func (s *shape) withoutNulls(columns []*column) *shape {
	present := map[int]bool{}
	for _, c := range columns {
		present[c.id] = c.id != 0
	}
	return s.subset().each(func(c *column) *column {
		if present[c.id] {
			return c.withNulls(facts.NeverNull, nil)
		}
		return c
	})
}

// choice is "yes if condition else no", of type t. It takes no where the condition is null.
func choice(t contract.Type, condition, yes, no *column, at diag.Location) *column {
	why, proofs := cause(at, "what this condition proves is not known"), condition.proofs()
	yes = yes.under(proofs.yes, why)
	if condition.Nulls != facts.NeverNull {
		proofs.no = proof{vague: condition.mentions}
	}
	result, all := mixture(t, yes, no.under(proofs.no, why)), derived(yes, no, condition)
	result.Sources, result.Traced = all.Sources, all.Traced
	result.Copy = result.Copy && len(result.Sources) == 1
	result.extent, result.mentions = all.extent, all.mentions
	return result
}

// coalesced is the first of parts that is not null, of type t.
func coalesced(t contract.Type, parts ...*column) *column {
	present := slices.ContainsFunc(parts, func(c *column) bool { return c.Nulls == facts.NeverNull })
	open := slices.ContainsFunc(parts, func(c *column) bool { return c.Nulls == facts.NullsUnknown })
	reached := parts
	if i := slices.IndexFunc(parts, func(c *column) bool { return c.Nulls == facts.NeverNull }); i >= 0 {
		reached = parts[:i+1]
	}
	result := mixture(t, parts...)
	result.Values = mixture(t, reached...).Values
	switch {
	case present:
		return result.withNulls(facts.NeverNull, nil)
	case open:
		return result.withNulls(facts.NullsUnknown, nil)
	}
	return result
}
