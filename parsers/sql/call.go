package sql

import (
	"slices"
	"strings"
)

// callOf starts a call of the function that a dotted name ends in.
func (p *parser) callOf(path []Ident) *Expr {
	last := len(path) - 1
	e := p.function(Fold(path[last].Text), Call)
	e.Word = path[last].Span
	if last > 0 {
		e.Path = path[:last]
	}
	return e
}

// call reads a function's arguments and the clauses after them.
func (p *parser) call(path []Ident) *Expr {
	if len(path) == 1 && keywords[p.Dialect][p.token(-1).Word]&(reserved|notCallable) != 0 {
		p.doubt()
	}
	e := p.callOf(path)
	p.callArguments(e)
	if p.take("within", "group") {
		if e.Orders != nil {
			p.doubt()
		}
		e.WithinGroup = true
		p.bracketed("(", func() {
			p.expect("order")
			p.expect("by")
			e.Orders = p.exprList(p.orderKey)
		})
	}
	p.seek("filter")
	if p.is("filter", "(") {
		p.next()
		p.bracketed("(", func() {
			p.take("where")
			e.Filter = p.expr()
		})
	}
	e.Exported = p.take("export_state")
	if p.Dialect == Spark {
		p.nullTreatment(e)
	}
	if p.take("over") {
		e.Class, e.Frame = Window, p.over()
	}
	p.normalize(e)
	return e
}

func (p *parser) callArguments(e *Expr) {
	p.bracketed("(", func() {
		e.Distinct = p.is("distinct")
		if p.take("distinct") || p.Dialect != Spark && p.take("all") {
			if p.is(")") || p.is("*") {
				p.doubt()
			}
		}
		if !p.is(")") && !p.is("order", "by") {
			e.Args = p.exprList(p.argument)
		}
		if p.take("order", "by") {
			e.Orders = p.exprList(p.orderKey)
		}
		p.nullTreatment(e)
	})
	for _, part := range e.Orders {
		e.height = max(e.height, part.height+1)
	}
}

func (p *parser) nullTreatment(e *Expr) {
	p.seek("ignore")
	if p.is("ignore", "nulls") || p.is("respect", "nulls") {
		e.IgnoreNulls = p.next().Word == "ignore"
		p.next()
		if !e.IgnoreNulls {
			p.doubtInDuckDB()
		}
	}
}

// argument reads a value, with its name if it has one.
func (p *parser) argument() *Expr {
	if assignment := p.token(1).Word; (assignment == ":=" || assignment == "=>") && p.isLabel(0) {
		if !p.isName(0) || keywords[p.Dialect][p.word()]&notCallable != 0 {
			p.doubt()
		}
		name := p.ident()
		p.next()
		e := p.expr()
		e.Alias = name
		return e
	}
	if p.Dialect == PostgreSQL && p.take("variadic") {
		p.doubt()
	}
	e := p.expr()
	if p.Dialect == Spark && p.take("as") { // as in struct(a AS b)
		e.Alias = p.label()
	}
	return e
}

// takesUnit lists Spark's functions whose first argument is a bare unit of time.
var takesUnit = []string{"timestampadd", "dateadd", "date_add", "timestampdiff", "datediff", "date_diff", "timediff"}

// normalize gives a call the one form that its meaning has.
func (p *parser) normalize(e *Expr) {
	p.Outline.Volatile = p.Outline.Volatile || isVolatile(e.Name, len(e.Args))
	isPlain := e.Class == Function && e.Path == nil && !e.Distinct && !e.Exported && !e.IgnoreNulls && e.Orders == nil && e.Filter == nil &&
		!slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Alias.Text != "" })
	if e.Name == "nullif" && (!isPlain || len(e.Args) != 2) || e.Distinct && len(e.Args) == 0 {
		p.doubt()
	}
	switch {
	case e.Name == "count" && (len(e.Args) == 0 || len(e.Args) == 1 && isBareStar(p.wholeStar(e.Args[0]))):
		e.Name, e.Args = "count_star", nil
	case isPlain && (e.Name == "ifnull" && p.Dialect != PostgreSQL || e.Name == "nvl" && p.Dialect == Spark) && len(e.Args) == 2:
		e.Class, e.Op = Operator, Coalesce
	case isPlain && e.Name == "date" && len(e.Args) == 1:
		e.Class, e.Type = Cast, &Type{Name: "date"}
	case p.Dialect == Spark && len(e.Args) == 3 && e.Args[0].Class == Column && slices.Contains(takesUnit, e.Name):
		unit := e.Args[0]
		unit.Class, unit.Op, unit.Name, unit.Path = Constant, Text, unit.Path[0].Text, nil
	}
	findLambdas(e, p.Dialect)
}

func findLambdas(call *Expr, dialect Dialect) {
	if dialect == Spark || dialect == DuckDB && takesLambda(call.Name) {
		for _, arg := range call.Args {
			asLambda(arg)
		}
	}
}

func isBareStar(e *Expr) bool {
	return e.Class == Star && e.Path == nil && !e.Star.Columns && len(e.Star.Exclude)+len(e.Star.Replace)+len(e.Star.Rename) == 0
}

