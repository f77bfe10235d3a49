package declare

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// elements returns what a loop over v would see.
func (e *evaluator) elements(v value) ([]item, bool) {
	switch v := v.(type) {
	case *sequence:
		return v.items, true
	case *mapping:
		return v.keys, true
	case *class:
		return e.members(v)
	}
	return nil, false
}

// spread evaluates expressions and opens each *x. It stops at one that it cannot open.
func (e *evaluator) spread(in place, exprs []python.Expr) (items []item, failed *item) {
	items = make([]item, 0, len(exprs))
	for _, expr := range exprs {
		star, ok := expr.(*python.Starred)
		if !ok {
			items = append(items, e.eval(in, expr))
			continue
		}
		whole := e.eval(in, star.Value)
		inner, ok := e.elements(whole.value)
		if !ok || len(items) > maxItems {
			return items, &item{in.computed(star.Value, whole.value), whole.at}
		}
		items = append(items, inner...)
	}
	return items, nil
}

func (e *evaluator) sequence(in place, node python.Node, exprs []python.Expr, mutable bool) value {
	items, failed := e.spread(in, exprs)
	if failed != nil {
		return in.computed(node, failed.value)
	}
	return &sequence{items, mutable}
}

func (e *evaluator) dict(in place, n *python.Dict) value {
	var d mapping
	written := map[value]bool{}
	for _, entry := range n.Items {
		it := e.eval(in, entry.Value)
		if entry.Key != nil {
			key := e.eval(in, entry.Key)
			d.keys, d.values = append(d.keys, key), append(d.values, it)
			id, isKnown := identity(key.value)
			if isKnown && written[id] {
				d.repeats = append(d.repeats, key)
			}
			written[id] = true
			continue
		}
		inner, ok := it.value.(*mapping)
		if !ok || len(d.keys) > maxItems {
			return in.computed(entry.Value, it.value)
		}
		d.keys, d.values = append(d.keys, inner.keys...), append(d.values, inner.values...)
	}
	return d.distinct()
}

// identity is the same for known values that a set or a dict takes for one.
func identity(v value) (value, bool) {
	if m, ok := plain(v).(moment); ok {
		return m, true
	}
	c := constant(plain(v))
	return c.Key(), c.Kind != contract.Unknown
}

// distinct keeps the last value of each known key, in the first one's position.
func (d mapping) distinct() *mapping {
	out := mapping{repeats: d.repeats}
	position := map[value]int{}
	for i, key := range d.keys {
		if id, ok := identity(key.value); ok {
			if earlier, seen := position[id]; seen {
				out.values[earlier] = d.values[i]
				continue
			}
			position[id] = len(out.keys)
		}
		out.keys, out.values = append(out.keys, key), append(out.values, d.values[i])
	}
	return &out
}

// asSet drops the repeats of a sequence, and leaves any other value as it is.
func asSet(v value) value {
	if all, ok := v.(*sequence); ok {
		return &sequence{mapping{keys: all.items, values: all.items}.distinct().keys, all.mutable}
	}
	return v
}

func (e *evaluator) comprehension(in place, n *python.Comprehension) value {
	if in.scope == nil {
		return in.computed(n)
	}
	if e.loops == 0 {
		defer func() { e.loops = 0 }()
	}
	var made mapping
	if failure := e.loop(in, n, n.Clauses, &made); failure != nil {
		return failure
	}
	switch n.Kind {
	case python.DictOf:
		return made.distinct()
	case python.SetOf:
		return asSet(&sequence{made.values, true})
	}
	return &sequence{made.values, true}
}

// loop runs a comprehension's remaining clauses, and returns nil or why it could not.
func (e *evaluator) loop(in place, n *python.Comprehension, clauses []python.Clause, made *mapping) value {
	if len(clauses) == 0 {
		if n.Key != nil {
			made.keys = append(made.keys, e.eval(in, n.Key))
		}
		made.values = append(made.values, e.eval(in, n.Value))
		return nil
	}
	source := e.eval(in, clauses[0].Iter).value
	items, ok := e.elements(source)
	e.loops += len(items)
	if !ok || e.loops > maxItems {
		return in.computed(n, source)
	}
	for _, it := range items {
		inner := in
		inner.scope = &scope{module: in.scope.module, parent: in.scope}
		inner.scope.bindTarget(clauses[0].Target, 0, diag.Span{}, func(*evaluator) value { return it.value })
		keep := true
		for _, test := range clauses[0].Ifs {
			holds, known := truth(e.eval(inner, test).value)
			if !known {
				return in.computed(test)
			}
			keep = keep && holds
		}
		if !keep {
			continue
		}
		if failure := e.loop(inner, n, clauses[1:], made); failure != nil {
			return failure
		}
	}
	return nil
}
