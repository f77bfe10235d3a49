package declare

import (
	"cmp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// value is what an expression evaluates to: a pyconst.Value without its place if it is None, a boolean or
// a number; or else an imported, a *class, or one of the types below. All of them can be compared with ==.
type value any

// item is a value and the expression that gave it.
type item struct {
	value value
	at    diag.Location
}

// listed gives the items of a sequence, or else the item itself.
func (it item) listed() []item {
	if list, ok := it.value.(*sequence); ok {
		return list.items
	}
	return []item{it}
}

type (
	// external is an object from outside the project, by its canonical dotted name.
	external string
	// moment is a date, a time or a timestamp, written as a contract.Value writes it.
	moment string
	// offset is a timedelta or a fixed time zone, in seconds.
	offset int
	// opaque is an object that is certainly none of Lakepact's. It reads "a function".
	opaque string
)

// text is a string or bytes. Its At is where it is written or computed.
type text struct {
	pipeline.Name
	bytes bool
	// verbatim means that it is written out, not computed.
	verbatim bool
	// scope is where its names are looked up if it proves to be a quoted annotation.
	scope *scope
}

// mayBeName tells a schema's name in quotes from a note in words.
func (t *text) mayBeName() bool { return !strings.ContainsAny(t.Text, " \n") }

// sequence is a tuple, a list or a set.
type sequence struct {
	items   []item
	mutable bool
}

// mapping is a dict.
type mapping struct {
	keys, values []item
	// repeats are the keys that its display writes once more, so that an earlier value is lost.
	repeats []item
}

// generic is a subscripted type such as list[T]. A|B is typing.Union[A, B].
type generic struct {
	origin external
	args   []item
}

// call is a call of one of Lakepact's names, for its reader to judge.
type call struct {
	callee   external
	args     []item
	keywords []keyword
	// spread is a *x or **x among the arguments that is not known.
	spread *item
	// partial means that more arguments are to come, as after functools.partial.
	partial bool
}

type keyword struct {
	name pipeline.Name
	item
}

// columnOf is Owner["column"]. The owner is a *class or a named.
type columnOf struct {
	owner  item
	column pipeline.Name
}

// named is a schema's or a table's name in a SQL directive.
type named struct {
	name string
	at   diag.Location
}

// member is a member of an enum.Enum class.
type member struct {
	name  string
	value value
}

// unknown is a value that only running code could tell. Why is a clause about at.
type unknown struct {
	why string
	at  diag.Location
	// madeBy names the frame library's function that made it, if one did.
	madeBy external
	// call is the call of a function from outside the project that made it, if one did.
	call *call
}

var circular = unknown{why: "it is defined by itself"}

// undefined is a name that certainly means nothing.
type undefined struct {
	name string
	at   diag.Location
	// owner is the module that lacks it, or "" for a bare name.
	owner string
	// scope holds the names that do exist. It is nil for the lakepact package.
	scope *scope
	// path is the attributes that follow it, each after a dot.
	path string
	// indexed means that it is used as a schema is in Schema["column"].
	indexed bool
}

// broken is text that does not parse.
type broken struct {
	at      diag.Location
	message string
}

func (x external) library() string {
	top, _, _ := strings.Cut(string(x), ".")
	return top
}

// short is the name as people write it.
func (x external) short() string {
	if top := x.library(); top == "lakepact" || top == "builtins" || top == "typing" {
		return strings.TrimPrefix(string(x), top+".")
	}
	return string(x)
}

// isUnresolved reports whether v stands for a failure to find a value, which then spreads.
func isUnresolved(v value) bool {
	switch v.(type) {
	case unknown, undefined, broken:
		return true
	}
	return false
}

func isMutable(v value) bool {
	list, isSequence := v.(*sequence)
	_, isMapping := v.(*mapping)
	return isMapping || isSequence && list.mutable
}

func same(a, b value) bool {
	x, isText := a.(*text)
	y, bothText := b.(*text)
	return a == b || isText && bothText && x.Text == y.Text && x.bytes == y.bytes
}

// plain gives an enum's member as its value.
func plain(v value) value {
	if m, ok := v.(member); ok {
		return m.value
	}
	return v
}

// literal gives a value as a constraint holds it.
func literal(v value) (contract.Value, bool) {
	if m, ok := plain(v).(moment); ok {
		return contract.Text(string(m)), true
	}
	switch c := constant(plain(v)); c.Kind {
	case contract.Unknown, contract.Null:
		return contract.Value{}, false
	case contract.String, contract.Binary:
		return contract.Text(c.Text), true
	case contract.Bool:
		return contract.Boolean(c.Truth()), true
	default:
		return contract.Number(c.Text)
	}
}

// constant gives v as pyconst takes it, or the zero Value.
func constant(v value) pyconst.Value {
	t, isText := v.(*text)
	switch {
	case isText && t.bytes:
		return pyconst.Value{Kind: contract.Binary, Text: t.Text}
	case isText:
		return pyconst.String(t.Text)
	}
	c, _ := v.(pyconst.Value)
	return c
}

// constants gives items as pyconst takes them, and the members of an enum as their values.
func constants(items []item) []pyconst.Value {
	all := make([]pyconst.Value, len(items))
	for i, it := range items {
		all[i] = constant(plain(it.value))
	}
	return all
}

func wholeNumber(v value) (int, bool) { return constant(plain(v)).Int() }

// describe names a value in a message.
func describe(v value) string {
	if written, ok := literal(v); ok {
		return written.String()
	}
	switch v := v.(type) {
	case pyconst.Value:
		return cmp.Or(v.Text, "None")
	case external:
		return v.short()
	case opaque:
		return string(v)
	case *class:
		return v.def.Name.Name
	case named:
		return v.name
	case *generic:
		return v.origin.short() + "[…]"
	case *call:
		return v.callee.short() + "(…)"
	case unknown:
		return v.madeBy.short() + "(…)"
	case *sequence:
		return "a list"
	case *mapping:
		return "a dict"
	case imported:
		return "a module"
	case *columnOf:
		return "a column"
	}
	return "this"
}
