package sqlflow

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// sameName compares names as the engine does. The parser has folded PostgreSQL's unquoted ones.
func (d *dialect) sameName(a, b string) bool {
	return a == b || d.is(sql.Spark) && strings.EqualFold(a, b)
}

func isASCII(name string) bool { return utf8.RuneCountInString(name) == len(name) }

func (d *dialect) find(set *columnSet, name string) *column {
	c := set.find(name)
	if c == nil && isASCII(name) || c != nil && d.sameName(c.name, name) {
		return c
	}
	if i := slices.IndexFunc(set.columns, func(c *column) bool { return d.sameName(c.name, name) }); i >= 0 {
		return set.columns[i]
	}
	return nil
}

func (d *dialect) visible(s *scope, name string) *column {
	if c := d.find(&s.shared, name); c != nil {
		return c
	}
	return d.find(&s.columnSet, name)
}

// mayHave reports whether a name that is not among a table's columns could still be valid.
func (d *dialect) mayHave(t *table, name string) bool {
	// A list of columns that a person wrote may have another case than the table.
	if c := t.find(name); c != nil {
		c.markRead()
		return true
	}
	return t.open || t.find("") != nil || slices.Contains(d.hidden, sql.Fold(name)) || d.is(sql.Spark) && strings.HasPrefix(name, "_")
}

// isWord reports whether a name is a function that is written without brackets.
func (d *dialect) isWord(path []sql.Ident) bool {
	_, listed := d.words[sql.Fold(path[0].Text)]
	isQuoted := path[0].End-path[0].Start > len(path[0].Text)
	return listed && len(path) == 1 && (!isQuoted || d.is(sql.Spark))
}

func (d *dialect) word(name string) *facts.Column {
	if t := d.words[sql.Fold(name)]; t.Known() {
		return withType(neverNull, t)
	}
	return unknownFrom()
}

func (d *dialect) resolve(s *scope, path []sql.Ident) (missing meaning) {
	isWord := d.isWord(path)
	if isWord && d.is(sql.PostgreSQL) {
		return meaning{}
	}
	for at := s; at != nil; at = at.outer {
		m := d.resolveHere(at, path, at == s)
		switch {
		case m.column == nil && !m.alias && !m.unknown:
		case isWord && (at != s || m.alias):
			return unsure(at, m.column)
		default:
			m.scope = at
			return m
		}
		if missing.lacking == nil {
			missing = m
		}
	}
	for at := s; at != nil && len(path) == 1 && d.is(sql.PostgreSQL); at = at.outer {
		if t := at.table(path[0].Text); t != nil {
			return meaning{scope: at, row: t}
		}
	}
	return missing
}

// unsure is the meaning of a name that may or may not be this column, which may be nil.
func unsure(s *scope, c *column) meaning {
	if c != nil {
		c.markRead()
	}
	return meaning{scope: s, unknown: true}
}

func (d *dialect) resolveHere(s *scope, path []sql.Ident, isOwn bool) meaning {
	name := path[0].Text
	if s.parameter(name) != nil {
		return meaning{unknown: true}
	}
	qualified := d.resolveQualified(s, path)
	if qualified.column != nil || qualified.unknown || len(path) > 1 && d.is(sql.PostgreSQL) {
		return qualified
	}
	c, item := d.visible(s, name), d.aliasInSight(s, name)
	filtersGroups := (s.clause == inHaving || s.clause == inQualify) && !s.folding && !s.substituting
	switch {
	case c == nil:
	case item == nil, item.Class == sql.Column && d.sameName(item.Path[len(item.Path)-1].Text, name) && len(s.tables) == 1:
		return meaning{column: c}
	case s.clause == inOrderBy, filtersGroups && (s.clause == inQualify || s.mayGroupBy(c)):
		return unsure(s, c)
	case !filtersGroups:
		return meaning{column: c}
	}
	if c == nil && qualified.lacking == nil && (s.open || slices.ContainsFunc(s.tables, func(t *table) bool { return d.mayHave(t, name) })) {
		return meaning{unknown: true}
	}
	switch {
	case item != nil && (!isOwn || s.substituting || len(path) > 1 && s.clause < inSelect):
		return unsure(s, c)
	case item != nil && s.clause >= inSelect:
		if defined := s.aliases[sql.Fold(name)]; defined != nil {
			return meaning{column: defined, alias: true}
		}
	case item != nil:
		return meaning{item: item, alias: true}
	case d.mayNameItem(s, name):
		return meaning{unknown: true}
	}
	return qualified
}

