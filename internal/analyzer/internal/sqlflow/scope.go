package sqlflow

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/sqltypes"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// table is an item of a FROM clause, under the name that qualifies its columns.
type table struct {
	columnSet
	name string
	// label names the table in messages.
	label string
	open  bool
	// named is set for an editor, if the name is a CTE's or an alias.
	named *facts.Relation
	// stored marks an input.
	stored  bool
	starred []*input
	// bySource is the index that madeFrom builds.
	bySource map[contract.ColumnRef][]*column
}

// rows is what a FROM clause gives. Its columns are those that a star lists.
type rows struct {
	columnSet
	tables   []*table
	open     bool
	placed   int
	nonEmpty bool
	// shared are the columns that USING and NATURAL merged, which win over others of their name.
	shared columnSet
	grain  *grain.Rows
	// isCorrelated means that they are made anew for each row around them, and isOneRow that there is at most one each time.
	isCorrelated, isOneRow bool
}

// scope is where the names in an expression are looked up.
type scope struct {
	rows
	outer   *scope
	dialect *dialect
	// query is nil outside a SELECT's own clauses.
	query *sql.Query
	// aliases are the aliased items so far while listing, and all of them when ordering.
	aliases map[string]*column
	items   map[string]*sql.Expr
	// clause is the part of the query that is being followed, and orderKey or groupKeyNow the key in it.
	clause                clause
	orderKey, groupKeyNow *sql.Expr
	// item is the entry of the select list that is being followed.
	item *sql.Expr
	// outputs is set once the select list has been followed.
	outputs *relation
	placement
	// parameters belong to the lambdas that are being followed.
	parameters []lambdaParameter
	// current is the column that COLUMNS(…) stands for at the moment.
	current *column

	// ungrouped and unwindowed mark the trail where aggregates and windows read their rows.
	ungrouped, unwindowed int
	// folding is set inside an aggregate's or a window's arguments.
	folding bool
	// tested are expressions that conditions have spoken of. rolled are the keys of
	// grouping sets that are not plain columns, and blurred means that one was not found.
	tested, rolled []remembered
	blurred        bool
	// substituting is set while a condition looks through an alias.
	substituting bool

	aggregated, unnests bool
	// found counts the names that resolved here.
	found int
}

// clause is a part of a query that holds expressions.
type clause uint8

const (
	elsewhere clause = iota
	inOn
	inWhere
	inGroupBy
	inHaving
	inQualify
	inSelect
	inOrderBy
)

func (c clause) String() string {
	return [...]string{"this place", "a join's condition", "WHERE", "GROUP BY", "HAVING", "QUALIFY", "SELECT", "ORDER BY"}[c]
}

type lambdaParameter struct {
	name  string
	exact *sqltypes.Type
	value *facts.Column
}

// parameter finds the innermost lambda's parameter of this name.
func (s *scope) parameter(name string) *lambdaParameter {
	for i := range slices.Backward(s.parameters) {
		if sql.SameName(s.parameters[i].name, name) {
			return &s.parameters[i]
		}
	}
	return nil
}

// remembered ties an expression to a column that holds what is known of it.
type remembered struct {
	expr  *sql.Expr
	known *column
}

// meaning is what a dotted name stands for. The zero value is nothing at all.
type meaning struct {
	scope  *scope
	column *column
	// part is the index of the column's name in the path. Struct fields follow it.
	part int
	// alias marks an alias of the select list, and item is its expression if that has not been followed yet.
	alias bool
	item  *sql.Expr
	// row is a table that is named as a whole.
	row *table
	// unknown means that the name may well be valid, but is not known.
	unknown bool
	// lacking is the table that qualifies the name but has no such column.
	lacking *table
}

func (s *scope) resolve(path []sql.Ident) meaning {
	if s.dialect != nil {
		return s.dialect.resolve(s, path)
	}
	var missing meaning
	for at := s; at != nil; at = at.outer {
		m := at.resolveHere(path)
		if m.column != nil || m.alias || m.row != nil || m.unknown {
			m.scope = at
			return m
		}
		if missing.lacking == nil {
			missing = m
		}
	}
	return missing
}

