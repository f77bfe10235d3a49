package frames

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Naming says how a library's calls use the names of columns, which a rename must know. Any part may be left out.
type Naming struct {
	// Role corrects the usual role of an argument of a row. param is a name, "*rest" or "**".
	Role func(c *Call, param string, usual Role) Role
	// UnlistedRole corrects the usual role of the arguments of a call that no row covers.
	UnlistedRole func(row string, usual Role) Role
	// PicksByName reports whether a row gives an expression that depends on the names of columns.
	PicksByName func(row string) bool
	// IsPattern reports whether a string stands for the columns whose names match it.
	IsPattern func(name string) bool
	// IgnoresNames reports whether a function gives the same values whatever its arguments are called.
	IgnoresNames func(function string) bool
	// TakesExpressions means that a call which no row covers evaluates the expressions that it is given, and may pick columns.
	TakesExpressions bool
}

// Role is what the strings in an argument are. They are values unless something says
// otherwise, so a missing entry refuses a sound rename and never accepts a wrong one.
type Role uint8

// The roles.
const (
	AsValues Role = iota
	// AsNames can hold nothing but names of columns.
	AsNames
	// AsNamesOrValues takes a string for a name, but more often holds something else.
	AsNamesOrValues
	// AsCode is a text with names in it, which is not followed.
	AsCode
	// AsSQL is a query, in SQL or in a library's own language, whose own steps follow.
	AsSQL
)

// nameParams are the parameters in which a string usually names a column.
var nameParams = Words(`aggregations by column columns field_ fields group_by index index_column key keys labels
	left_on mapping name names on order_by partition_by right_keys right_on sorting subset value_name variable_name`)

// receiver is the frame whose method is called, or nil.
func (c *Call) receiver() *Frame {
	f, _ := Viewed(c.Self).(*Frame)
	return f
}

// traceCall records the arguments of a library's operation that is followed.
func (c *Call) traceCall() {
	if c.Trace == nil {
		return
	}
	row, library := c.Row(), c.library()
	if library == noLibrary || c.Name == "pipe" {
		return
	}
	c.Trace.Move(c.At)
	c.Trace.add(facts.Resolves, row)
	if picks := library.Naming.PicksByName; picks != nil && picks(row) {
		c.Trace.picksByName = true
	}
	for _, param := range slices.Sorted(maps.Keys(c.Bound)) {
		c.traceArgument(param, c.Arg(param))
	}
	for _, arg := range c.Rest {
		c.traceArgument("*rest", arg.Value)
	}
	for _, arg := range c.Keywords {
		c.traceArgument("**", arg.Value)
	}
}

func (c *Call) traceArgument(param string, arg Value) {
	role := AsValues
	if nameParams[param] {
		role = AsNames
	} else if param == "**" && c.receiver() != nil {
		role = AsNamesOrValues
	}
	if correct := c.library().Naming.Role; correct != nil {
		role = correct(c, param, role)
	}
	if role == AsNames || role == AsNamesOrValues || role == AsCode {
		c.traceNames(arg, role != AsNamesOrValues)
	}
	if role == AsValues || role == AsCode {
		c.traceValues(param, arg)
	}
}

// traceNames records an argument whose strings name columns. If it can hold nothing
// else, then whatever is not known in it is such a string too.
func (c *Call) traceNames(arg Value, nothingElse bool) {
	t, isPattern := c.Trace, c.library().Naming.IsPattern
	eachWithin(arg, func(v Value) bool {
		switch v := v.(type) {
		case Constant:
			t.picksByName = t.picksByName || isPattern != nil && isPattern(v.Text)
			if v.Kind != contract.String {
				t.add(facts.Value, v.Text)
			} else if v.Literals() > 0 && !t.isMuted() {
				t.offered = append(t.offered, v)
			}
		case Scalar:
			if v.Is(contract.String) || v.Is(contract.Unknown) && nothingElse {
				c.traceUnknownName()
			}
		case Unknown:
			if nothingElse {
				c.traceUnknownName()
			}
		case View:
			return false
		}
		return true
	})
}

