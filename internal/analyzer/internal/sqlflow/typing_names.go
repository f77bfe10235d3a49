package sqlflow

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/parsers/sql"
)

// typeReference types a name by what it means, and proves that it can mean nothing else.
func (f *flow) typeReference(e *sql.Expr, m meaning, s *scope) {
	entry := f.entry(e)
	if entry == nil {
		return
	}
	*entry = typed{scope: m.scope}
	name := e.Path[0].Text
	switch {
	case s.orderKey == e && s.clause == inOrderBy && f.namesOutput(e, s.outputs):
		*entry = typed{value: sqltypes.Column(s.outputs.named(name).exact.Type)}
	case s.query == nil && s.clause == elsewhere && s.open && s.find(name) != nil && len(e.Path) == 1:
		*entry = typed{value: sqltypes.Column(s.find(name).exact.Type)} // It orders a set operation.
	case m.alias:
		f.typeAlias(e, m, s)
	case m.column != nil:
		entry.column, entry.fields = m.column, e.Path[m.part+1:]
		entry.value = typeOfFields(m.column.exact.Type, entry.fields)
		f.checkColumn(e, m, s)
	case s.parameter(name) != nil:
		*entry = typed{value: typeOfFields(s.parameter(name).exact, e.Path[1:])}
		f.declineIf(len(e.Path) > 1 && s.table(name) != nil)
	case m.scope == nil && len(e.Path) == 1 && clocks[sql.Fold(name)] != "" && s.aliased(name) == nil:
		entry.value, _ = f.Typer.Operation(&sql.Expr{Class: sql.Function, Name: clocks[sql.Fold(name)]}, sqltypes.Operands{})
	}
}

// clocks has the functions that these words call.
var clocks = map[string]string{"current_date": "current_date", "current_timestamp": "get_current_timestamp"}

func typeOfFields(t *sqltypes.Type, fields []sql.Ident) sqltypes.Value {
	for _, field := range fields {
		if t != nil {
			t, _ = t.Field(field.Text)
		}
	}
	return sqltypes.Column(t)
}

// spellingOf gives the name of a selected column where DuckDB takes it from the query, and not from the table.
func (f *flow) spellingOf(e *sql.Expr) string {
	if entry := f.entry(e); entry != nil && entry.item != nil {
		return e.Path[len(e.Path)-1].Text
	}
	return ""
}

func (f *flow) checkColumn(e *sql.Expr, m meaning, s *scope) {
	name := e.Path[0].Text
	f.declineIf(m.part > 1 || m.part == 1 && m.column.table != nil && m.column.table.name == unnamedSubquery || m.scope.open)
	if m.part == 0 && m.scope.isAmbiguous(name) {
		f.ambiguous(e, m.scope)
	}
	// In HAVING and QUALIFY, an alias may win over a column of its name.
	if m.part == 0 && (s.clause == inHaving || s.clause == inQualify) && s.within != inAggregate && s.aliased(name) != nil {
		f.declineIf(s.columnOf(s.aliased(name)) != m.column)
	}
	if m.scope == s {
		return
	}
	f.correlated = true
	f.declineIf(m.scope.query == nil && m.scope.clause != inOn || m.scope.within == inWindow || m.scope.substituting)
	for at := s; at != m.scope; at = at.outer {
		f.declineIf(at.outerJoin || at.query == nil && !at.lateral && at.clause != inOn || at.clause == inGroupBy || at.within == inWindow ||
			m.part == 0 && at.aliased(name) != nil)
	}
	if m.scope.clause >= inHaving && m.scope.within != inAggregate {
		m.scope.readInSubqueries = append(m.scope.readInSubqueries, m.column)
		f.declineIf(m.part == 0 && m.scope.aliased(name) != nil)
	}
}

// typeAlias types a name that stands for an item of the select list.
func (f *flow) typeAlias(e *sql.Expr, m meaning, s *scope) {
	entry, name := f.entry(e), e.Path[0].Text
	item := m.item
	if item == nil {
		item = m.column.item
	}
	if source := s.visible(name); source != nil && s.clause == inOrderBy && len(e.Path) == 1 {
		// Inside a key's expression, a column wins over an alias of its name.
		entry.column, entry.value = source, source.exact
		f.declineIf(s.isAmbiguous(name))
		return
	}
	isPlain := item != nil && m.scope == s && len(e.Path) == 1 && !f.Tree.Outline.Volatile && len(s.parameters) == 0 && s.within == inRows &&
		s.visible(name) == nil && walkAll(item, isRepeatable) && !s.hasTwoItemsNamed(name)
	if !isPlain || s.clause == inGroupBy && s.groupKeyNow != e {
		return
	}
	if m.item != nil {
		uses := len(f.uses)
		s.substituting = true
		f.eval(item, s)
		s.substituting, f.uses = false, f.uses[:uses]
	}
	entry.item, entry.value = item, f.valueOf(item)
}

// isRepeatable reports whether DuckDB can put an expression in place of its alias.
func isRepeatable(e *sql.Expr) bool {
	return e.Class != sql.Subquery && e.Class != sql.Star && (e.Class != sql.Function || !isUnnest(e.Name))
}

func (s *scope) hasTwoItemsNamed(name string) bool {
	items := s.query.Select
	isNamed := func(item *sql.Expr) bool { return sql.SameName(item.Alias.Text, name) }
	return len(s.items) < len(items) && slices.ContainsFunc(items[slices.IndexFunc(items, isNamed)+1:], isNamed)
}