func (s *scope) resolveHere(path []sql.Ident) meaning {
	name := path[0].Text
	if s.parameter(name) != nil {
		return meaning{unknown: true}
	}
	qualified := s.resolveQualified(path)
	if qualified.column != nil || qualified.unknown {
		return qualified
	}
	if s.clause == inOrderBy && len(path) == 1 {
		if c := s.aliases[sql.Fold(name)]; c != nil {
			return meaning{column: c, alias: true}
		}
	}
	if c := s.visible(name); c != nil {
		if s.clause == inHaving && !s.folding && !s.substituting && len(path) == 1 && s.aliased(name) != nil && !s.mayGroupBy(c) {
			return meaning{item: s.aliased(name), alias: true}
		}
		return meaning{column: c}
	}
	if qualified.lacking == nil && (s.open || slices.ContainsFunc(s.tables, func(t *table) bool { return t.mayHave(name) })) {
		return meaning{unknown: true}
	}
	if m := s.resolveAlias(path); m.alias || m.unknown {
		return m
	}
	if t := s.table(name); t != nil && len(path) == 1 {
		return meaning{row: t}
	}
	return qualified
}

// resolveQualified tries catalog.namespace.table.column and its shorter forms.
func (s *scope) resolveQualified(path []sql.Ident) (m meaning) {
	for part := min(len(path)-1, 3); part > 0; part-- {
		t := s.table(path[part-1].Text)
		if t == nil || part > 1 && (!t.stored || s.table(path[0].Text) != nil || s.visible(path[0].Text) != nil) {
			continue
		}
		// Tables of one name may come from two namespaces.
		twin := slices.ContainsFunc(s.tables, func(u *table) bool { return u != t && sql.SameName(u.name, t.name) })
		c := t.find(path[part].Text)
		switch {
		case twin || c == nil && t.mayHave(path[part].Text):
			for _, u := range s.tables {
				if c := u.find(path[part].Text); c != nil {
					c.markRead()
				}
			}
			return meaning{unknown: true}
		case c != nil:
			return meaning{column: c, part: part}
		}
		m = meaning{lacking: t, part: part}
	}
	return m
}

func (s *scope) resolveAlias(path []sql.Ident) meaning {
	part := 0
	if len(path) > 1 && sql.SameName(path[0].Text, "alias") {
		part = 1
	}
	if s.clause >= inSelect {
		if c := s.aliases[sql.Fold(path[part].Text)]; c != nil {
			return meaning{column: c, part: part, alias: true}
		}
		return meaning{}
	}
	item := s.aliased(path[part].Text)
	switch {
	case item == nil:
		return meaning{}
	case s.substituting || part+1 < len(path):
		return meaning{unknown: true}
	}
	return meaning{item: item, part: part, alias: true}
}

func (s *scope) visible(name string) *column {
	if c := s.shared.find(name); c != nil {
		return c
	}
	return s.find(name)
}

func (r *rows) table(name string) *table {
	for _, t := range r.tables {
		if sql.SameName(t.name, name) {
			return t
		}
	}
	return nil
}

// mayHave reports whether a column that is not listed could have this name.
func (t *table) mayHave(name string) bool {
	return t.open || t.find("") != nil && sql.Spell(name) != name
}

// aliased returns the last item of the select list with this alias.
func (s *scope) aliased(name string) *sql.Expr {
	if s.items == nil && s.query != nil {
		s.items = map[string]*sql.Expr{}
		for _, item := range s.query.Select {
			if item.Alias.Text != "" {
				s.items[sql.Fold(item.Alias.Text)] = item
			}
		}
	}
	return s.items[sql.Fold(name)]
}

func (s *scope) addAlias(c *column) {
	if s.aliases == nil {
		s.aliases = map[string]*column{}
	}
	key := sql.Fold(c.name)
	if s.aliases[key] != nil {
		c = &column{name: c.name, facts: unknown}
	}
	s.aliases[key] = c
}

// mayGroupBy reports whether c may be a key. In HAVING, only a key wins over an alias of its name.
func (s *scope) mayGroupBy(c *column) bool {
	names := func(e *sql.Expr) bool {
		return e.Class == sql.Star || e.Class == sql.Positional ||
			e.Class == sql.Column && sql.SameName(e.Path[len(e.Path)-1].Text, c.name)
	}
	return slices.ContainsFunc(s.query.Groups, names) || slices.ContainsFunc(s.query.Select, names)
}

// columnOf returns the column that e names, if it is just that.
func (s *scope) columnOf(e *sql.Expr) *column {
	switch e.Class {
	case sql.Column:
		if m := s.resolve(e.Path); m.part == len(e.Path)-1 {
			return m.column
		}
	case sql.Star:
		return s.current
	case sql.Positional:
		n, _ := strconv.Atoi(e.Name)
		for _, t := range s.tables {
			if t.open || n < 1 || len(s.shared.columns) > 0 {
				return nil
			}
			if n <= len(t.columns) {
				return t.columns[n-1]
			}
			n -= len(t.columns)
		}
	}
	return nil
}
