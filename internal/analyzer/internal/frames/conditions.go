package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Test is what a boolean result proves about a row, when true and when false.
type Test struct{ Yes, No Proof }

// Proof is what is known of the rows in which a condition has one result.
type Proof struct {
	Limits []Limit
	// Unclear are the columns that are restricted in ways not understood.
	Unclear []int
}

// Limit says that a column is not null. values, if set, narrows what it holds.
type Limit struct {
	id     int
	values func(contract.Type, facts.Values) facts.Values
}

// NotNull says that none of these columns is null.
func NotNull(ids []int) []Limit {
	limits := make([]Limit, len(ids))
	for i, id := range ids {
		limits[i].id = id
	}
	return limits
}

// Proofs returns what a boolean c proves, when true and when false.
func (c *Column) Proofs() Test {
	if c.Test != nil {
		return *c.Test
	}
	either := Proof{NotNull(c.Needs), c.Mentions}
	return Test{either, either}
}

func (p Proof) and(q Proof) Proof {
	return Proof{slices.Concat(p.Limits, q.Limits), union(p.Unclear, q.Unclear)}
}

func (p Proof) proves(id int) bool {
	return slices.ContainsFunc(p.Limits, func(l Limit) bool { return l.id == id })
}

func (p Proof) or(q Proof) Proof {
	either := Proof{Unclear: union(p.Unclear, q.Unclear)}
	for _, l := range slices.Concat(p.Limits, q.Limits) {
		if p.proves(l.id) && q.proves(l.id) && !either.proves(l.id) {
			either.Limits = append(either.Limits, Limit{id: l.id})
		}
		either.Unclear = union(either.Unclear, []int{l.id})
	}
	return either
}

// Negation is "not c", for a boolean c.
func Negation(c *Column) *Column {
	result, t := derived(c), c.Proofs()
	result.Type, result.Test = c.Type, &Test{t.No, t.Yes}
	result.noteNegation(c)
	result.doubts = c.negatedDoubts()
	return result
}

// Logical is "a & b" or "a | b" for booleans, where a null may be absorbed.
func Logical(op string, a, b *Column) *Column {
	result, x, y := derived(a, b), a.Proofs(), b.Proofs()
	result.Needs, result.doubts = nil, joinedDoubts(op, a, b)
	result.noteLogic(op, a, b)
	if a.Is(contract.Bool) && b.Is(contract.Bool) {
		result.Type = a.Type
	}
	if op == "&" {
		result.Test = &Test{x.Yes.and(y.Yes), x.No.or(y.No)}
	} else {
		result.Test = &Test{x.Yes.or(y.Yes), x.No.and(y.No)}
	}
	return result
}

// NullTest is "c is null", or the opposite.
func NullTest(c *Column, null bool) *Column {
	result := derived(c).WithNulls(facts.NeverNull, nil)
	result.Type, result.Needs = contract.Of(contract.Bool), nil
	result.noteNullTest(null)
	mindNulls(c)
	present, missing := Proof{Limits: NotNull(c.Needs)}, Proof{Unclear: c.Mentions}
	if c.ID == 0 {
		present.Unclear = c.Mentions
	}
	result.Test = &Test{present, missing}
	if null {
		result.Test = &Test{missing, present}
	}
	return result
}

var (
	Mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
	opposite = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
)

// Comparison is a comparison that is null where an operand is.
func Comparison(op string, a, b *Column) *Column {
	result := derived(a, b)
	result.Type = contract.Of(contract.Bool)
	result.noteComparison(op, a, b)
	if a.ID == 0 {
		op, a, b = Mirrored[op], b, a
	}
	if literal, ok := b.literal(); ok && a.ID != 0 && comparesExactly(a, b) {
		result.Test = &Test{compared(a, op, literal), compared(a, opposite[op], literal)}
		if a.Is(contract.Float64) {
			// Libraries differ on which comparisons a NaN fails.
			result.Test.No = Proof{NotNull(a.Needs), a.Mentions}
		}
	}
	return result
}

// comparesExactly reports whether a literal is compared with c's values as they are.
func comparesExactly(c, literal *Column) bool {
	kind := c.Type.Kind
	return kind == literal.Type.Kind && (kind == contract.String || kind == contract.Float64 || kind == contract.Bool) ||
		(kind.IsInteger() || kind == contract.Float64) && literal.Is(contract.Int64)
}

func compared(c *Column, op string, literal contract.Value) Proof {
	narrow := func(t contract.Type, v facts.Values) facts.Values {
		switch op {
		case "!=":
			return v.Except(t, facts.Literal{Value: literal})
		case "==":
			return v.Among(t, facts.Literal{Value: literal})
		}
		return v.Bounded(t, op, literal)
	}
	return Proof{Limits: []Limit{{c.ID, narrow}}}
}

