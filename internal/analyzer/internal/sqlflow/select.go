package sqlflow

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// selectQuery follows the clauses in the order that they apply to rows, so each
// sees the columns as the conditions before it have narrowed them.
func (f *flow) selectQuery(q *sql.Query, outer *scope) relation {
	first, mark := f.born, len(f.trail)
	defer f.undo(mark)
	s := &scope{dialect: f.dialect, outer: outer, query: q, rows: f.from(q.From, outer)}
	if q.Open {
		// The text that was passed over may name more tables.
		s.tables, s.open = append(slices.Clip(s.tables), &table{open: true}), true
	}
	f.noteScope(s)
	f.keepScope(s)
	f.checkTableNames(s)
	s.ungrouped, s.unwindowed = len(f.trail), len(f.trail)
	s.clause = inWhere
	f.filter(q.Where, s)
	totals := (len(q.GroupSets) > 0 || f.mayAggregate(q)) && !s.hasGroups()
	if totals {
		// There is a row of totals even if none passes WHERE, which then proves nothing about outer columns.
		f.keepBorn(mark, first, f.born)
	}
	s.ungrouped = len(f.trail)
	if totals {
		f.forgetTested(s)
	}
	s.clause = inGroupBy
	f.group(s)
	s.clause = inHaving
	f.filter(q.Having, s)
	s.clause, s.unwindowed = inQualify, len(f.trail)
	f.filter(q.Qualify, s)

	out := relation{columns: make([]*column, 0, len(q.Select))}
	s.clause = inSelect
	for _, s.item = range q.Select {
		f.item(s.item, s, &out)
	}
	f.passUnmatched(s, out)
	s.clause, s.outputs = inOrderBy, &out
	for _, keys := range [...][]*sql.Expr{q.DistinctOn, q.Orders} {
		for _, e := range keys {
			s.orderKey = e
			f.each(e, s, func() { f.eval(e, s) })
			f.checkOrderKey(e, &out)
		}
	}
	f.checkGrouping(s)
	f.selectGrain(s, &out)
	if q.GroupAll {
		f.readAll(out)
	}
	oneRow := s.aggregated && len(q.Groups) == 0 && !q.GroupAll
	out.nonEmpty = (oneRow || s.nonEmpty && q.Where == nil) && q.Having == nil && q.Qualify == nil && !s.unnests
	return out
}

// mayFold reports whether e could be an aggregate. Another dialect's are not all listed.
func (d *dialect) mayFold(e *sql.Expr) bool {
	if d == nil {
		return isAggregate(e)
	}
	return e.Class == sql.Function && !d.isPerRow(e)
}

func (f *flow) mayAggregate(q *sql.Query) bool {
	plain := func(e *sql.Expr) bool { return !f.dialect.mayFold(e) }
	folds := func(e *sql.Expr) bool { return !walk(e, plain) }
	return q.Having != nil || slices.ContainsFunc(q.Select, folds) || slices.ContainsFunc(q.Orders, folds)
}

// filter checks a condition's names, and narrows the columns to the rows that pass it.
func (f *flow) filter(condition *sql.Expr, s *scope) {
	if condition == nil {
		return
	}
	if findStar(condition) == nil {
		f.eval(condition, s)
		f.checkCondition(condition)
		f.findUndoneJoins(condition, s)
		f.doubtRelatedTo(condition, s)
		f.assume(condition, true, s)
		return
	}
	if condition.Op == sql.And {
		for _, part := range condition.Args {
			f.filter(part, s)
		}
		return
	}
	f.each(condition, s, func() {
		f.eval(condition, s)
		f.assume(condition, true, s)
	})
}

// item adds the columns of one entry of the select list.
func (f *flow) item(e *sql.Expr, s *scope, out *relation) {
	if star := findStar(e); star != nil {
		f.starItem(e, star, s, out)
		return
	}
	if f.dialect != nil {
		f.itemInDialect(e, s, out)
		return
	}
	if e.Class == sql.Function && isUnnest(e.Name) && len(e.Args) > 0 {
		f.unnestItem(e, s, out)
		return
	}
	suspects := len(f.suspects)
	c := f.newColumn(e.Alias.Text, f.eval(e, s))
	c.item, c.castable, c.exact = e, true, f.valueOf(e)
	c.numbers = e.Class == sql.Window && e.Name == "row_number"
	switch {
	case e.Alias.Text != "":
		f.defineAlias(c, e)
		s.addAlias(c)
	case e.Class == sql.Column:
		c.name = e.Path[len(e.Path)-1].Text
		if source := s.columnOf(e); source != nil {
			c.name, c.naming = source.name, source.naming
		} else if len(f.suspects) > suspects && s.query != f.Tree.Root {
			out.reopen() // Its readers may well use the name that was meant.
		}
		c.name = cmp.Or(f.spellingOf(e), c.name)
		f.nameAfterField(c, e)
	case e.Class == sql.Positional:
		if source := s.columnOf(e); source != nil {
			c.name = source.name
		} else {
			out.reopen()
		}
	case e.Class == sql.Broken:
		out.reopen()
	case f.Typer != nil:
		c.name = sqltypes.ColumnName(e, f.Tree.Text)
	}
	out.add(c)
}