// takesLambda tells a lambda from JSON's arrow, by the function that it is passed to.
func takesLambda(function string) bool {
	switch strings.TrimPrefix(strings.TrimPrefix(function, "list_"), "array_") {
	case "apply", "transform", "filter", "reduce", "invoke":
		return true
	}
	return false
}

// asLambda turns x -> body or (x, y) -> body into a lambda.
func asLambda(e *Expr) {
	if e.Class != Operator || e.Op != Arrow {
		return
	}
	parameters := e.Args[:1]
	if e.Args[0].Class == Function && e.Args[0].Name == "row" {
		parameters = e.Args[0].Args
	}
	if slices.ContainsFunc(parameters, func(p *Expr) bool { return p.Class != Column || len(p.Path) > 1 }) {
		return
	}
	for _, parameter := range parameters {
		e.Path = append(e.Path, parameter.Path[0])
	}
	e.Class, e.Op, e.Args = Lambda, 0, e.Args[1:]
}

func (p *parser) over() *Frame {
	frame := &Frame{}
	if p.isName(0) {
		frame.Base = p.ident()
	} else {
		frame = p.frame()
	}
	if frame.Base.Text != "" {
		p.windowUses = append(p.windowUses, frame)
	}
	return frame
}

// frame reads a window in brackets.
func (p *parser) frame() *Frame {
	frame := &Frame{}
	p.bracketed("(", func() {
		isUnit := p.is("rows") || p.is("range") || p.is("groups")
		if p.isName(0) && !isUnit && p.token(1).Word != "by" {
			frame.Base = p.ident()
		}
		if p.take("partition") || p.Dialect == Spark && p.takeAny("distribute", "cluster") != "" {
			p.expect("by")
			frame.Partitions = p.exprList(p.expr)
		}
		if p.take("order") || p.Dialect == Spark && p.take("sort") {
			p.expect("by")
			frame.Orders = p.exprList(p.orderKey)
		}
		frame.Unit = p.takeAny("rows", "range", "groups")
		if frame.Unit != "" {
			p.extent(frame)
		}
	})
	return frame
}

func (p *parser) extent(frame *Frame) {
	if p.take("between") {
		frame.Start = p.bound(frame)
		p.expect("and")
		frame.End = p.bound(frame)
	} else {
		frame.Start, frame.End = p.bound(frame), CurrentRow
	}
	if frame.Start == UnboundedFollowing || frame.End == UnboundedPreceding || frame.Start > frame.End {
		p.doubt()
	}
	switch {
	case !p.take("exclude") || p.take("no", "others"):
	case p.take("current", "row"):
		frame.Exclude = "current row"
	case p.is("group") || p.is("ties"):
		frame.Exclude = p.next().Word
	default:
		p.missingWord("ties")
	}
}

func (p *parser) bound(frame *Frame) Bound {
	switch {
	case p.take("unbounded", "preceding"):
		return UnboundedPreceding
	case p.take("unbounded", "following"):
		return UnboundedFollowing
	case p.take("current", "row"):
		return CurrentRow
	}
	frame.Offsets = append(frame.Offsets, p.binary(notLevel))
	if p.take("following") {
		return Following
	}
	p.expect("preceding")
	return Preceding
}

// resolveWindows completes the windows that name one of a query's WINDOW clause. The others wait for an outer query.
func (p *parser) resolveWindows(q *Query, first int) {
	if len(q.Windows) == 0 {
		return
	}
	byName := make(map[string]*Frame, len(q.Windows))
	for _, window := range q.Windows {
		if byName[Fold(window.Name.Text)] != nil || window.Base.Text != "" && !p.inherit(window, byName) {
			p.doubt()
		}
		byName[Fold(window.Name.Text)] = window
	}
	waiting := slices.DeleteFunc(p.windowUses[first:], func(use *Frame) bool { return p.inherit(use, byName) })
	p.windowUses = p.windowUses[:first+len(waiting)]
}

// inherit fills in a window from the one that it builds on, and reports whether there is one.
func (p *parser) inherit(frame *Frame, byName map[string]*Frame) bool {
	base := byName[Fold(frame.Base.Text)]
	if base == nil {
		return false
	}
	adds := frame.Orders != nil || frame.Unit != "" || frame.Partitions != nil
	if frame.Partitions != nil || frame.Orders != nil && base.Orders != nil || base.Unit != "" && (adds || p.Text[frame.Base.Start-1] == '(') {
		p.doubt()
	}
	for _, part := range slices.Concat(base.Partitions, base.Orders, base.Offsets) {
		p.share(1 + part.Span.End - part.Span.Start)
	}
	frame.Partitions = append(frame.Partitions, base.Partitions...)
	frame.Orders = append(frame.Orders, base.Orders...)
	if frame.Unit == "" {
		frame.Unit, frame.Start, frame.End, frame.Offsets, frame.Exclude = base.Unit, base.Start, base.End, base.Offsets, base.Exclude
	}
	return true
}
