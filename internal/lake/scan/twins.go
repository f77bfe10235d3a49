package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/duck/stream"
	"github.com/lakepact/lakepact/parsers/sql"
)

// checker refuses SQL that refers to a twin by its name, since it would get the other column's values.
func (t twins) checker() func(stream.Reading) error {
	if len(t) == 0 {
		return nil
	}
	return func(reading stream.Reading) error {
		s := twinSearch{twins: t, Reading: reading}
		if tree := sql.Parse(reading.SQL, sql.DuckDB); tree.Root != nil && len(tree.Errors) == 0 {
			s.query(tree.Root, nil)
		} else {
			s.tokens()
		}
		if s.found == "" {
			return nil
		}
		return fmt.Errorf("%q differs only in case from another column, and SQL would give that one's values; write %s instead",
			s.found, sql.Spell(t[s.found]))
	}
}

// twinSearch looks for a reference that may be to a twin.
type twinSearch struct {
	twins twins
	stream.Reading
	// withTwins has the queries whose results may have the twins.
	withTwins []*sql.Query
	found     string
}

// relation is an item of a FROM clause. Only a table has a path.
type relation struct {
	name     string
	path     []string
	hasTwins bool
}

// scope has the relations of each query around an expression, the innermost first.
type scope [][]relation

func (s *twinSearch) note(name string) {
	if s.twins[name] != "" {
		s.found = name
	}
}

// tokens stands in for the tree of a query that only DuckDB can parse.
func (s *twinSearch) tokens() {
	previous := ""
	for token := range sql.Tokens(s.SQL) {
		isName := token.Kind == sql.Word || token.Kind == sql.QuotedName || previous == "["
		if isName && !strings.EqualFold(previous, "AS") && !strings.HasPrefix(s.SQL[token.End:], "(") {
			s.note(token.Name(s.SQL))
		}
		previous = token.Text(s.SQL)
	}
}

// query reports whether q's result may have the twins.
func (s *twinSearch) query(q *sql.Query, outer scope) (passes bool) {
	if q == nil {
		return false
	}
	for _, cte := range q.CTEs {
		s.query(cte.Query, outer)
	}
	for _, branch := range q.Branches {
		passes = s.query(branch, outer) || passes
	}
	own := append(s.from(q.From, outer), relation{hasTwins: passes})
	in := append(scope{own}, outer...)
	s.exprs(in, slices.Concat(q.Select, q.Groups, q.Limits, []*sql.Expr{q.Where, q.Having, q.Qualify})...)
	for _, key := range slices.Concat(q.Orders, q.DistinctOn) {
		isAlias := len(key.Path) == 1 && slices.ContainsFunc(q.Select, func(e *sql.Expr) bool { return e.Alias.Text == key.Path[0].Text })
		if key.Class != sql.Column || !isAlias {
			s.exprs(in, key)
		}
	}
	for _, e := range q.Select {
		passes = passes || strings.EqualFold(e.Name, "unnest") || e.Class == sql.Star && in.mayHaveTwins(tableOf(e))
	}
	if passes {
		s.withTwins = append(s.withTwins, q)
	}
	return passes
}

func (s *twinSearch) from(f *sql.From, outer scope) []relation {
	if f == nil {
		return nil
	}
	left := s.from(f.Left, outer)
	parts := slices.Concat(left, s.from(f.Right, append(scope{left}, outer...)))
	in := append(scope{parts}, outer...)
	s.exprs(in, slices.Concat(slices.Concat(f.Rows...), []*sql.Expr{f.On, f.Function})...)
	names := slices.Clone(f.Using)
	if p := f.Pivot; p != nil {
		names = append(names, p.Groups...)
		s.exprs(in, p.Aggregates...)
		for _, on := range p.On {
			s.exprs(in, slices.Concat(on.Keys, on.Entries)...)
		}
	}
	hasTwins := scope{parts}.mayHaveTwins("")
	for _, name := range names {
		if hasTwins {
			s.note(name.Text)
		}
	}
	if f.Kind == sql.FromJoin {
		return parts
	}
	r := relation{name: f.Alias.Text, hasTwins: s.query(f.Query, outer) || hasTwins}
	if last := len(f.Path) - 1; last >= 0 {
		if r.name == "" {
			r.name = f.Path[last].Text
		}
		if f.CTE != nil {
			r.hasTwins = slices.Contains(s.withTwins, f.CTE.Query)
		} else {
			r.path, r.hasTwins = texts(f.Path), sql.SameName(f.Path[last].Text, s.View.Name)
		}
	}
	return []relation{r}
}

// mayHaveTwins asks of the relation with a name, or of any if it is "". What is no relation may be a struct with twins.
func (in scope) mayHaveTwins(name string) bool {
	if name == "" {
		return slices.ContainsFunc(in[0], func(r relation) bool { return r.hasTwins })
	}
	r, found := in.find(name)
	return !found || r.hasTwins
}

func (in scope) find(name string) (relation, bool) {
	for _, r := range slices.Concat(in...) {
		if sql.SameName(r.name, name) {
			return r, true
		}
	}
	return relation{}, false
}

func (s *twinSearch) exprs(in scope, all ...*sql.Expr) {
	for _, e := range all {
		if e == nil {
			continue
		}
		switch {
		case e.Class == sql.Column || e.Class == sql.Function && len(e.Path) > 0:
			s.reference(in, texts(e.Path))
		case e.Star != nil:
			for _, c := range slices.Concat(e.Star.Exclude, e.Star.Replace, e.Star.Rename) {
				if in.mayHaveTwins(tableOf(e)) {
					s.note(c.Name.Text)
				}
				s.exprs(in, c.Value)
			}
		case len(e.Args) == 2 && e.Args[1].Class == sql.Constant && (e.Op == sql.Field || e.Op == sql.Index || strings.HasSuffix(strings.ToLower(e.Name), "_extract")):
			s.note(e.Args[1].Name)
		}
		s.exprs(in, slices.Concat(e.Args, e.Orders, []*sql.Expr{e.Filter})...)
		if e.Frame != nil {
			s.exprs(in, slices.Concat(e.Frame.Partitions, e.Frame.Orders, e.Frame.Offsets)...)
		}
		s.query(e.Query, in)
	}
}

// reference looks at a column, with the relation before it and the fields after it.
func (s *twinSearch) reference(in scope, path []string) {
	column, hasTwins := 0, s.reaches(in, path[0])
	for i, part := range path[:min(2, len(path)-1)] {
		if r, found := in.find(part); found && (i == 0 || len(r.path) > 0) {
			column, hasTwins = i+1, r.hasTwins
			break
		}
	}
	if !hasTwins {
		column++
	}
	for _, name := range path[column:] {
		s.note(name)
	}
}

// reaches reports whether a bare name comes to the twins before it comes to another table's column.
func (s *twinSearch) reaches(in scope, name string) bool {
	if s.twins[name] == "" {
		return false
	}
	for i, level := range in {
		if in[i:].mayHaveTwins("") {
			return true
		}
		if slices.ContainsFunc(level, func(r relation) bool { return r.path != nil && s.Has(r.path, name) }) {
			return false
		}
	}
	return false
}

func texts(path []sql.Ident) (parts []string) {
	for _, part := range path {
		parts = append(parts, part.Text)
	}
	return parts
}

// tableOf gives the name before a star, or "".
func tableOf(star *sql.Expr) string {
	if len(star.Path) == 0 {
		return ""
	}
	return star.Path[len(star.Path)-1].Text
}
