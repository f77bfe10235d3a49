package sql

import (
	"slices"
	"strings"
)

func (p *parser) startsPivotClause() bool {
	if p.Dialect == PostgreSQL {
		return false
	}
	return p.is("pivot", "(") || p.is("unpivot", "(") || p.is("unpivot", "include") || p.is("unpivot", "exclude")
}

// pivotClause reads the standard's PIVOT (… FOR … IN …) or UNPIVOT (… FOR … IN …) after a table.
func (p *parser) pivotClause(left *From) *From {
	start, pivot := p.start(), &Pivot{}
	p.doubt()
	if p.next().Word == "pivot" {
		p.bracketed("(", func() {
			pivot.Aggregates = p.exprList(p.pivotItem)
			p.expect("for")
			for more := true; more; {
				before := p.at
				pivot.On = append(pivot.On, p.pivotColumn())
				more = p.at > before && p.startsOperand()
			}
			p.pivotGroups(pivot)
		})
	} else {
		pivot.IncludeNulls = p.take("include", "nulls")
		p.take("exclude", "nulls")
		p.bracketed("(", func() {
			pivot.Values = p.nameOrNames()
			p.expect("for")
			column := PivotColumn{Names: p.nameOrNames()}
			p.expect("in")
			column.Entries = p.arguments(p.item)
			pivot.On = append(pivot.On, column)
		})
	}
	item := &From{Kind: FromPivot, Left: left, Pivot: pivot}
	p.tableAlias(item)
	item.Span = p.since(start)
	return item
}

// pivotItem keeps Spark from taking FOR as an alias.
func (p *parser) pivotItem() *Expr {
	e := p.expr()
	if p.take("as") || p.isBareAlias() && !p.is("for") {
		e.Alias = p.label()
	}
	return e
}

func (p *parser) nameOrNames() []Ident {
	if p.is("(") {
		return p.names()
	}
	return []Ident{p.name()}
}

func (p *parser) bareOrBracketedNames() (names []Ident) {
	if p.is("(") {
		return p.names()
	}
	p.list(func() { names = append(names, p.name()) })
	return names
}

func (p *parser) pivotGroups(pivot *Pivot) {
	if p.take("group", "by") {
		pivot.Groups = p.bareOrBracketedNames()
	}
}

func (p *parser) pivotColumn() (column PivotColumn) {
	key := p.binary(otherLevel)
	column.Keys = []*Expr{key}
	if key.Class == Function && key.Name == "row" {
		column.Keys = key.Args
	}
	switch {
	case !p.take("in"):
	case p.startsSubquery():
		column.Keys = append(column.Keys, p.subqueryExpr(OneValue, p.start()))
	case p.is("("):
		column.Entries = p.arguments(p.item)
	default:
		p.name()
	}
	p.Outline.ColumnsFromData = p.Outline.ColumnsFromData || len(column.Entries) == 0
	return column
}

// pivotOrDescribe reads DuckDB's PIVOT, UNPIVOT, DESCRIBE, SUMMARIZE or SHOW statement as a FROM item.
func (p *parser) pivotOrDescribe() *From {
	p.doubt()
	verb := p.next()
	item := &From{Kind: FromPivot, Pivot: &Pivot{}}
	switch {
	case verb.Word == "pivot" || verb.Word == "pivot_wider":
		item.Left = p.joined()
		if p.take("on") {
			p.list(func() { item.Pivot.On = append(item.Pivot.On, p.pivotColumn()) })
		}
		if p.is("using") && !p.startsClause() {
			p.next()
			item.Pivot.Aggregates = p.exprList(p.item)
		}
		p.pivotGroups(item.Pivot)
	case strings.Contains(verb.Word, "pivot"):
		item.Left = p.joined()
		p.unpivotStatement(item.Pivot)
	case p.startsQuery(0) || p.is("("):
		item = &From{Kind: FromDescribe, Query: p.fullQuery()}
	case verb.Word != "show" && !p.namesEngineList() && (p.isName(0) || p.token(0).Kind == String):
		table := p.namedTable()
		item = &From{Kind: FromDescribe, Query: &Query{From: table, Select: []*Expr{p.impliedStar()}, Span: table.Span}}
	default:
		for !p.atEnd() && !p.is(")") && !p.is(";") {
			p.at += p.after(0)
		}
		p.refuse(showFault(p.since(verb.Start)))
		item = &From{}
	}
	item.Span = p.since(verb.Start)
	return item
}

func (p *parser) unpivotStatement(pivot *Pivot) {
	p.expect("on")
	column := PivotColumn{Names: []Ident{{Text: "name"}}, Entries: p.exprList(p.item)}
	pivot.Values = []Ident{{Text: "value"}}
	if p.take("into") {
		p.expect("name")
		column.Names[0] = p.name()
		if !p.take("values") {
			p.expect("value")
		}
		pivot.Values = p.bareOrBracketedNames()
	}
	pivot.On = []PivotColumn{column}
}

// namesEngineList reports whether DESCRIBE would take the next name for one of DuckDB's own lists.
func (p *parser) namesEngineList() bool {
	return !p.atEnd() && slices.Contains([]string{"tables", "databases", "schemas", "variables", "__show_tables_expanded"}, Fold(p.token(0).Name(p.Text))) && p.token(1).Word != "."
}
