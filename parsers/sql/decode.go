package sql

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// Decode reads what DuckDB returns for
//
//	json_serialize_sql(text, skip_null := true, skip_empty := true, skip_default := true)
//
// where text has been through Clean. Whatever is wrong is in the outline's Faults.
func Decode(serialized, text string) *Tree {
	d := decoder{reader: reader{text: serialized}, source: text}
	var (
		statements []*Query
		refused    parserError
	)
	d.object(func(key string) {
		switch key {
		case "statements":
			d.list(func() { statements = append(statements, d.statement()) })
		case "error_type":
			refused.kind = d.string()
		case "error_message":
			refused.message = strings.Clone(d.string())
		case "location":
			refused.location = d.string()
		default:
			d.skip()
		}
	})
	tree := &Tree{Text: text}
	switch {
	case d.broken:
		tree.Outline = outlineOfTokens(text)
		tree.Outline.Faults = []Fault{{Rule: diag.InvalidQuery, Span: tree.Outline.Statement,
			Message: "DuckDB's syntax tree for this query could not be read"}}
	case refused.kind != "" || len(statements) != 1:
		tree.Outline = outlineWithoutTree(text, refused, len(statements))
	default:
		tree.Root, tree.Outline = statements[0], d.finish()
	}
	return tree
}

type decoder struct {
	reader
	source  string
	outline Outline
	// visible and tables wait for finish, as ORDER BY is serialized before the CTEs it may read.
	visible *visibleCTEs
	tables  []tableMention
	spare   []Expr
	// passed holds the scalars that other has met.
	passed []string
}

// visibleCTEs are the first count CTEs of a query, then those further out.
type visibleCTEs struct {
	outer *visibleCTEs
	query *Query
	count int
}

type tableMention struct {
	from    *From
	visible *visibleCTEs
}

const allCTEs = 1 << 30

func (d *decoder) statement() (q *Query) {
	d.object(func(key string) {
		if key == "node" {
			q = d.query(nil)
			return
		}
		d.other(nil)
	})
	if q == nil {
		d.fail()
		return &Query{}
	}
	return q
}

// query reads a query node. itself holds the CTE whose body this is, if any.
func (d *decoder) query(itself *visibleCTEs) *Query {
	q, outer := &Query{}, d.visible
	d.visible = &visibleCTEs{outer, q, allCTEs}
	d.object(func(key string) {
		switch key {
		case "type":
			q.Kind = d.string()
		case "cte_map":
			d.object(func(string) { d.list(func() { d.cte(q, outer) }) })
		case "modifiers":
			d.list(func() { d.modifier(q) })
		case "setop_type":
			q.Op = Op(d.string())
		case "children":
			d.list(func() { q.Branches = append(q.Branches, d.query(nil)) })
		case "left":
			q.Branches = append(q.Branches, d.query(nil))
		case "right":
			// Only the second branch of a recursive CTE sees the CTE.
			if q.Kind == RecursiveQuery && itself != nil {
				d.visible = &visibleCTEs{itself, q, allCTEs}
			}
			q.Branches = append(q.Branches, d.query(nil))
		default:
			d.clause(q, key)
		}
	})
	d.visible = outer
	d.guardQuery(q)
	return q
}

func (d *decoder) clause(q *Query, key string) {
	switch key {
	case "select_list":
		q.Select = d.exprs(nil)
	case "from_table":
		q.From = d.from()
	case "where_clause":
		q.Where = d.expr()
	case "having":
		q.Having = d.expr()
	case "qualify":
		q.Qualify = d.expr()
	case "group_expressions":
		q.Groups = d.exprs(nil)
	case "group_sets":
		d.list(func() {
			var set []int
			d.list(func() { set = append(set, d.int()) })
			q.GroupSets = append(q.GroupSets, set)
		})
	case "aggregate_handling":
		q.GroupAll = d.string() == "FORCE_AGGREGATES"
	case "sample":
		d.sample()
	default:
		d.other(&q.Others)
	}
}

func (d *decoder) modifier(q *Query) {
	d.object(func(key string) {
		switch key {
		case "type":
			q.Distinct = d.string() == "DISTINCT_MODIFIER" || q.Distinct
		case "orders", "distinct_on_targets":
			d.other(&q.Orders)
		default:
			d.other(&q.Others)
		}
	})
}

func (d *decoder) sample() {
	d.outline.Volatile = true
	d.other(nil)
}