// traceUnknownName records that a column is picked by a name that only a run knows.
func (c *Call) traceUnknownName() {
	c.Trace.picksByName = true
	if f := c.receiver(); f != nil {
		c.Trace.expose(f)
	}
}

// traceValues records an argument whose strings are values, but for the keys of a
// dictionary by column.
func (c *Call) traceValues(param string, arg Value) {
	byColumn, isDict := EntriesOf(arg)
	if isDict && (c.receiver() != nil || param == "data") {
		c.traceNames(Tuple(byColumn.Keys), true)
		c.traceTexts(Tuple(byColumn.Keys))
		arg = Tuple(byColumn.Values)
	}
	eachWithin(arg, func(v Value) bool {
		if given, ok := v.(Constant); ok {
			c.Trace.add(facts.Value, given.Text)
		}
		return true
	})
}

// traceTexts records which of the receiver's columns some strings would name.
func (c *Call) traceTexts(arg Value) {
	eachWithin(arg, func(v Value) bool {
		if name, ok := AsText(v); ok && c.receiver() != nil {
			c.Trace.add(facts.Resolves, fmt.Sprint(c.receiver().Shape().Position(name.Text)))
		}
		return true
	})
}

// traceResult records the columns that an operation gives, or leaves in its receiver.
func (c *Call) traceResult(result Value) {
	if c.Trace == nil {
		return
	}
	f, isFrame := result.(*Frame)
	if !isFrame {
		f = c.receiver()
	}
	if f != nil {
		c.Trace.Move(c.At)
		c.Trace.Picked(f.Shape().WithIndex().Columns)
	}
}

// traceUnlisted records a call that no row covers, and is undone when that has been dealt with.
func (c *Call) traceUnlisted() (done func()) {
	t := c.Trace
	if t == nil {
		return func() {}
	}
	t.Move(c.At)
	naming := c.library().Naming
	ignores, onExpr := c.ignoresNames(), isExpression(c.Self)
	mayReadNames := naming.TakesExpressions && (c.Self == nil || onExpr && len(c.Args) > 0)
	t.picksByName = t.picksByName || mayReadNames && !ignores
	undo := t.ignoreNames(ignores)
	for _, v := range c.Values() {
		if !isExpression(v) || !naming.TakesExpressions {
			t.expose(v)
		}
	}
	if c.Self != nil && !onExpr {
		t.expose(Method{Self: c.Self, Name: c.Name})
	}
	undo()
	role := AsValues
	if c.receiver() != nil {
		role = AsNamesOrValues
	}
	if naming.UnlistedRole != nil {
		role = naming.UnlistedRole(c.Row(), role)
	}
	if role != AsValues {
		c.traceNames(c.Values(), role == AsNames)
	}
	_, onFrame := c.Self.(*Frame)
	return t.mute(onFrame && nameless[c.Name])
}

// isExpression reports whether v is an expression or one of its namespaces.
func isExpression(v Value) bool {
	_, ok := Viewed(v).(*Expr)
	return ok
}

// traceHidden records that an attribute of a frame stands where a column of its name might.
func (c *Call) traceHidden() {
	if f := c.receiver(); f != nil && f.Shape().Has(c.Name) {
		c.Trace.Move(c.At)
		c.Trace.add(facts.Unseen, fmt.Sprintf("%s has its own .%s, so that column can only be written in brackets", c.library().Name, c.Name))
	}
}

// traceUncalled is traceHidden for the methods among values that have a row, and are used without being called.
func (in *Interpreter) traceUncalled(values []Value) {
	for _, v := range values {
		m, isMethod := v.(Method)
		if !isMethod || in.Trace == nil || !in.Libraries.Reserves(OwnerOf(m.Self), m.Name) {
			continue
		}
		c := &Call{Interpreter: in, Self: m.Self, Name: m.Name, At: m.At}
		if _, listed := in.Libraries.rows[c.Row()]; listed {
			c.traceHidden()
		}
	}
}
