package sqlflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// findStar returns the star that makes e stand for several expressions, or nil.
func findStar(e *sql.Expr) *sql.Expr {
	if e.Class == sql.Star {
		return e
	}
	if e.Op == sql.Unpack {
		return nil
	}
	for _, arg := range e.Args {
		if star := findStar(arg); star != nil {
			return star
		}
	}
	return nil
}

// pick is a column that a star selects.
type pick struct {
	column *column
	name   string
	// groups are what the parts of COLUMNS' pattern matched.
	groups []string
	// renamed is the name that RENAME gives it.
	renamed sql.Ident
}

// expansion is all that a star selects. Beyond the first placed picks, open says there are more.
type expansion struct {
	picks   []pick
	open    bool
	placed  int
	starred []*input
}

// each calls visit once for every column that a star in e stands for, or just once.
func (f *flow) each(e *sql.Expr, s *scope, visit func()) {
	star := findStar(e)
	if star == nil {
		visit()
		return
	}
	f.decline()
	all := f.expand(star, s)
	f.readAll(relation{starred: all.starred})
	for _, p := range all.picks {
		s.current = p.column
		visit()
	}
	s.current = nil
	if all.open {
		visit()
	}
}

// starItem adds the columns of a star, or of an expression over COLUMNS(…).
func (f *flow) starItem(e, star *sql.Expr, s *scope, out *relation) {
	all := f.expand(star, s)
	bare := e == star
	if e == f.writing {
		f.written = f.itemsOf(star, all, s)
	}
	f.checkStar(e, all, s)
	if !bare && !star.Star.Columns {
		// Only a pattern can follow a plain star, as in * LIKE 'a%'.
		bare = true
		f.selectBy(&all, namePattern(e), star)
	}
	out.starred = addInputs(out.starred, all.starred)
	first := len(out.columns)
	for i, p := range all.picks {
		if all.open && i >= all.placed {
			out.reopen()
		}
		c := f.carry(p.column)
		c.facts = starValue(star, p.column)
		if !bare || s.blurred {
			s.current = p.column
			c = f.newColumn(c.name, f.eval(e, s))
		}
		if c.item == nil {
			c.item = e
		}
		if name := p.nameUnder(e.Alias.Text); name != c.name {
			c.name = name
			f.defineName(c, p.renamed)
		}
		s.unnests = s.unnests || !bare
		if e.Alias.Text != "" {
			s.addAlias(c)
		}
		out.add(c)
	}
	s.current = nil
	f.noteStar(e, relation{columns: out.columns[first:], open: all.open})
	if all.open || !bare && isUnnest(e.Name) {
		out.reopen()
	}
}

// starValue is the value of a column that a star selects.
func starValue(star *sql.Expr, c *column) *facts.Column {
	if star.Class == sql.Star && star.Path == nil {
		return c.unqualified()
	}
	return c.value()
}

func addInputs(list, more []*input) []*input {
	for _, in := range more {
		if !slices.Contains(list, in) {
			list = append(slices.Clip(list), in)
		}
	}
	return list
}

// nameUnder gives the pick's name under an alias, in which \1 is a part of the match.
func (p pick) nameUnder(alias string) string {
	if alias == "" {
		return p.name
	}
	var name strings.Builder
	for i := 0; i < len(alias); i++ {
		if alias[i] != '\\' || i+1 == len(alias) {
			name.WriteByte(alias[i])
			continue
		}
		i++
		switch group := int(alias[i] - '0'); {
		case group == 0:
			name.WriteString(p.name)
		case group < len(p.groups):
			name.WriteString(p.groups[group])
		case alias[i] == '\\':
			name.WriteByte('\\')
		}
	}
	return name.String()
}

func (f *flow) expand(star *sql.Expr, s *scope) expansion {
	columns, tables := s.columns, s.tables
	all := expansion{open: s.open, placed: s.placed}
	if star.Path != nil {
		t := s.table(star.Path[len(star.Path)-1].Text)
		if t == nil {
			return f.expandStruct(star, s)
		}
		f.mention(t.named, star.Path[len(star.Path)-1].Span)
		columns, tables, all = t.columns, []*table{t}, expansion{open: t.open}
	}
	if f.spend(len(columns)) {
		return expansion{open: true}
	}
	for _, t := range tables {
		all.starred = addInputs(all.starred, t.starred)
	}
	all.picks = make([]pick, len(columns))
	for i, c := range columns {
		all.picks[i] = pick{column: c, name: c.name}
	}
	if f.dialect.is(sql.Spark) && star.Path != nil && len(s.shared.columns) > 0 {
		s.orderAsSpark(&all)
	}
	if options := star.Star; len(options.Exclude)+len(options.Replace)+len(options.Rename) > 0 {
		f.applyOptions(&all, star, s, tables)
	}
	if len(star.Args) > 0 {
		f.selectBy(&all, columnsPattern(star.Args[0]), star)
	}
	return all
}