func (d *decoder) cte(q *Query, outer *visibleCTEs) {
	cte, inside, earlier := &CTE{}, d.visible, len(q.CTEs)
	q.CTEs = append(q.CTEs, cte)
	d.visible = &visibleCTEs{outer, q, earlier}
	d.object(func(key string) {
		if key == "key" {
			cte.Name = d.string()
			d.outline.CTEs = append(d.outline.CTEs, strings.Clone(cte.Name))
			return
		}
		d.object(func(key string) {
			switch key {
			case "aliases":
				cte.Columns = d.strings()
			case "query_node":
				cte.Query = d.query(&visibleCTEs{outer, q, earlier + 1})
			default:
				cte.Keyed = cte.Keyed || key == "key_targets"
				d.other(nil)
			}
		})
	})
	if cte.Query == nil {
		d.fail()
	}
	d.visible = inside
}

// other reads a value that has no field of its own, and adds the expressions in
// it to found. Nothing in it escapes the guard, whatever key it is under.
func (d *decoder) other(found *[]*Expr) {
	switch d.peek() {
	case '[':
		d.list(func() { d.other(found) })
	case '{':
		kind := d.leading("type")
		switch {
		case d.leading("class") != "":
			if e := d.expr(); found != nil {
				*found = append(*found, e)
			}
		case strings.HasSuffix(kind, "_NODE"):
			d.query(nil)
		case kind == FromTable || kind == FromFunction || kind == FromShow:
			d.from()
		default:
			d.object(func(string) { d.other(found) })
		}
	default:
		start := d.at
		d.skip()
		d.passed = append(d.passed, d.text[min(start, d.at):d.at])
	}
}

// place reads a node's offset or length into span, and keeps it within the text.
func (d *decoder) place(span *diag.Span, key string) {
	n := d.int()
	switch {
	case n < 0 || n >= len(d.source) && key == "query_location":
	case key == "query_location":
		*span = diag.Span{Start: n, End: n + 1}
	case span.End > 0 && n > 0:
		span.End = min(span.Start+n, len(d.source))
	}
}

func (d *decoder) from() *From {
	f := &From{}
	d.object(func(key string) {
		switch key {
		case "type":
			f.Kind = d.string()
		case "alias":
			f.Alias = d.string()
		case "query_location", "query_location_length":
			d.place(&f.Span, key)
		case "column_name_alias":
			f.Columns = d.strings()
		case "qualified_name":
			d.object(func(string) { f.Path = d.strings() })
		case "left", "source":
			f.Left = d.from()
		case "right":
			f.Right = d.from()
		case "join_type":
			f.Join = Join(d.string())
		case "ref_type":
			f.Match = Match(d.string())
		case "condition":
			f.On = d.expr()
		case "using_columns":
			f.Using = d.strings()
		default:
			d.fromRows(f, key)
		}
	})
	d.guardFrom(f)
	return f
}

func (d *decoder) fromRows(f *From, key string) {
	switch key {
	case "subquery":
		f.Query = d.statement()
	case "query":
		f.Query = d.query(nil)
	case "function":
		f.Function = d.expr()
	case "with_ordinality":
		f.Ordinality = d.string() == "WITH_ORDINALITY"
	case "values":
		d.list(func() { f.Rows = append(f.Rows, d.exprs(nil)) })
	case "sample":
		d.sample()
	case "aggregates", "groups", "unpivot_names", "include_nulls", "pivots":
		if f.Pivot == nil {
			f.Pivot = &Pivot{}
		}
		d.pivot(f.Pivot, key)
	default:
		d.other(&f.Others)
	}
}

func (d *decoder) pivot(p *Pivot, key string) {
	switch key {
	case "aggregates":
		p.Aggregates = d.exprs(nil)
	case "groups":
		p.Groups = d.strings()
	case "unpivot_names":
		p.Values = d.strings()
	case "include_nulls":
		p.IncludeNulls = d.bool()
	default:
		d.list(func() { p.On = append(p.On, d.pivotColumn()) })
	}
}

func (d *decoder) pivotColumn() (column PivotColumn) {
	d.object(func(key string) {
		switch key {
		case "pivot_expressions":
			column.Keys = d.exprs(nil)
		case "unpivot_names":
			column.Names = d.strings()
		case "entries":
			d.other(&column.Entries)
		default:
			d.other(nil)
		}
	})
	return column
}