// isAmbiguous reports whether a bare name fits columns of two tables, which no USING has merged.
func (s *scope) isAmbiguous(name string) bool {
	if len(s.tables) < 2 {
		return false
	}
	count := 0
	if s.shared.find(name) != nil {
		for _, c := range s.columns {
			if sql.SameName(c.name, name) {
				count++
			}
		}
		return count > 1
	}
	for _, t := range s.tables {
		if t.find(name) != nil {
			count++
		}
	}
	return count > 1
}

// named returns the one column with this name, or nil.
func (r *relation) named(name string) (found *column) {
	for _, c := range r.columns {
		switch {
		case !sql.SameName(c.name, name):
		case found != nil:
			return nil
		default:
			found = c
		}
	}
	return found
}

// namesOutput reports whether a key of an ordering is an output's position or its name.
func (f *flow) namesOutput(key *sql.Expr, out *relation) bool {
	if n, isPosition := positionOf(key); isPosition {
		return n >= 1 && n <= len(out.columns)
	}
	if key.Class != sql.Column || len(key.Path) > 1 || f.spend(len(out.columns)/8) {
		return false
	}
	c := out.named(key.Path[0].Text)
	return c != nil && c.item != nil && (c.item.Alias.Text != "" || c.item.Class == sql.Column || c.item.Class == sql.Star)
}

func positionOf(key *sql.Expr) (int, bool) {
	if key.Class != sql.Constant || key.Op != sql.Integer {
		return 0, false
	}
	n, _ := strconv.Atoi(key.Name)
	return n, true
}

func (f *flow) checkOrderKey(key *sql.Expr, out *relation) {
	n, isPosition := positionOf(key)
	switch {
	case f.Typer == nil:
	case isPosition && !out.open && !f.namesOutput(key, out):
		f.noSuchPosition(key, inOrderBy, n, len(out.columns))
	case !isPosition:
		f.declineIf(key.Class == sql.Constant || key.Class == sql.Placeholder)
	}
}

// nameSet holds names in any case.
type nameSet map[string]bool

// add reports whether the name is new.
func (set *nameSet) add(name string) bool {
	if *set == nil {
		*set = nameSet{}
	}
	isNew := !(*set)[sql.Fold(name)]
	(*set)[sql.Fold(name)] = true
	return isNew
}

func hasRepeatedName(columns []*column) bool {
	var seen nameSet
	return hasRepeats(columns) && slices.ContainsFunc(columns, func(c *column) bool { return !seen.add(c.name) })
}

func (f *flow) checkTableNames(s *scope) {
	var seen nameSet
	for _, t := range s.tables {
		if len(s.tables) > 1 && (t.label != "" || t.name != unnamedSubquery) {
			f.declineIf(!seen.add(t.name))
		}
	}
}

func (f *flow) checkStar(item *sql.Expr, all expansion, s *scope) {
	f.declineIf(item.Class != sql.Star || item.Star.Columns || item.Alias.Text != "" || len(all.picks) == 0 || all.open)
	if item.Path != nil {
		f.declineIf(sql.SameName(item.Path[0].Text, unnamedSubquery))
	}
	for _, p := range all.picks {
		s.starred = append(s.starred, p.column)
	}
}

func (f *flow) checkJoin(j *joining) {
	if f.Typer == nil {
		return
	}
	f.hasRareJoin = f.hasRareJoin || j.Join != sql.Inner && j.Join != sql.Left
	f.declineIf(j.Match == sql.AsOf || j.Match == sql.ByPosition || j.Match == sql.Natural && len(j.keys) == 0)
	if j.Join == sql.Semi || j.Join == sql.Anti {
		f.checkTableNames(&scope{rows: rows{tables: slices.Concat(j.left.tables, j.right.tables)}})
	}
	var seen nameSet
	for _, pair := range j.keys {
		equal, _ := f.Typer.Joinable(pair[0].exact.Type, pair[1].exact.Type)
		// DuckDB spells a merged column as one side or the other does, and merges a merged one only from the left.
		f.declineIf(equal.Type == nil || !seen.add(pair[0].name) || pair[0].name != pair[1].name || j.right.shared.find(pair[1].name) != nil)
	}
	for _, name := range j.Using {
		f.declineIf(j.left.find(name.Text) != nil && j.left.find(name.Text).name != name.Text && j.Join != sql.Inner && j.Join != sql.Left)
	}
}

func (f *flow) checkWidths(q *sql.Query, branches []relation) {
	for i, branch := range branches {
		if f.Typer != nil && q.Kind != sql.UnionByName && !branch.open && !branches[0].open && len(branch.columns) != len(branches[0].columns) {
			f.unevenBranches(q, i, len(branches[0].columns), len(branch.columns))
			return
		}
	}
}

// walkAll is walk, through the filters, orderings and windows of calls too.
func walkAll(e *sql.Expr, visit func(*sql.Expr) bool) bool {
	return visit(e) && eachPart(e, func(part *sql.Expr) bool { return walkAll(part, visit) })
}

// eachPart visits the expressions directly inside e for as long as visit returns true, and reports whether it always did.
func eachPart(e *sql.Expr, visit func(*sql.Expr) bool) bool {
	lists := [...][]*sql.Expr{e.Args, e.Orders, nil, nil, nil}
	if e.Frame != nil {
		lists[2], lists[3], lists[4] = e.Frame.Partitions, e.Frame.Orders, e.Frame.Offsets
	}
	for _, list := range lists {
		for _, part := range list {
			if !visit(part) {
				return false
			}
		}
	}
	return e.Filter == nil || visit(e.Filter)
}
