package facts

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Only returns the values of a column that holds these and no others. With no
// argument, that is a column of nulls.
func Only(known ...Literal) Values { return Values{Known: known, Closed: true} }

// Limited reports whether any value is ruled out.
func (v Values) Limited() bool { return v.Closed || v.Min != nil || v.Max != nil }

// HasEvidence reports whether anything could be reported from v.
func (v Values) HasEvidence() bool {
	return !v.Loose && (len(v.Known) > 0 || v.MinOccurs || v.MaxOccurs || v.Inside != nil)
}

// Doubted returns v after a condition on something related, which may rule out its extremes and the nulls inside it.
func (v Values) Doubted() Values {
	v.MinOccurs, v.MaxOccurs, v.Inside = false, false, nil
	return v
}

// Occurring lists the values that are known to be able to occur.
func (v Values) Occurring() []Literal {
	if v.Loose {
		return nil
	}
	all := slices.Clip(v.Known)
	if v.MinOccurs && !v.Closed {
		all = append(all, Literal{Value: *v.Min})
	}
	if v.MaxOccurs && !v.Closed {
		all = append(all, Literal{Value: *v.Max})
	}
	return all
}

// Moved returns v with each place in it changed.
func (v Values) Moved(move func(diag.Location) diag.Location) Values {
	v.Known = slices.Clone(v.Known)
	for i := range v.Known {
		v.Known[i].At = move(v.Known[i].At)
	}
	if v.Inside != nil {
		v.Inside = new(slices.Clone(*v.Inside))
		for i, null := range *v.Inside {
			(*v.Inside)[i].Cause.At = move(null.Cause.At)
		}
	}
	return v
}

// Unplaced returns v without the places in it.
func (v Values) Unplaced() Values {
	return v.Moved(func(diag.Location) diag.Location { return diag.Location{} })
}

// Fit returns v if all it names are values of type t. Otherwise a cast has
// changed them, and nothing is known.
func (v Values) Fit(t contract.Type) Values {
	for value := range v.named {
		if _, err := value.Key(t); err != nil {
			return Values{Loose: v.Loose}
		}
	}
	return v
}

// named yields the known values and the bounds.
func (v Values) named(yield func(contract.Value) bool) {
	for _, known := range v.Known {
		if !yield(known.Value) {
			return
		}
	}
	if v.Min != nil && !yield(*v.Min) {
		return
	}
	if v.Max != nil {
		yield(*v.Max)
	}
}

// Union returns the values of a column that takes its values from any of these.
func Union(all ...Values) Values {
	out := Values{Closed: true}
	seen := map[contract.Value]bool{}
	kinds := 0
	for _, v := range all {
		out.Closed, out.Declared = out.Closed && v.Closed, cmp.Or(out.Declared, v.Declared)
		out.Loose = out.Loose || v.Loose && (v.Limited() || len(v.Known) > 0)
		for value := range v.named {
			kinds |= 1 << value.Kind
		}
		for _, known := range v.Known {
			if !seen[known.Value] {
				seen[known.Value] = true
				out.Known = append(out.Known, known)
			}
		}
	}
	if kinds&(kinds-1) != 0 {
		return Values{}
	}
	out.Within, out.Inside = withinAll(all), insideAny(all)
	if out.Closed {
		return out
	}
	out.Min = outermost(all, -1, func(v Values) *contract.Value { return v.Min })
	out.Max = outermost(all, 1, func(v Values) *contract.Value { return v.Max })
	for _, v := range all {
		if v.Closed {
			out.Gaps = out.Gaps || len(v.Known) > 0 && out.Limited()
			continue
		}
		sameMin, sameMax := sameBound(v.Min, out.Min), sameBound(v.Max, out.Max)
		out.MinOccurs = out.MinOccurs || v.MinOccurs && sameMin
		out.MaxOccurs = out.MaxOccurs || v.MaxOccurs && sameMax
		out.Gaps = out.Gaps || out.Limited() && (v.Gaps || !sameMin || !sameMax)
	}
	return out
}

