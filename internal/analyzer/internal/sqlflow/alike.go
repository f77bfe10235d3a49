package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/parsers/sql"
)

// likeness compares an expression of one scope with one of another, or of the same.
type likeness struct {
	first, second *scope
	// sure means that two expressions differ where it cannot be told.
	sure bool
}

// same reports whether two expressions surely have the same value in every row.
func (s *scope) same(a, b *sql.Expr) bool { return likeness{s, s, true}.alike(a, b) }

func (l likeness) alike(a, b *sql.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Class != b.Class || a.Op != b.Op || a.Name != b.Name || a.Try != b.Try {
		return false
	}
	first, second := a.Args, b.Args
	switch {
	case a.Class == sql.Column:
		return l.sameName(a.Path, b.Path)
	case a.Class == sql.Subquery, a.Class == sql.Window:
		return a == b || !l.sure
	case a.Class == sql.Broken, a.Op == sql.OtherConstant, a.Class == sql.Star, a.Class == sql.Function && (a.Name == "random" || strings.Contains(a.Name, "uuid") || isUnnest(a.Name)):
		return !l.sure
	case a.Class == sql.Function && l.sure && l.first.dialect != nil && l.first.dialect.listed(a) == nil:
		return false // It may answer differently each time.
	case a.Class == sql.Function:
		first, second = arguments(a, l.first), arguments(b, l.second)
	}
	if !slices.EqualFunc(first, second, l.alike) || !slices.EqualFunc(a.Orders, b.Orders, l.alike) || !l.alike(a.Filter, b.Filter) {
		return false
	}
	named := func(x, y *sql.Expr) bool { return sql.SameName(x.Alias.Text, y.Alias.Text) }
	return !l.sure || sameOptions(a, b) && slices.EqualFunc(first, second, named)
}

// sameOptions compares all that two expressions of one class have beside their parts.
func sameOptions(a, b *sql.Expr) bool {
	sameWay := func(x, y *sql.Expr) bool { return x.Descending == y.Descending && !x.NullsPlaced && !y.NullsPlaced }
	return a.Distinct == b.Distinct && a.Exported == b.Exported && a.IgnoreNulls == b.IgnoreNulls && a.WithinGroup == b.WithinGroup &&
		a.Compare == b.Compare && a.Op != sql.Slice && sameType(a.Type, b.Type) && slices.EqualFunc(a.Orders, b.Orders, sameWay) &&
		slices.EqualFunc(a.Path, b.Path, sameIdent)
}

func sameType(a, b *sql.Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	samePart := func(x, y sql.TypePart) bool { return x.Name == y.Name && sameType(x.Type, y.Type) }
	return canonicalType(a.Name) == canonicalType(b.Name) && slices.Equal(a.Modifiers, b.Modifiers) && slices.EqualFunc(a.Parts, b.Parts, samePart)
}

func sameIdent(a, b sql.Ident) bool { return sql.SameName(a.Text, b.Text) }

func (l likeness) sameName(a, b []sql.Ident) bool {
	x, y := l.first.resolve(a), l.second.resolve(b)
	if x.column == nil || y.column == nil {
		if l.sure {
			return slices.EqualFunc(a, b, sameIdent)
		}
		return sameIdent(a[len(a)-1], b[len(b)-1])
	}
	return x.column == y.column && slices.EqualFunc(a[x.part+1:], b[y.part+1:], sameIdent)
}

// expanded returns what a listed macro stands for, or nil if e is none.
func expanded(e *sql.Expr, s *scope) *sql.Expr {
	if e.Class != sql.Function {
		return nil
	}
	switch args := arguments(e, s); {
	case e.Name == "if":
		return &sql.Expr{Class: sql.Case, Args: args}
	case e.Name == "date_add":
		return &sql.Expr{Class: e.Class, Op: e.Op, Name: "+", Args: args}
	case e.Name == "nullif" && len(args) == 2:
		equal := &sql.Expr{Class: sql.Comparison, Op: sql.Equal, Args: args}
		return &sql.Expr{Class: sql.Case, Args: []*sql.Expr{equal, {Class: sql.Constant, Op: sql.Null}, args[0]}}
	}
	return nil
}

// mayBeKey reports whether DuckDB may take e, which is in s, for a key of the query that owns grouped.
func (s *scope) mayBeKey(e, key *sql.Expr, grouped *scope) bool {
	l := likeness{first: grouped, second: s}
	return l.alike(key, e) || l.alike(key, expanded(e, s))
}

func (s *scope) isRolled(e *sql.Expr) bool { return s.blurred || s.rolledPad(e) != nil }

// rolledPad returns the pad of the grouping key that e may be, or nil. A subquery can name the keys around it.
func (s *scope) rolledPad(e *sql.Expr) *column {
	for at := s; at != nil; at = at.outer {
		for _, key := range at.rolled {
			if s.mayBeKey(e, key.expr, at) {
				return key.known
			}
		}
	}
	return nil
}

// findsKeys reports whether every use of a key after GROUP BY is one that
// rolledPad or a column's own pad finds. DuckDB lets a column stand only in a key
// or an aggregate, so one that stands elsewhere shows a key in another spelling.
func (f *flow) findsKeys(s *scope) bool {
	q := s.query
	var keys []*sql.Expr
	for _, key := range q.Groups {
		key = s.groupKey(key)
		if key == nil || !walk(key, func(e *sql.Expr) bool { return !s.isHalfOfKey(e) }) {
			return false
		}
		// DuckDB may keep apart two keys that look alike here.
		twin := func(other *sql.Expr) bool { return s.mayBeKey(key, other, s) || s.mayBeKey(other, key, s) }
		if f.spend(len(keys)) || s.columnOf(key) == nil && slices.ContainsFunc(keys, twin) {
			return false
		}
		keys = append(keys, key)
	}
	var found func(e *sql.Expr) bool
	found = func(e *sql.Expr) bool {
		if e == nil || slices.ContainsFunc(keys, func(key *sql.Expr) bool { return s.mayBeKey(e, key, s) }) {
			return true
		}
		args := e.Args
		switch {
		case f.spend(len(keys)):
			return false
		case isAggregate(e):
			return true
		case e.Class == sql.Function:
			args = arguments(e, s)
		case e.Class == sql.Column && s.columnOf(e) != nil:
			m := s.resolve(e.Path)
			return m.alias || m.scope != s || slices.ContainsFunc(keys, func(key *sql.Expr) bool { return s.columnOf(key) == m.column })
		case e.Class == sql.Column && s.resolve(e.Path).column == nil:
			return true
		case e.Class == sql.Column, e.Class == sql.Star, e.Op == sql.Field:
			// Fields and stars have many spellings, which matter only for keys that are not plain columns.
			return len(s.rolled) == 0
		}
		return !slices.ContainsFunc(args, func(arg *sql.Expr) bool { return !found(arg) }) && found(e.Filter)
	}
	return found(q.Having) && found(q.Qualify) && !slices.ContainsFunc(q.Select, func(item *sql.Expr) bool { return !found(item) })
}

// isHalfOfKey reports whether e names one side of a FULL JOIN's USING key, which DuckDB writes as a coalesce of both.
func (s *scope) isHalfOfKey(e *sql.Expr) bool {
	c := s.columnOf(e)
	if c == nil {
		return false
	}
	shared := s.shared.find(c.name)
	return shared != nil && shared.table == nil && shared != c
}
