package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// selectGrain follows the keys through a SELECT whose columns have been made, and gives each of those an ID.
func (f *flow) selectGrain(s *scope, out *relation) {
	if !f.Grain {
		return
	}
	q, k := s.query, &keying{flow: f, scope: s, rows: s.grain}
	s.clause = inWhere
	k.filter(q.Where)
	s.clause = inGroupBy
	k.group(out)
	s.clause = inHaving
	k.filter(q.Having)
	s.clause = inQualify
	k.filter(q.Qualify)
	s.clause = inSelect
	k.identify(out.columns)
	s.clause = inOrderBy
	switch {
	case q.DistinctOn != nil:
		k.rows = k.rows.OnePer(k.orderKeys(q.DistinctOn, out)...)
	case q.Distinct:
		k.rows = distinct(k.rows, out, f.repeater("this DISTINCT", q.Span))
	}
	if q.Sampled {
		k.rows = k.rows.Some()
	}
	if !q.Open && !k.mayChangeRows() {
		out.grain = k.rows
	}
}

// keying is the rows of one SELECT, as its clauses have left them so far.
type keying struct {
	*flow
	scope *scope
	rows  *grain.Rows
	// computed has the ID of each expression that has been met, by its signature.
	computed map[string]grain.ID
	// aggregate stands for what any aggregate gives. It is zero until the rows are grouped.
	aggregate grain.ID
}

func keepsRows(e *sql.Expr) bool {
	return e.Class != sql.Function || !callsUnnest(e.Name) && !generators[e.Name].listed
}

// identify gives each column of a select list an ID. Windows are computed before an unnest, and other expressions after it.
func (k *keying) identify(columns []*column) {
	var items []grain.ID
	for _, c := range columns {
		switch {
		case c.id != 0 || c.item == nil:
		case !walk(c.item, keepsRows):
			c.id = grain.NewID()
			items = append(items, c.id)
		case c.item.Class == sql.Window && findStar(c.item) == nil:
			c.id = k.idOf(c.item)
		}
	}
	k.unnest(items)
	for _, c := range columns {
		switch {
		case c.id != 0:
		case c.item != nil && findStar(c.item) == nil:
			c.id = k.idOf(c.item)
		default:
			c.id = k.unknownID()
		}
	}
}

// unnest follows the calls that make rows, which give these items. One of a struct makes columns, unless it is recursive.
func (k *keying) unnest(items []grain.ID) {
	var ofList *sql.Expr
	q, isUnclear := k.scope.query, k.dialect != nil && k.scope.unnests
	for _, item := range slices.Concat(q.Select, q.DistinctOn, q.Orders) {
		walkAll(item, func(e *sql.Expr) bool {
			switch {
			case keepsRows(e):
			case isUnnest(e.Name) && e.Path == nil && len(e.Args) > 0 && k.isStruct(e.Args[0]):
				isUnclear = isUnclear || len(e.Args) > 1
			case ofList == nil:
				ofList = e
			}
			return true
		})
	}
	switch {
	case ofList != nil:
		k.rows = k.rows.Unnest(items, k.repeater("this unnest", ofList.Span))
	case isUnclear:
		k.rows = nil
	default:
		for _, id := range items {
			k.rows = k.rows.Varying(id, 0)
		}
	}
}

func (k *keying) isStruct(e *sql.Expr) bool {
	return k.seenValue(e).Type.Kind == contract.Struct || k.exactType(e).Kind == contract.Struct
}

// mayChangeRows reports whether a function of another dialect is not known, and so may fold rows or make more.
func (k *keying) mayChangeRows() bool {
	isKnown := func(e *sql.Expr) bool { return !k.dialect.mayFold(e) || isAggregate(e) || !keepsRows(e) }
	return k.dialect != nil && slices.ContainsFunc(k.scope.query.Select, func(item *sql.Expr) bool { return !walk(item, isKnown) })
}

// repeater names a construct that can repeat values, and points at its first word if it spans lines.
func (f *flow) repeater(what string, at diag.Span) grain.Cause {
	if line := strings.IndexAny(f.textOf(at), "\r\n"); line > 0 {
		at.End = at.Start + line
	}
	return grain.Cause{What: what, At: f.at(at)}
}

