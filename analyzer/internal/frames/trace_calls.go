package frames

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// A string that an operation is given is a value unless it is listed here, so a
// missing entry refuses a sound rename and never accepts a wrong one.
var (
	// nameParams are the parameters in which a string names a column.
	nameParams = setOf(strings.Fields(`aggregations by column columns field_ fields group_by index index_column key keys labels
		left_on mapping name names on order_by partition_by right_keys right_on sorting subset value_name variable_name`))
	// nameOrValueRows take names in all their arguments, but more often something else.
	nameOrValueRows = setOf(strings.Fields(`polars.Frame.filter polars.when polars.When.then polars.duration polars.date polars.int_range
		polars.Expr.when polars.Expr.otherwise polars.Expr.filter polars.Expr.is_between polars.Expr.clip`))
	// valueRows take no names, whatever their parameters are called.
	valueRows = setOf(strings.Fields(`polars.Expr.struct.field polars.Expr.replace_strict polars.Expr.map_elements polars.Expr.map_batches
		pandas.Frame.assign pandas.Column.str.__getitem__`))
	// nameReaders are those followed functions of Polars whose expressions depend on the names of columns.
	nameReaders = setOf(strings.Fields(`polars.struct polars.sql_expr polars.selectors.alpha polars.selectors.alphanumeric
		polars.selectors.by_name polars.selectors.contains polars.selectors.digit polars.selectors.ends_with polars.selectors.exclude
		polars.selectors.expand_selector polars.selectors.matches polars.selectors.starts_with`))
)

// receiver is the frame whose method is called, or nil.
func (c *call) receiver() *frame {
	self := c.self
	if v, ok := self.(view); ok {
		self = v.of
	}
	f, _ := self.(*frame)
	return f
}

// traceCall records the arguments of a library's operation that is followed.
func (c *call) traceCall() {
	if c.trace == nil {
		return
	}
	row := c.row()
	library, _, _ := strings.Cut(row, ".")
	if !slices.Contains([]string{"polars", "pandas", "pyarrow", "numpy", "duckdb"}, library) || c.name == "pipe" {
		return
	}
	c.trace.move(c.at)
	c.trace.add(facts.Resolves, row)
	c.trace.picksByName = c.trace.picksByName || nameReaders[row] || strings.HasPrefix(row, "polars.Expr.name")
	takesNames := !valueRows[row] && !strings.HasPrefix(row, "polars.selectors.")
	for _, param := range slices.Sorted(maps.Keys(c.bound)) {
		v := c.arg(param)
		switch {
		case library == "duckdb" && (param == "query" || param == "sql"):
			// The query's own steps follow.
		case nameOrValueRows[row]:
			c.traceNames(v, false)
		case takesNames && nameParams[param] && (param != "column" || library != "pyarrow"), row == "pandas.Frame.__setattr__":
			c.traceNames(v, true)
		default:
			c.traceValues(param, v)
		}
	}
	for _, arg := range c.rest {
		if takesNames && library == "polars" {
			c.traceNames(arg.value, !nameOrValueRows[row])
		} else {
			c.traceValues("", arg.value)
		}
	}
	for _, arg := range c.keywords {
		if takesNames && c.receiver() != nil && c.name != "filter" {
			c.traceNames(arg.value, false)
		} else {
			c.traceValues("", arg.value)
		}
	}
}

// traceNames records an argument whose strings name columns. If it can hold nothing
// else, then whatever is not known in it is such a string too.
func (c *call) traceNames(arg value, nothingElse bool) {
	t := c.trace
	eachWithin(arg, func(v value) bool {
		switch v := v.(type) {
		case constant:
			t.picksByName = t.picksByName || isPattern(v.text)
			if v.kind != contract.String {
				t.add(facts.Value, v.text)
			} else if len(v.pieces) > 0 && t.muted == 0 {
				t.offered = append(t.offered, v)
			}
		case scalar:
			if v.is(contract.String) || v.is(contract.Unknown) && nothingElse {
				c.traceUnknownName()
			}
		case unknown:
			if nothingElse {
				c.traceUnknownName()
			}
		case view:
			return false
		}
		return true
	})
}

// traceUnknownName records that a column is picked by a name that only a run knows.
func (c *call) traceUnknownName() {
	c.trace.picksByName = true
	if f := c.receiver(); f != nil {
		c.trace.expose(f)
	}
}

// traceValues records an argument whose strings are values, but for the keys of a
// dictionary by column.
func (c *call) traceValues(param string, arg value) {
	byColumn, isDict := entriesOf(arg)
	if isDict && (c.receiver() != nil || param == "data") {
		c.traceNames(tuple(byColumn.keys), true)
		c.traceTexts(tuple(byColumn.keys))
		arg = tuple(byColumn.values)
	}
	if c.row() == "pandas.Frame.query" && param == "expr" {
		c.traceNames(arg, true)
	}
	eachWithin(arg, func(v value) bool {
		if given, ok := v.(constant); ok {
			c.trace.add(facts.Value, given.text)
		}
		return true
	})
}

// traceTexts records which of the receiver's columns some strings would name.
func (c *call) traceTexts(arg value) {
	eachWithin(arg, func(v value) bool {
		if name, ok := asText(v); ok && c.receiver() != nil {
			c.trace.add(facts.Resolves, fmt.Sprint(c.receiver().shape().position(name.text)))
		}
		return true
	})
}

// traceResult records the columns that an operation gives, or leaves in its receiver.
func (c *call) traceResult(result value) {
	if c.trace == nil {
		return
	}
	f, isFrame := result.(*frame)
	if !isFrame {
		f = c.receiver()
	}
	if f != nil {
		c.trace.move(c.at)
		c.trace.picked(f.shape().levels().columns)
	}
}

// traceUnlisted records a call that no row covers, and is undone when that has been dealt with.
func (c *call) traceUnlisted() (done func()) {
	t := c.trace
	if t == nil {
		return func() {}
	}
	t.move(c.at)
	row := c.row()
	blind, onExpr := c.isBlind(), isExpression(c.self)
	mayReadNames := strings.HasPrefix(row, "polars.") && (c.self == nil || onExpr && len(c.args) > 0)
	t.picksByName = t.picksByName || mayReadNames && !blind
	heedNames := t.ignoreNames(blind)
	for _, v := range c.values() {
		if !isExpression(v) || !strings.HasPrefix(row, "polars.") {
			t.expose(v)
		}
	}
	if c.self != nil && !onExpr {
		t.expose(method{self: c.self, name: c.name})
	}
	heedNames()
	// Polars takes a string for a column nearly anywhere, but not in what works on text or on a series.
	ofPolars := strings.HasPrefix(row, "polars.") && !strings.HasPrefix(row, "polars.Expr.str.") && !strings.HasPrefix(row, "polars.Column.")
	if ofPolars || c.receiver() != nil || row == "pyarrow.compute.field" {
		c.traceNames(c.values(), row == "pyarrow.compute.field")
	}
	_, onFrame := c.self.(*frame)
	return t.mute(onFrame && nameless[c.name])
}

// isExpression reports whether v is an expression or one of its namespaces.
func isExpression(v value) bool {
	owner := ownerOf(v)
	return strings.HasPrefix(owner, "polars.Expr") || owner == "pyarrow.Expression"
}

// traceHidden records that an attribute of pandas stands where a column of its name might.
func (c *call) traceHidden() {
	if f := c.receiver(); f != nil && f.shape().has(c.name) {
		c.trace.move(c.at)
		c.trace.add(facts.Unseen, fmt.Sprintf("pandas has its own .%s, so that column can only be written in brackets", c.name))
	}
}
