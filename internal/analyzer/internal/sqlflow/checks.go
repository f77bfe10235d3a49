package sqlflow

import (
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/rowproof"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/sql"
)

// followed keeps the parts of a query as they were followed, for proving row checks. It is nil if there are none.
type followed struct {
	outputs map[*sql.Query]relation
	scopes  map[*sql.Query]*scope
	joins   map[*sql.From]joining
}

func (f *flow) keepOutput(q *sql.Query, out relation) {
	if f.followed != nil {
		f.followed.outputs[q] = out
	}
}

func (f *flow) keepScope(s *scope) {
	if f.followed != nil {
		f.followed.scopes[s.query] = s
	}
}

func (f *flow) keepJoin(j *joining) {
	if f.followed != nil {
		f.followed.joins[j.From] = *j
	}
}

// checkVerdicts gives none for a query whose rows it cannot follow.
func (f *flow) checkVerdicts(result relation, output facts.Table) []facts.CheckVerdict {
	// A collation or an ENUM orders text in a way that a table does not keep.
	reorders := func(t sql.Token) bool { return t.Word == "collate" || t.Word == "enum" }
	if f.followed == nil || f.dialect != nil || f.Bound == nil || !f.Tree.IsSure() || slices.ContainsFunc(f.Tree.Tokens, reorders) {
		return nil
	}
	if result.open || !slices.Equal(matchBound(result, f.Bound), result.columns) {
		return nil
	}
	p := &prover{flow: f, terms: &rowproof.Terms{}}
	return p.terms.Verdicts(f.Declared, output, p.cases(f.Tree.Root))
}

// maxCases bounds the ways in which the rows of one relation are told apart.
const maxCases = 32

// prover finds what holds for each row of a query. Each visit to a table or a CTE gives new terms, since it may be another row.
type prover struct {
	*flow
	terms *rowproof.Terms
}

// row is one way in which a row of a FROM clause can come about.
type row struct {
	terms map[*column]*rowproof.Term
	known *rowproof.Formula
}

// cases lists the ways in which a query's row can come about, and is nil if they are not known.
func (p *prover) cases(q *sql.Query) (cases []rowproof.Case) {
	out, isKept := p.followed.outputs[q]
	if !isKept || out.open || p.terms.Exhausted() || q.Kind == sql.UnionByName {
		return nil
	}
	if q.Kind == sql.Select {
		return p.selected(p.followed.scopes[q], out)
	}
	branches := q.Branches
	if q.Kind != sql.Union {
		branches = branches[:1]
	}
	for _, branch := range branches {
		more := p.cases(branch)
		if more == nil || len(more[0].Columns) != len(out.columns) || len(cases)+len(more) > maxCases {
			return nil
		}
		for _, c := range more {
			for i, column := range out.columns {
				c.Columns[i] = p.terms.As(c.Columns[i], typeOf(column))
			}
		}
		cases = append(cases, more...)
	}
	return cases
}

// selected takes a group for any one of its rows, which all agree in the keys.
func (p *prover) selected(s *scope, out relation) (cases []rowproof.Case) {
	q := s.query
	if len(q.GroupSets) > 1 {
		return nil
	}
	for _, r := range p.rows(q.From, s.rows) {
		read := p.reader(s, r)
		var known []*rowproof.Formula
		// There is a row of totals even if no row is read.
		if !s.aggregated && q.Having == nil && len(q.GroupSets) == 0 || s.hasGroups() {
			s.clause = inWhere
			known = append(known, r.known, read.IsTrue(q.Where))
		}
		s.clause = inHaving
		known = append(known, read.IsTrue(q.Having))
		s.clause = inQualify
		c := rowproof.Case{Known: rowproof.And(append(known, read.IsTrue(q.Qualify))...)}
		s.clause = inSelect
		for _, column := range out.columns {
			switch {
			case r.terms[column.carried] != nil:
				c.Columns = append(c.Columns, r.terms[column.carried])
			case column.carried == nil && slices.Contains(q.Select, column.item):
				c.Columns = append(c.Columns, read.Item(column.item, typeOf(column)))
			default:
				c.Columns = append(c.Columns, p.terms.Any(typeOf(column)))
			}
		}
		cases = append(cases, c)
	}
	return cases
}

func (p *prover) reader(s *scope, r row) (read rowproof.Reader) {
	groups := p.terms.Any(contract.Type{})
	read = rowproof.Reader{Terms: p.terms, TypeOf: p.exactType}
	read.Lookup = func(e *sql.Expr) *rowproof.Term {
		switch {
		case e.Class == sql.Column:
			return lookUp(e, s, r, read)
		case !isAggregate(e) || s.folding:
			return nil
		}
		s.folding = true
		defer func() { s.folding = false }()
		return read.Aggregate(e, groups)
	}
	return read
}