// Membership is "c is one of options". When it is true, c is not null unless options holds a null.
func Membership(c *Column, options Value) *Column {
	result := derived(c)
	result.Type, result.Needs = contract.Of(contract.Bool), nil
	vague := Proof{Unclear: c.Mentions}
	result.Test = &Test{vague, vague}
	all, ok := MembersOf(options)
	result.Traced = result.Traced && ok
	if len(all) == 1 {
		result.formula.marks = true
	}
	allowed, exact := []facts.Literal{}, c.ID != 0
	for _, option := range all {
		o := AsScalar(option)
		if o == nil || o.Nulls != facts.NeverNull || o.Is(contract.Float64) {
			return result
		}
		literal, known := o.literal()
		allowed, exact = append(allowed, facts.Literal{Value: literal}), exact && known && comparesExactly(c, o)
	}
	if ok {
		result.Test.Yes.Limits = NotNull(c.Needs)
	}
	if ok && exact {
		result.Test.Yes = Proof{Limits: []Limit{{c.ID, func(t contract.Type, v facts.Values) facts.Values { return v.Among(t, allowed...) }}}}
	}
	return result
}

// Under is c in the rows where p holds.
func (c *Column) Under(p Proof, why *facts.Cause) *Column {
	if len(c.gaps) > 0 && !slices.ContainsFunc(c.gaps, func(id int) bool { return !p.proves(id) }) {
		c = c.WithNulls(facts.NeverNull, nil)
	}
	for _, l := range p.Limits {
		if l.id != c.ID || l.id == 0 {
			continue
		}
		c = c.WithNulls(facts.NeverNull, nil)
		if l.values != nil {
			c = c.Clone()
			c.Values = l.values(c.Type, c.Values)
		}
	}
	if slices.Contains(p.Unclear, c.ID) || slices.ContainsFunc(c.Mentions, func(id int) bool { return slices.Contains(p.Unclear, id) }) {
		c = c.Filtered(why)
	}
	return c
}

// Where keeps the rows of s in which condition is true.
func (s *Shape) Where(condition *Column, at diag.Location) *Shape {
	s.checkFilter(condition, at)
	why := Because(at, "what this condition proves is not known")
	t, p := s.PickedBy(condition), condition.Proofs().Yes
	if !condition.Traced {
		t = t.MapColumns(func(c *Column) *Column { return c.Filtered(why) })
	}
	return t.MapColumns(func(c *Column) *Column { return c.Under(p, why).Beside(condition, p) })
}

// WithoutNulls keeps the rows in which none of these columns is null.
func (s *Shape) WithoutNulls(columns []*Column) *Shape {
	mindNulls(columns...)
	present := map[int]bool{}
	for _, c := range columns {
		present[c.ID] = c.ID != 0
	}
	return s.picked(&pick{present: formulasOf(columns), tested: formulasOf(columns)}).MapColumns(func(c *Column) *Column {
		if present[c.ID] {
			return c.WithNulls(facts.NeverNull, nil)
		}
		return c
	})
}

// Choose is "yes if condition else no", of type t. It takes no where the condition is null.
func Choose(t contract.Type, condition, yes, no *Column, at diag.Location) *Column {
	condition.reportDoubts(false)
	why, proofs := Because(at, "what this condition proves is not known"), condition.Proofs()
	yes = yes.Under(proofs.Yes, why).Beside(condition, proofs.Yes)
	if condition.Nulls != facts.NeverNull {
		proofs.No = Proof{Unclear: condition.Mentions}
	}
	result, all := Mixture(t, yes, no.Under(proofs.No, why).Beside(condition, proofs.No)), derived(yes, no, condition)
	result.Sources, result.Traced = all.Sources, all.Traced
	result.Copy = result.Copy && len(result.Sources) == 1
	result.Extent, result.Mentions, result.formula = all.Extent, all.Mentions, all.formula
	return result
}

// Coalesced is the first of parts that is not null, of type t.
func Coalesced(t contract.Type, parts ...*Column) *Column {
	result := Mixture(t, parts...)
	if i := slices.IndexFunc(parts, func(c *Column) bool { return c.Nulls == facts.NeverNull }); i >= 0 {
		result.Values = Mixture(t, parts[:i+1]...).Values // No later part is reached.
		return result.WithNulls(facts.NeverNull, nil)
	}
	if slices.ContainsFunc(parts, func(c *Column) bool { return c.Nulls == facts.NullsUnknown }) {
		return result.WithNulls(facts.NullsUnknown, nil)
	}
	return result
}