func (d *dialect) resolveQualified(s *scope, path []sql.Ident) (m meaning) {
	for part := min(len(path)-1, 3); part > 0; part-- {
		name := path[part].Text
		named := slices.DeleteFunc(slices.Clone(s.tables), func(t *table) bool { return !d.sameName(t.name, path[part-1].Text) })
		if len(named) == 0 || part > 1 && (!named[0].stored || s.table(path[0].Text) != nil || s.visible(path[0].Text) != nil) {
			continue
		}
		t := named[0]
		c := d.find(&t.columnSet, name)
		// PostgreSQL reads t.f as f(t).
		isCall := d.is(sql.PostgreSQL) && (slices.Contains(rowFunctions, name) || strings.HasSuffix(name, "_agg"))
		switch {
		case len(named) > 1:
			for _, twin := range named {
				m = unsure(s, twin.find(name))
			}
			return m
		case c != nil:
			return meaning{column: c, part: part}
		case isCall || d.mayHave(t, name):
			return meaning{unknown: true}
		}
		m = meaning{lacking: t, part: part}
	}
	return m
}

// seesItems reports whether the clause that is being followed can name the items of the select list.
func (d *dialect) seesItems(s *scope) bool {
	return s.query != nil && (s.clause == inGroupBy || s.clause == inOrderBy || d.is(sql.Spark) && s.clause > inGroupBy)
}

func (d *dialect) aliasInSight(s *scope, name string) *sql.Expr {
	if !d.seesItems(s) {
		return nil
	}
	if item := s.aliased(name); item != nil && d.sameName(item.Alias.Text, name) {
		return item
	}
	return nil
}

// mayNameItem reports whether a name could be the one that the engine makes up for an item of the select list.
func (d *dialect) mayNameItem(s *scope, name string) bool {
	if !d.seesItems(s) {
		return false
	}
	// Looking through a longer list for each name would take quadratic time.
	const mostItems = 2000
	isPlain := sql.Spell(name) == name
	return len(s.query.Select) > mostItems || slices.ContainsFunc(s.query.Select, func(item *sql.Expr) bool {
		switch {
		case item.Alias.Text != "":
			return strings.EqualFold(item.Alias.Text, name)
		case item.Class == sql.Star:
			return item.Path != nil && s.table(item.Path[len(item.Path)-1].Text) == nil
		case item.Class == sql.Column:
			isField := len(item.Path) > 2 || len(item.Path) == 2 && s.table(item.Path[0].Text) == nil
			return isField && d.sameName(item.Path[len(item.Path)-1].Text, name)
		case s.clause == inSelect:
			return item.Op == sql.Field || item.Op == sql.Index
		case d.is(sql.PostgreSQL):
			made := postgreSQLName(item)
			return made == "" || made == name
		}
		// Spark writes a call's name with its brackets.
		return !isPlain || item.Class != sql.Function && item.Class != sql.Window || d.listed(item) == nil
	})
}

// itemInDialect adds the columns of an entry of the select list that is no star.
func (f *flow) itemInDialect(e *sql.Expr, s *scope, out *relation) {
	name, isCall := e.Alias.Text, e.Class == sql.Function
	var v *facts.Column
	if f.dialect.is(sql.Spark) && isCall && generators[e.Name].listed && e.Path == nil {
		s.unnests = true
		made := f.generated(e, s)
		if name == "" || len(made.columns) != 1 {
			f.addGenerated(made, e, out)
			return
		}
		v = made.columns[0].facts
	} else {
		v = f.eval(e, s)
	}
	c := f.newColumn(name, v)
	c.item, c.castable = e, true
	switch {
	case name != "":
		f.defineAlias(c, e)
		s.addAlias(c)
	case e.Class == sql.Column && s.columnOf(e) != nil:
		c.name, c.naming = e.Path[len(e.Path)-1].Text, s.columnOf(e).naming
	case f.dialect.is(sql.PostgreSQL):
		c.name = postgreSQLName(e)
	case e.Class == sql.Column && !f.dialect.isWord(e.Path):
		c.name = e.Path[len(e.Path)-1].Text
		f.nameAfterField(c, e)
	case isCall && f.dialect.listed(e) == nil && !f.dialect.isPerRow(e):
		out.reopen() // It may be a generator of several columns.
	}
	out.add(c)
}

func (f *flow) addGenerated(made relation, item *sql.Expr, out *relation) {
	if item.Alias.Text != "" {
		made = relation{columns: []*column{f.newColumn(item.Alias.Text, unknown)}}
	}
	for _, c := range made.columns {
		c.item = item
		out.add(c)
	}
	if made.open {
		f.lose(item.Span, item.Name+"()")
		out.reopen()
	}
}

