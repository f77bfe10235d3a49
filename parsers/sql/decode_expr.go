package sql

import (
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
)

// newExpr hands out expressions from blocks sized by the JSON that is left.
func (d *decoder) newExpr() *Expr {
	const bytesPerExpr, largestBlock = 220, 128
	if len(d.spare) == 0 {
		d.spare = make([]Expr, min((len(d.text)-d.at)/bytesPerExpr+1, largestBlock))
	}
	e := &d.spare[0]
	d.spare = d.spare[1:]
	return e
}

func (d *decoder) exprs(list []*Expr) []*Expr {
	d.list(func() { list = append(list, d.expr()) })
	return list
}

func (d *decoder) expr() *Expr {
	e := d.newExpr()
	d.object(func(key string) {
		switch key {
		case "class":
			e.Class = Class(d.string())
		case "type", "subquery_type":
			e.Op = Op(d.string())
		case "alias":
			e.Alias = d.string()
		case "query_location", "query_location_length":
			d.place(&e.Span, key)
		case "column_names":
			e.Path = d.strings()
		case "function_name":
			e.Name = Fold(d.string())
		case "type_name", "identifier", "relation_name":
			e.Name = d.string()
		case "index":
			e.Name = d.scalar()
		case "literal":
			d.literal(e)
		case "children":
			e.Args = d.exprs(e.Args)
		case "child", "left", "right", "input", "lower", "upper", "else_expr", "lhs", "expr":
			e.Args = append(e.Args, d.expr())
		case "case_checks":
			d.other(&e.Args)
		case "type_expr":
			e.Type = d.expr()
		case "try_cast":
			e.Try = d.bool()
		case "subquery":
			e.Query = d.statement()
		case "columns", "exclude_list", "qualified_exclude_list", "replace_list", "rename_list":
			d.starOption(e, key)
		default:
			d.callOption(e, key)
		}
	})
	d.settle(e)
	return e
}

func (d *decoder) literal(e *Expr) {
	d.object(func(key string) {
		switch key {
		case "kind":
			e.Op = Op(d.string())
		case "text":
			e.Name = d.string()
		default:
			d.skip()
		}
	})
}

func (d *decoder) callOption(e *Expr, key string) {
	switch key {
	case "arguments":
		d.list(func() { d.argument(e) })
	case "filter", "filter_expr":
		e.Filter = d.expr()
	case "export_state":
		e.Exported = d.bool()
	case "catalog", "schema":
		// These are two of the parts of qualified_name.
		d.skip()
	case "qualified_name":
		d.qualifier(e)
	default:
		if e.Class == Window {
			d.frameOption(e, key)
			return
		}
		mark := len(d.passed)
		d.other(&e.Others)
		e.Options, d.passed = e.Options+strings.Join(d.passed[mark:], ""), d.passed[:mark]
	}
}

// qualifier reads what precedes a function's own name.
func (d *decoder) qualifier(e *Expr) {
	d.object(func(key string) {
		if key != "path" {
			d.skip()
			return
		}
		d.list(func() {
			if part := d.string(); d.peek() == ',' {
				e.Path = append(e.Path, part)
			}
		})
	})
}

func (d *decoder) frameOption(e *Expr, key string) {
	if e.Frame == nil {
		e.Frame = &Frame{}
	}
	switch key {
	case "start":
		e.Frame.Start = d.string()
	case "end":
		e.Frame.End = d.string()
	case "exclude_clause":
		e.Frame.Exclude = d.string()
	case "ignore_nulls":
		e.Frame.IgnoreNulls = d.bool()
	case "arg_orders":
		e.Frame.Reordered = true
		d.other(&e.Others)
	case "partitions":
		d.other(&e.Frame.Partitions)
	case "start_expr", "end_expr":
		d.other(&e.Frame.Offsets)
	default:
		d.other(&e.Others)
	}
}

func (d *decoder) argument(call *Expr) {
	name := ""
	d.object(func(key string) {
		switch key {
		case "name":
			name = d.string()
		case "expression":
			arg := d.expr()
			if name != "" {
				arg.Alias = name
			}
			call.Args = append(call.Args, arg)
		default:
			d.other(&call.Others)
		}
	})
}

func (d *decoder) starOption(e *Expr, key string) {
	if e.Star == nil {
		e.Star = &StarOptions{}
	}
	list := &e.Star.Exclude
	switch key {
	case "columns":
		e.Star.Columns = d.bool()
		return
	case "replace_list":
		list = &e.Star.Replace
	case "rename_list":
		list = &e.Star.Rename
	}
	d.list(func() {
		var column StarColumn
		d.starColumn(&column)
		*list = append(*list, column)
	})
}

// starColumn reads a bare name, a qualified one, or either with a value.
func (d *decoder) starColumn(column *StarColumn) {
	if d.peek() == '"' {
		column.Name = d.string()
		return
	}
	d.object(func(key string) {
		switch {
		case key == "key" || key == "column":
			d.starColumn(column)
		case key == "table":
			column.Table = d.string()
		case key == "value" && d.peek() == '"':
			column.To = d.string()
		case key == "value":
			column.Value = d.expr()
		default:
			d.other(nil)
		}
	})
}

// settle completes an expression once all its fields are read.
func (d *decoder) settle(e *Expr) {
	switch e.Class {
	case Star:
		if e.Star == nil {
			e.Star = &StarOptions{}
		}
	case Window:
		if e.Frame == nil {
			e.Frame = &Frame{}
		}
	case Placeholder:
		d.outline.Parameters = append(d.outline.Parameters, Parameter{strings.Clone(e.Name), e.Span})
	case Function:
		d.outline.Volatile = d.outline.Volatile || isVolatile(e.Name, len(e.Args))
	case Column:
		d.outline.Volatile = d.outline.Volatile || len(e.Path) == 1 && isClock(e.Path[0])
	}
	for _, arg := range e.Args {
		e.Span = cover(e.Span, arg.Span)
	}
}

// cover returns the least span that holds both. A zero span holds nothing.
func cover(a, b diag.Span) diag.Span {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	return diag.Span{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}