// group reads GROUP BY. A key that some grouping set lacks is null in that set's rows.
func (f *flow) group(s *scope) {
	q := s.query
	uses := make([]int, len(q.Groups))
	for _, set := range q.GroupSets {
		for _, i := range slices.Compact(slices.Sorted(slices.Values(set))) {
			uses[i]++
		}
	}
	for _, key := range q.Groups {
		s.groupKeyNow = key
		f.each(key, s, func() { f.eval(key, s) })
	}
	if !slices.ContainsFunc(uses, func(n int) bool { return n < len(q.GroupSets) }) {
		return
	}
	f.forgetTested(s)
	for i, key := range q.Groups {
		if uses[i] < len(q.GroupSets) {
			f.rollUp(key, s)
		} else if key := s.groupKey(key); key != nil && s.columnOf(key) == nil && !isLiteral(key) {
			// It has a value in every set, even where its columns have none, so it says nothing of them.
			s.rolled = append(s.rolled, remembered{key, f.newColumn("", neverNull)})
		}
	}
	s.blurred = s.blurred || !f.findsKeys(s)
}

func (f *flow) rollUp(key *sql.Expr, s *scope) {
	cause := f.cause(key.Span, "this key is null in the total rows of ROLLUP, CUBE and GROUPING SETS")
	// A constant key makes every equal constant in the select list null too.
	key = s.groupKey(key)
	if key == nil || isLiteral(key) {
		s.blurred = true
		return
	}
	pad := f.newColumn("", neverNull)
	f.set(pad, withNulls(neverNull, facts.MaybeNull, cause))
	if c := s.columnOf(key); c != nil {
		c.pads, c.rollup = append(c.pads, pad), pad
		return
	}
	s.rolled = append(s.rolled, remembered{key, pad})
}

// groupKey returns the expression that a position or an alias stands for, or nil if that is unclear.
func (s *scope) groupKey(key *sql.Expr) *sql.Expr {
	items := s.query.Select
	if key.Class == sql.Constant && key.Op == sql.Integer {
		n, err := strconv.Atoi(key.Name)
		several := func(e *sql.Expr) bool { return findStar(e) != nil || isUnnest(e.Name) || generators[e.Name].listed }
		if err != nil || n < 1 || n > len(items) || slices.ContainsFunc(items[:n], several) {
			return nil
		}
		key = items[n-1]
	}
	if key.Class == sql.Column {
		if m := s.resolve(key.Path); m.item != nil {
			key = m.item
		} else if m.unknown && s.aliased(key.Path[0].Text) != nil {
			return nil
		}
	}
	if findStar(key) != nil {
		return nil
	}
	return key
}

// hasGroups reports whether every aggregate sees at least one row.
func (s *scope) hasGroups() bool {
	q := s.query
	switch {
	case q == nil:
		return false
	case s.nonEmpty && q.Where == nil && !q.GroupAll:
		return true
	case q.GroupAll:
		return slices.ContainsFunc(q.Select, s.isGroupKey)
	}
	return len(q.GroupSets) > 0 && !slices.ContainsFunc(q.GroupSets, func(set []int) bool { return len(set) == 0 })
}

// isGroupKey reports whether GROUP BY ALL is sure to group by this item.
func (s *scope) isGroupKey(item *sql.Expr) bool {
	reads := false
	plain := walk(item, func(e *sql.Expr) bool {
		switch e.Class {
		case sql.Star:
			reads = true
		case sql.Column:
			m := s.resolve(e.Path)
			reads = reads || m.scope == s && !m.alias
			return !m.alias
		case sql.Function:
			return !s.dialect.mayFold(e) && !isUnnest(e.Name)
		case sql.Window, sql.Subquery:
			return false
		}
		return true
	})
	return plain && reads
}

// walk visits e and its arguments for as long as visit returns true, and reports whether it always did.
func walk(e *sql.Expr, visit func(*sql.Expr) bool) bool {
	if !visit(e) {
		return false
	}
	for _, arg := range e.Args {
		if !walk(arg, visit) {
			return false
		}
	}
	return true
}
