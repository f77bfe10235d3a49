package sqlflow

import (
	"slices"
	"strings"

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
	var items []grain.ID
	for _, c := range out.columns {
		switch {
		case c.id != 0:
		case c.item != nil && !walk(c.item, keepsRows):
			c.id = grain.NewID()
			items = append(items, c.id)
		case c.item != nil && findStar(c.item) == nil:
			c.id = k.idOf(c.item)
		default:
			c.id = k.unknownID()
		}
	}
	if s.unnests {
		k.rows = k.rows.Unnest(items, f.repeater("this unnest", k.firstUnnest()))
	}
	s.clause = inOrderBy
	switch {
	case q.DistinctOn != nil:
		k.rows = k.rows.OnePer(k.orderKeys(q.DistinctOn, out)...)
	case q.Distinct:
		k.rows = f.distinct(k.rows, out, f.repeater("this DISTINCT", q.Span))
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
	return e.Class != sql.Function || !isUnnest(e.Name) && !generators[e.Name].listed
}

// mayChangeRows reports whether a function of another dialect is not known, and so may fold rows or make more.
func (k *keying) mayChangeRows() bool {
	isKnown := func(e *sql.Expr) bool { return !k.dialect.mayFold(e) || isAggregate(e) || !keepsRows(e) }
	return k.dialect != nil && slices.ContainsFunc(k.scope.query.Select, func(item *sql.Expr) bool { return !walk(item, isKnown) })
}

func (k *keying) firstUnnest() (at diag.Span) {
	for _, item := range k.scope.query.Select {
		walk(item, func(e *sql.Expr) bool {
			if at.IsZero() && !keepsRows(e) {
				at = e.Span
			}
			return true
		})
	}
	return at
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

// findDoubleCounts looks at the sums and means over the rows as they are before grouping.
func (k *keying) findDoubleCounts(group []grain.ID) {
	q := k.scope.query
	for _, item := range append(slices.Clip(q.Select), q.Having) {
		if item == nil {
			continue
		}
		walkAll(item, func(e *sql.Expr) bool {
			if !slices.Contains([]string{"sum", "avg", "mean", "fsum"}, e.Name) || e.Distinct || len(e.Args) != 1 {
				return true
			}
			switch {
			case e.Class == sql.Function:
				k.checkMeasure(e, group)
			case e.Class == sql.Window && !k.scope.aggregated && len(group) == 0:
				k.checkMeasure(e, k.idsOf(e.Frame.Partitions))
			}
			return true
		})
	}
}

func (k *keying) checkMeasure(call *sql.Expr, group []grain.ID) {
	measure, first := k.reads(call.Args[0]), ""
	if call.Filter != nil {
		measure = append(measure, k.reads(call.Filter)...)
	}
	walk(call.Args[0], func(e *sql.Expr) bool {
		if e.Class == sql.Column {
			first = e.Path[len(e.Path)-1].Text
		}
		return first == ""
	})
	repeat, repeats := k.rows.Repeated(measure, group)
	isMean := call.Name == "avg" || call.Name == "mean"
	if !repeats || first == "" || countsRows(call.Args[0]) || k.isShare(call.Args[0]) || isMean && k.rows.MayBeConstant(measure, group) {
		return
	}
	k.hazards = append(k.hazards, facts.Hazard{Kind: facts.DoubleCount, At: k.at(call.Span), Subject: k.called(call), Column: first, Cause: repeat.Because()})
}

// isShare reports whether e divides by a column of whole numbers, which may count the rows that repeat it.
func (k *keying) isShare(e *sql.Expr) bool {
	isCount := func(e *sql.Expr) bool { return e.Class == sql.Column && k.typeOf(e).Kind.IsInteger() }
	return !walk(e, func(e *sql.Expr) bool {
		divides := e.Class == sql.Function && (e.Name == "/" || e.Name == "//") && len(e.Args) == 2
		return !divides || walk(e.Args[1], func(e *sql.Expr) bool { return !isCount(e) })
	})
}

// countsRows reports whether e is a test or a choice among constants, whose sum counts the joined rows as count() does.
func countsRows(e *sql.Expr) bool {
	switch {
	case e.Class == sql.Cast:
		return countsRows(e.Args[0])
	case e.Class == sql.Case:
		for i, arg := range e.Args {
			if isResult := i%2 == 1 || i == len(e.Args)-1; isResult && !countsRows(arg) {
				return false
			}
		}
		return true
	case e.Class == sql.Function:
		return e.Name == "if" && len(e.Args) == 3 && countsRows(e.Args[1]) && countsRows(e.Args[2])
	}
	return slices.Contains([]sql.Class{sql.Constant, sql.Comparison, sql.Conjunction, sql.Between}, e.Class) ||
		slices.Contains([]sql.Op{sql.Not, sql.IsNull, sql.IsNotNull, sql.In}, e.Op)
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

func (*flow) distinct(rows *grain.Rows, out *relation, cause grain.Cause) *grain.Rows {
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

// setGrain follows a set operation, whose columns are new.
func (f *flow) setGrain(q *sql.Query, branches []relation, out *relation) {
	if !f.Grain {
		return
	}
	for _, c := range out.columns {
		c.id = grain.NewID()
	}
	cause := f.repeater("this "+strings.ToUpper(f.textOf(q.Word)), q.Word)
	switch {
	case q.Kind == sql.UnionByName || !areAlike(branches, out):
		out.grain = grain.Table("", idsOf(out.columns), nil, false)
	case q.Kind == sql.Union:
		parts := make([]grain.Branch, len(branches))
		for i, branch := range branches {
			parts[i] = grain.Branch{Rows: branch.grain, Columns: idsOf(branch.columns)}
		}
		out.grain = grain.Union(parts, idsOf(out.columns), tagsOf(branches), cause)
	default:
		for i, c := range out.columns {
			c.id = branches[0].columns[i].id
		}
		out.grain = branches[0].grain.Some()
	}
	if !q.All && !out.open {
		out.grain = out.grain.Deduplicated(idsOf(out.columns))
	}
}

// areAlike reports whether the branches' values reach the output as they are, so that different ones stay different.
func areAlike(branches []relation, out *relation) bool {
	for _, branch := range branches {
		if branch.open || len(branch.columns) != len(out.columns) {
			return false
		}
		for i, c := range branch.columns {
			if from, to := typeOf(c), typeOf(out.columns[i]); !grain.ComparesExactly(from, to) && (!from.Known() || !from.Equal(to)) {
				return false
			}
		}
	}
	return true
}

// tagsOf lists the columns that hold a constant of their own in each branch.
func tagsOf(branches []relation) (tags []int) {
	for i := range branches[0].columns {
		var seen []string
		for _, branch := range branches {
			item, first := branch.columns[i].item, branches[0].columns[i].item
			if branch.columns[i].facts.Nulls != facts.NeverNull || !isPlainConstant(item) || !isPlainConstant(first) || item.Op != first.Op {
				break
			}
			if known := branch.columns[i].facts.Values; known.Closed && len(known.Known) == 1 && !slices.Contains(seen, item.Name) {
				seen = append(seen, item.Name)
			}
		}
		if len(seen) == len(branches) {
			tags = append(tags, i)
		}
	}
	return tags
}

// isPlainConstant reports whether e is a literal that has only one spelling.
func isPlainConstant(e *sql.Expr) bool {
	if e == nil || e.Class != sql.Constant {
		return false
	}
	return e.Op == sql.Text || e.Op == sql.Boolean || e.Op == sql.Integer && (e.Name == "0" || e.Name[0] > '0' && !strings.Contains(e.Name, "_"))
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