// generated gives the columns of one of Spark's generators.
func (f *flow) generated(call *sql.Expr, s *scope) (out relation) {
	args, g := f.evalAll(call.Args, s), generators[call.Name]
	if len(args) != 1 || args[0].Type.Kind != contract.List && args[0].Type.Kind != contract.Map {
		return relation{open: true}
	}
	add := func(name string, v *facts.Column) {
		if g.outer {
			v = f.maybe(v, call, call.Name+"() is null for an empty list or map")
		}
		out.add(f.newColumn(name, v))
	}
	if g.numbered {
		add("pos", withType(certain(args...), integer))
	}
	if args[0].Type.Kind == contract.Map {
		parts := args[0].Type.Fields
		add("key", withType(certain(args...), parts[0].Type))
		add("value", withType(f.unknown(derived(args...), call, "it is not known whether this map holds nulls"), parts[1].Type))
		return out
	}
	add("col", f.element(args[0], call))
	return out
}

func (f *flow) tableFunctionInDialect(item *sql.From, outer *scope) relation {
	call, s, out := item.Function, &scope{dialect: f.dialect, outer: outer}, relation{open: true}
	switch {
	case call.Path != nil:
	case f.dialect.is(sql.Spark) && generators[call.Name].listed:
		out = f.generated(call, s)
	case f.dialect.is(sql.Spark) && call.Name == "range":
		out = relation{columns: []*column{f.newColumn("id", withType(certain(f.evalAll(call.Args, s)...), whole))}}
	case f.dialect.is(sql.PostgreSQL) && (call.Name == "generate_series" || call.Name == "unnest"):
		out = f.postgreSQLSeries(item, s)
	}
	if !out.open {
		return out
	}
	// A bare word among the arguments may name a table.
	suspects := len(f.suspects)
	made := unknownFrom(f.evalAll(call.Args, s)...)
	f.suspects = f.suspects[:suspects]
	if f.dialect.is(sql.PostgreSQL) || len(item.Columns) == 0 {
		f.lose(item.Span, call.Name+"()")
		return out
	}
	// Spark wants a name for every column.
	made.Traced = made.Traced && generators[call.Name].listed
	out = relation{}
	for range item.Columns {
		out.add(f.newColumn("", made))
	}
	return out
}

// around gives the scope of a subquery in FROM, which sees the tables before it only with LATERAL.
func (f *flow) around(item *sql.From, outer *scope) *scope {
	if f.dialect == nil {
		return outer
	}
	for !item.Lateral && outer != nil && outer.lateral {
		outer = outer.outer
	}
	return &scope{dialect: f.dialect, outer: outer}
}

// keysFirst moves the columns that USING merged to the front, where the standard puts them.
func (f *flow) keysFirst(j *joining, out *rows, keys []*column) {
	if f.dialect == nil || len(keys) == 0 {
		return
	}
	rest := slices.DeleteFunc(slices.Clone(out.columns), func(c *column) bool { return slices.Contains(keys, c) })
	out.columnSet = columnSet{columns: slices.Concat(keys, rest)}
	if j.left.open || j.right.open {
		out.placed = 0
	}
}

// sharedKey gives the merged column of USING the type that the engine does.
func (f *flow) sharedKey(shared, left, right *column) *column {
	if f.dialect == nil || left.facts.Type.Known() && left.facts.Type.Equal(right.facts.Type) {
		return shared
	}
	c := f.newColumn(shared.name, withType(shared.unqualified(), contract.Type{}))
	c.naming = shared.naming
	return c
}

// orderAsSpark sorts the columns of t.* after USING: the key that the join hides, then the others as the join has them.
func (s *scope) orderAsSpark(all *expansion) {
	place := func(p pick) int { return slices.Index(s.columns, p.column) }
	slices.SortStableFunc(all.picks, func(a, b pick) int { return place(a) - place(b) })
	if len(all.picks) > 1 && place(all.picks[1]) < 0 || len(s.tables) > 2 && len(all.picks) > 0 && place(all.picks[0]) < 0 {
		all.open, all.placed = true, 0
	}
}

// valuesName names a column of VALUES, counted from 0.
func (d *dialect) valuesName(i int) string {
	if d == nil {
		return "col" + strconv.Itoa(i)
	}
	return d.valuesColumn + strconv.Itoa(i+1)
}

// spellsKeysAlike reports whether the keys that were paired in any case are the ones that the engine pairs.
func (d *dialect) spellsKeysAlike(j *joining) bool {
	if d == nil {
		return true
	}
	for i, pair := range j.keys {
		if !d.sameName(pair[0].name, pair[1].name) || i < len(j.Using) && !d.sameName(pair[0].name, j.Using[i].Text) || slices.Index(j.keys, pair) < i {
			return false
		}
	}
	return true
}