func sameBound(a, b *contract.Value) bool { return a == b || a != nil && b != nil && *a == *b }

func (v Values) isEmpty() bool { return v.Closed && len(v.Known) == 0 }

// outermost returns the bound on one side that holds for all, if there is one.
func outermost(all []Values, side int, bound func(Values) *contract.Value) (out *contract.Value) {
	if slices.ContainsFunc(all, func(v Values) bool { return !v.Closed && bound(v) == nil }) {
		return nil
	}
	for _, v := range all {
		if !v.Closed {
			v = Values{Min: bound(v)}
		}
		for value := range v.named {
			if out == nil {
				out = &value
			}
			order, ok := compareUntyped(value, *out)
			if !ok {
				return nil
			}
			if order == side {
				out = &value
			}
		}
	}
	return out
}

// compareUntyped orders numbers, or texts that are dates or timestamps.
func compareUntyped(a, b contract.Value) (int, bool) {
	if a.Kind == contract.NumberValue {
		return contract.Compare(contract.Of(contract.Decimal), a, b)
	}
	return contract.Compare(contract.Of(contract.TimestampNanoUTC), a, b)
}

// Loosened returns v after a condition on the column that is not understood.
func (v Values) Loosened() Values {
	v.Loose = true
	return v
}

// Among returns what is left of a column of type t that must equal one of list.
func (v Values) Among(t contract.Type, list ...Literal) Values {
	keys, ok := keysOf(t, list)
	if !ok {
		return v.Loosened()
	}
	if v.Closed {
		return v.keep(func(value contract.Value) bool { key, err := value.Key(t); return err != nil || keys[key] })
	}
	out := Values{Known: list, Closed: true, Loose: v.Loose || v.Gaps, Within: v.Within, Declared: v.Declared}
	return out.keep(func(value contract.Value) bool {
		return (v.Min == nil || holds(t, value, ">=", *v.Min)) && (v.Max == nil || holds(t, value, "<=", *v.Max)) &&
			(!t.Kind.IsInteger() || isWhole(t, value))
	})
}

// Except returns what is left of a column of type t that equals none of list.
func (v Values) Except(t contract.Type, list ...Literal) Values {
	keys, ok := keysOf(t, list)
	if !ok {
		return v.Loosened()
	}
	listed := func(value contract.Value) bool { key, err := value.Key(t); return err == nil && keys[key] }
	v = v.keep(func(value contract.Value) bool { return !listed(value) })
	atEnd := v.Min != nil && listed(*v.Min) || v.Max != nil && listed(*v.Max)
	if v.Min != nil && listed(*v.Min) {
		v = v.Bounded(t, ">", *v.Min)
	}
	if v.Max != nil && listed(*v.Max) {
		v = v.Bounded(t, "<", *v.Max)
	}
	// Holes in a range are not recorded.
	v.Loose = v.Loose || !v.Closed && v.Limited() && len(list) > 1
	v.Gaps = v.Gaps || !v.Closed && v.Limited() && !atEnd
	return v
}

// Bounded returns what is left of a column of type t for which "column op limit"
// holds, where op is <, <=, > or >=. NaN counts as above every number, so a float
// column gains a lower bound only once it has some bound.
func (v Values) Bounded(t contract.Type, op string, limit contract.Value) Values {
	if _, ok := contract.Compare(t, limit, limit); !ok {
		return v.Loosened()
	}
	v = v.keep(func(value contract.Value) bool { return holds(t, value, op, limit) })
	lower := op[0] == '>'
	switch {
	case v.Closed && v.Min == nil && v.Max == nil:
		return v
	case t.Kind == contract.String || t.Kind == contract.Bool || lower && t.Kind.IsFloat() && !v.Limited():
		return v.Loosened()
	}
	reached := !v.Gaps && (len(op) == 2 || hasSteps(t))
	limit = inclusive(t, op, limit)
	if lower && (v.Min == nil || holds(t, limit, ">=", *v.Min)) {
		v.Min, v.MinOccurs = &limit, v.MinOccurs && reached
	}
	if !lower && (v.Max == nil || holds(t, limit, "<=", *v.Max)) {
		v.Max, v.MaxOccurs = &limit, v.MaxOccurs && reached
	}
	if v.Min != nil && v.Max != nil && !holds(t, *v.Min, "<=", *v.Max) {
		return Only()
	}
	return v
}