func (k *keying) group(out *relation) {
	s, q := k.scope, k.scope.query
	var keys []grain.ID
	at := q.Span
	switch {
	case q.GroupAll:
		keys = k.keysOfAll(out)
	case len(q.Groups) > 0:
		at = diag.Span{Start: q.Groups[0].Span.Start, End: q.Groups[len(q.Groups)-1].Span.End}
		for _, written := range q.Groups {
			id := grain.ID(0)
			if key := s.groupKey(written); key != nil {
				id = k.idOf(key)
			}
			keys = append(keys, id)
		}
	}
	k.findDoubleCounts(keys)
	if !s.aggregated && len(q.GroupSets) == 0 && !q.GroupAll && q.Having == nil {
		return
	}
	k.aggregate = grain.NewID()
	switch {
	case len(q.GroupSets) > 1 || q.GroupAll && !s.aggregated && !s.hasGroups():
		k.rows = grain.Total([]grain.ID{k.aggregate}, false)
	case len(keys) == 0:
		k.rows = grain.Total([]grain.ID{k.aggregate}, true)
	default:
		k.rows = k.rows.Group(keys, []grain.ID{k.aggregate}, k.repeater("this GROUP BY", at))
	}
}

// keysOfAll gives what GROUP BY ALL groups by. An item that mixes columns with aggregates adds a key that is not known.
func (k *keying) keysOfAll(out *relation) (keys []grain.ID) {
	if out.open {
		keys = append(keys, 0)
	}
	for _, c := range out.columns {
		switch {
		case c.id != 0:
			keys = append(keys, c.id)
		case c.item == nil || findStar(c.item) != nil || !walk(c.item, keepsRows):
			keys = append(keys, 0)
		case walkAll(c.item, func(e *sql.Expr) bool { return isPerRow(e) && e.Class != sql.Subquery && !k.isAlias(e) }):
			keys = append(keys, k.idOf(c.item))
		case k.readsOutsideAggregates(c.item):
			keys = append(keys, 0)
		}
	}
	return keys
}

func (k *keying) isAlias(e *sql.Expr) bool {
	return e.Class == sql.Column && k.scope.resolve(e.Path).alias
}

func (k *keying) readsOutsideAggregates(e *sql.Expr) bool {
	if isAggregate(e) {
		return false
	}
	return e.Class == sql.Column || e.Class == sql.Subquery || !eachPart(e, func(part *sql.Expr) bool { return !k.readsOutsideAggregates(part) })
}

// orderKeys gives the IDs of keys that may name outputs or their positions.
func (k *keying) orderKeys(keys []*sql.Expr, out *relation) (ids []grain.ID) {
	for _, key := range keys {
		n, isPosition := positionOf(key)
		switch {
		case !isPosition:
			ids = append(ids, k.idOf(key))
		case n >= 1 && n <= len(out.positioned()):
			ids = append(ids, out.columns[n-1].id)
		default:
			ids = append(ids, 0)
		}
	}
	return ids
}

func idsOf(columns []*column) []grain.ID {
	ids := make([]grain.ID, len(columns))
	for i, c := range columns {
		ids[i] = c.id
	}
	return ids
}

func distinct(rows *grain.Rows, out *relation, cause grain.Cause) *grain.Rows {
	if out.open {
		return rows.Some()
	}
	return rows.Group(idsOf(out.columns), nil, cause)
}

// limitGrain follows LIMIT and OFFSET.
func (f *flow) limitGrain(q *sql.Query, out *relation) {
	for _, e := range q.Limits {
		if out.grain == nil {
			return
		}
		tokens, at := f.Tree.Tokens, f.Tree.TokenAt(e.Span.Start)
		isPercent := at+1 < len(tokens) && (tokens[at+1].Word == "%" || tokens[at+1].Word == "percent")
		if e.Op == sql.Integer && e.Name == "1" && at > 0 && tokens[at-1].Word == "limit" && !isPercent {
			out.grain = out.grain.OnePer()
		}
		out.grain = out.grain.Some()
	}
}

func (f *flow) concludeGrain(result relation, out *facts.Inference) {
	for _, hazard := range f.hazards {
		if !slices.Contains(out.Hazards, hazard) {
			out.Hazards = append(out.Hazards, hazard)
		}
	}
	if result.grain == nil {
		return
	}
	// Without the binder's columns, the output leaves out those that have no name.
	columns := slices.DeleteFunc(slices.Clone(result.columns), func(c *column) bool { return c.name == "" })
	if f.Bound != nil {
		columns = matchBound(result, f.Bound)
	}
	ids := make([]grain.ID, len(columns))
	for i, c := range columns {
		if c != nil {
			ids[i] = c.id
		}
	}
	out.Output.Grain, out.Keys = result.grain.Conclude(out.Output, ids, f.DeclaredKeys, sql.SameName)
}