// expandStruct follows name.* where name is no table.
func (f *flow) expandStruct(star *sql.Expr, s *scope) expansion {
	f.decline()
	c := s.visible(star.Path[len(star.Path)-1].Text)
	if c != nil {
		c.markRead()
	}
	if c == nil || c.facts.Type.Kind != contract.Struct || len(star.Star.Exclude)+len(star.Star.Replace)+len(star.Star.Rename) > 0 {
		f.lose(star.Span, "this star")
		return expansion{open: true}
	}
	var all expansion
	for _, field := range c.facts.Type.Fields {
		all.picks = append(all.picks, pick{column: f.newColumn(field.Name, f.field(c.value(), field.Name, star)), name: field.Name})
	}
	return all
}

// applyOptions follows EXCLUDE, REPLACE and RENAME.
func (f *flow) applyOptions(all *expansion, star *sql.Expr, s *scope, tables []*table) {
	all.placed = 0
	byName := map[string][]int{}
	for i, p := range all.picks {
		byName[sql.Fold(p.name)] = append(byName[sql.Fold(p.name)], i)
	}
	var seen nameSet
	apply := func(option sql.StarColumn, change func(p *pick, nth int)) {
		named := byName[sql.Fold(option.Name.Text)]
		f.noteExcluded(option, s)
		if option.Table != "" && s.shared.find(option.Name.Text) != nil {
			// Naming one side of a shared key brings the other side's column back.
			f.lose(star.Span, "this star")
			all.open = true
			change = func(p *pick, _ int) { p.column = nil }
			option.Table = ""
		}
		at := option.Name.Span
		f.declineIf(len(named) != 1 || option.Table != "" || !seen.add(option.Name.Text))
		if len(named) == 0 && !all.open && len(byName[""]) == 0 && !at.IsZero() {
			f.missing(option.Name, tables, nil, diag.Edit{Location: f.at(star.Span), Text: "*"})
		}
		for nth, i := range named {
			p := &all.picks[i]
			if p.column != nil && (option.Table == "" || p.column.table != nil && sql.SameName(p.column.table.name, option.Table)) {
				p.column.markRead()
				f.noteUse(at, p.column, false)
				change(p, nth)
			}
		}
	}
	for _, option := range star.Star.Exclude {
		apply(option, func(p *pick, _ int) { p.column = nil })
	}
	for _, option := range star.Star.Replace {
		c := f.newColumn(option.Name.Text, f.eval(option.Value, s))
		c.item, c.castable, c.exact = option.Value, true, f.valueOf(option.Value)
		c.written = diag.Span{Start: option.Value.Span.Start, End: option.Name.End}
		apply(option, func(p *pick, nth int) {
			// DuckDB keeps only the first of several columns of the name.
			c.naming = p.column.naming
			p.column, p.name = c, option.Name.Text
			if nth > 0 {
				p.column = nil
			}
		})
	}
	for _, option := range star.Star.Rename {
		apply(option, func(p *pick, _ int) { p.name, p.renamed = option.To.Text, option.To })
	}
	all.picks = slices.DeleteFunc(all.picks, func(p pick) bool { return p.column == nil })
}

// pattern says which parts of a name match, or nil if it does not.
type pattern func(name string) []string

func (f *flow) selectBy(all *expansion, matches pattern, star *sql.Expr) {
	if matches == nil || slices.ContainsFunc(all.picks, func(p pick) bool { return p.name == "" }) {
		f.lose(star.Span, "this selection")
		for _, p := range all.picks {
			p.column.markRead()
		}
		*all = expansion{open: true, starred: all.starred}
		return
	}
	all.placed = 0
	for i, p := range all.picks {
		all.picks[i].groups = matches(p.column.name)
	}
	all.picks = slices.DeleteFunc(all.picks, func(p pick) bool { return p.groups == nil })
}

// columnsPattern reads the regular expression or the list of names in COLUMNS(…).
func columnsPattern(e *sql.Expr) pattern {
	if isText(e) {
		return regexpPattern(e.Name)
	}
	if e.Name != "list_value" || slices.ContainsFunc(e.Args, func(e *sql.Expr) bool { return !isText(e) }) {
		return nil
	}
	listed := map[string][]string{}
	for _, name := range e.Args {
		listed[sql.Fold(name.Name)] = []string{name.Name}
	}
	return func(name string) []string { return listed[sql.Fold(name)] }
}

var likeAsRegexp = strings.NewReplacer("%", ".*", "_", ".")

// namePattern reads the LIKE, ILIKE or SIMILAR TO after a star.
func namePattern(e *sql.Expr) pattern {
	if e.Class != sql.Function || len(e.Args) != 2 || e.Args[0].Class != sql.Star || !isText(e.Args[1]) {
		return nil
	}
	text := e.Args[1].Name
	operator, negated := strings.CutPrefix(e.Name, "!")
	switch operator {
	case "~~":
		text = "(?s)" + likeAsRegexp.Replace(regexp.QuoteMeta(text))
	case "~~*":
		text = "(?is)" + likeAsRegexp.Replace(regexp.QuoteMeta(text))
	case "regexp_full_match":
	default:
		return nil
	}
	matches := regexpPattern("^(?:" + text + ")$")
	if !negated || matches == nil {
		return matches
	}
	return func(name string) []string {
		if matches(name) != nil {
			return nil
		}
		return []string{name}
	}
}

func regexpPattern(text string) pattern {
	compiled, err := regexp.Compile(text)
	if err != nil {
		return nil
	}
	return compiled.FindStringSubmatch
}

func isText(e *sql.Expr) bool { return e.Class == sql.Constant && e.Op == sql.Text }