func hasSteps(t contract.Type) bool {
	return t.Kind.IsInteger() || t.Kind == contract.Date32 || t.Kind == contract.Decimal && t.Precision > 0
}

// Between returns the values of a column of type t that is declared to lie between two bounds, of which either may be nil.
func Between(t contract.Type, least, most *contract.Value) Values {
	onStep := func(op string, bound *contract.Value) *contract.Value {
		if bound == nil || !t.Kind.IsNumber() || !hasSteps(t) || !strings.ContainsAny(bound.Text, ".eE") {
			return bound
		}
		if _, err := bound.Ordinal(t); err != nil {
			return bound
		}
		return new(inclusive(t, op, *bound))
	}
	return Values{Min: onStep(">=", least), Max: onStep("<=", most), MinOccurs: least != nil, MaxOccurs: most != nil}
}

// Narrowed returns what is left of a column of type t whose values also keep the limits of other.
func (v Values) Narrowed(t contract.Type, other Values) Values {
	if other.Closed {
		v = v.Among(t, other.Known...)
	}
	if other.Max != nil {
		v = v.Bounded(t, "<=", *other.Max)
	}
	if other.Min != nil {
		v = v.Bounded(t, ">=", *other.Min)
	}
	return v
}

// inclusive returns the outermost value of t that passes "op limit", where t
// has steps, and otherwise limit.
func inclusive(t contract.Type, op string, limit contract.Value) contract.Value {
	if !hasSteps(t) {
		return limit
	}
	exact, _ := limit.Ordinal(t)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale)), nil)
	exact.Mul(exact, new(big.Rat).SetInt(unit))
	steps := new(big.Int).Div(exact.Num(), exact.Denom())
	switch {
	case len(op) == 2 && exact.IsInt():
		return limit
	case op[0] == '>':
		steps.Add(steps, big.NewInt(1))
	case exact.IsInt():
		steps.Sub(steps, big.NewInt(1))
	}
	if t.Kind == contract.Date32 {
		return contract.Text(time.Unix(steps.Int64()*86400, 0).UTC().Format(time.DateOnly))
	}
	return contract.Value{Kind: contract.NumberValue, Text: new(big.Rat).SetFrac(steps, unit).FloatString(t.Scale)}
}

// holds reports whether "a op b" can be true. It can if the two do not compare.
func holds(t contract.Type, a contract.Value, op string, b contract.Value) bool {
	order, ok := contract.Compare(t, a, b)
	return !ok || order == 0 && len(op) == 2 || order < 0 && op[0] == '<' || order > 0 && op[0] == '>'
}

func isWhole(t contract.Type, value contract.Value) bool {
	number, err := value.Ordinal(t)
	return err != nil || number.IsInt()
}

func (v Values) keep(test func(contract.Value) bool) Values {
	var kept []Literal
	for _, known := range v.Known {
		if test(known.Value) {
			kept = append(kept, known)
		}
	}
	v.Known = kept
	return v
}

func keysOf(t contract.Type, list []Literal) (map[string]bool, bool) {
	keys := make(map[string]bool, len(list))
	for _, literal := range list {
		key, err := literal.Value.Key(t)
		if err != nil {
			return nil, false
		}
		keys[key] = true
	}
	return keys, true
}