// lookUp gives the term that a name surely stands for, or nil.
func lookUp(e *sql.Expr, s *scope, r row, read rowproof.Reader) *rowproof.Term {
	m := s.resolve(e.Path)
	if m.scope != s || m.column == nil && m.item == nil {
		return nil
	}
	if m.alias {
		item := m.item
		if item == nil {
			item = m.column.item
		}
		if s.substituting || len(e.Path) > 1 || !slices.Contains(s.query.Select, item) {
			return nil
		}
		s.substituting = true
		defer func() { s.substituting = false }()
		return read.Item(item, read.TypeOf(item))
	}
	mayBeAlias := (s.clause == inHaving || s.clause == inQualify) && !s.folding && !s.substituting && s.aliased(e.Path[0].Text) != nil
	if mayBeAlias || r.terms[m.column] == nil {
		return nil
	}
	return read.Field(r.terms[m.column], e.Path[m.part+1:])
}

// rows lists the ways in which a row of a FROM item can come about. There is at least one.
func (p *prover) rows(item *sql.From, made rows) (found []row) {
	switch {
	case item == nil || made.open:
	case item.Kind == sql.FromJoin:
		found = p.joinedRows(item)
	case item.Kind == sql.FromQuery:
		found = rowsOf(p.cases(item.Query), made.tables[0])
	case item.CTE != nil && !item.CTE.Recursive:
		found = rowsOf(p.cases(item.CTE.Query), made.tables[0])
	case made.tables[0].stored:
		found = rowsOf([]rowproof.Case{p.storedRow(made.tables[0])}, made.tables[0])
	}
	if found == nil {
		return []row{eachColumn(made, p.terms.Any)}
	}
	return found
}

func (p *prover) storedRow(t *table) (c rowproof.Case) {
	if len(t.starred) != 1 {
		return c
	}
	in := t.starred[0]
	for _, column := range in.table.Columns {
		c.Columns = append(c.Columns, p.terms.Column(column))
	}
	if p.Checks != nil {
		c.Known = p.terms.Keeps(p.Checks(in.name), in.table.Names(), c.Columns)
	}
	return c
}

func rowsOf(cases []rowproof.Case, t *table) (found []row) {
	for _, c := range cases {
		if len(c.Columns) != len(t.columns) {
			return nil
		}
		r := row{map[*column]*rowproof.Term{}, c.Known}
		for i, column := range t.columns {
			r.terms[column] = c.Columns[i]
		}
		found = append(found, r)
	}
	return found
}

// eachColumn gives a row whose values are made alike.
func eachColumn(made rows, term func(contract.Type) *rowproof.Term) row {
	r := row{terms: map[*column]*rowproof.Term{}}
	for _, t := range made.tables {
		for _, c := range t.columns {
			r.terms[c] = term(typeOf(c))
		}
	}
	return r
}

func (r row) beside(other row) row {
	both := row{maps.Clone(r.terms), rowproof.And(r.known, other.known)}
	maps.Copy(both.terms, other.terms)
	return both
}

func (p *prover) joinedRows(item *sql.From) (found []row) {
	j, isKept := p.followed.joins[item]
	if !isKept || item.Match == sql.ByPosition || item.Join == sql.OtherJoin || p.terms.Exhausted() {
		return nil
	}
	left := p.rows(item.Left, j.left)
	if item.Join == sql.Semi || item.Join == sql.Anti {
		return left
	}
	right := p.rows(item.Right, j.right)
	keepsLeft, keepsRight := item.Join == sql.Left || item.Join == sql.Full, item.Join == sql.Right || item.Join == sql.Full
	on := &scope{rows: beside(j.left, j.right), clause: inOn}
	for _, l := range left {
		for _, r := range right {
			pair := l.beside(r)
			pair.known = rowproof.And(pair.known, p.reader(on, pair).IsTrue(item.On))
			found = append(found, pair)
		}
		if keepsLeft {
			found = append(found, l.beside(eachColumn(j.right, p.terms.Null)))
		}
	}
	for i := 0; keepsRight && i < len(right); i++ {
		found = append(found, right[i].beside(eachColumn(j.left, p.terms.Null)))
	}
	if len(found) <= maxCases {
		return found
	}
	found = nil
	for i := 0; !keepsRight && i < len(left); i++ {
		found = append(found, left[i].beside(eachColumn(j.right, p.terms.Any)))
	}
	return found
}
