package testfile

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// State says whether a Value is there.
type State uint8

// Omitted is a column or a field that a row does not name.
const (
	Omitted State = iota
	Null
	Present
)

// Value is a value of some stored type. A row is a struct of its table's columns.
type Value struct {
	State State
	// Text is a scalar, as Scalar spells it.
	Text string
	// Parts are a struct's fields by position, a list's elements, or a map's entries, each with two parts.
	Parts []Value
	// At is zero for a value that no test wrote.
	At diag.Location
}

// Of returns a scalar.
func Of(text string) Value { return Value{State: Present, Text: text} }

// Reader reads nodes by their types, and collects what does not fit them.
type Reader struct {
	Problems []diag.Diagnostic
}

// Rows reads each row as a struct of the columns. It passes over a value whose type is not known.
// other is given each key that is no column's name.
func (r *Reader) Rows(rows []*Node, columns []contract.Column, other func(key *Node)) []Value {
	values, positions := make([]Value, len(rows)), positionsOf(columns)
	for i, row := range rows {
		values[i] = r.fields(row, columns, positions, other)
	}
	return values
}

func positionsOf(columns []contract.Column) map[string]int {
	positions := make(map[string]int, len(columns))
	for i, column := range columns {
		positions[column.Name] = i
	}
	return positions
}

func (r *Reader) fields(n *Node, columns []contract.Column, positions map[string]int, other func(key *Node)) Value {
	v := Value{State: Present, Parts: make([]Value, len(columns)), At: n.At}
	for _, pair := range n.Pairs {
		if i, ok := positions[pair.Key.Text]; ok {
			v.Parts[i] = r.value(pair.Value, columns[i].Type)
		} else {
			other(pair.Key)
		}
	}
	return v
}

func (r *Reader) report(n *Node, format string, args ...any) {
	r.Problems = append(r.Problems, diag.New(Invalid, n.At, format, args...))
}

func (r *Reader) value(n *Node, t contract.Type) Value {
	v := Value{State: Present, At: n.At}
	switch {
	case n.IsNull():
		v.State = Null
	case t.Kind == contract.Unknown || t.Kind >= contract.Any || t.Untyped:
	case t.Kind == contract.Struct && n.isMapping():
		v = r.fields(n, t.Fields, positionsOf(t.Fields), func(key *Node) {
			d := diag.New(diag.UnknownColumn, key.At, "this struct has no field %q", key.Text)
			r.Problems = append(r.Problems, Suggest(d, key.Name, contract.Contract{Columns: t.Fields}.Names()))
		})
	case t.Kind == contract.List && n.IsList():
		for _, item := range n.Items {
			v.Parts = append(v.Parts, r.value(item, t.Fields[0].Type))
		}
	case t.Kind == contract.Map && n.isMapping():
		v.Parts = r.entries(n, t)
	case t.Kind == contract.List:
		r.report(n, "a value of type %s is written as a list, like [a, b]", t)
	case t.Kind.IsNested():
		r.report(n, "a value of type %s is written with keys, like {a: 1}", t)
	case !n.IsScalar():
		r.report(n, "a value of type %s is a single one; if this is text, put it in quotes", t)
	default:
		var err error
		if v.Text, err = scalarOf(n, t); err != nil {
			r.report(n, "%v", err)
		}
	}
	return v
}

func scalarOf(n *Node, t contract.Type) (string, error) {
	if n.Tag == "!!binary" && t.Kind == contract.Binary {
		raw, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Text), ""))
		return string(raw), err
	}
	return Scalar(n.Text, t)
}

func (r *Reader) entries(n *Node, t contract.Type) (entries []Value) {
	seen := map[string]bool{}
	for _, pair := range n.Pairs {
		key := r.value(pair.Key, t.Fields[0].Type)
		if key.State == Null {
			r.report(pair.Key, "a map's key cannot be null")
		} else if seen[key.Text] && key.Text != "" {
			r.report(pair.Key, "this map has the key %s twice", key.Text)
		}
		seen[key.Text] = true
		entries = append(entries, Value{State: Present, Parts: []Value{key, r.value(pair.Value, t.Fields[1].Type)}})
	}
	return entries
}

// plainName needs no quotes as a key.
var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_.]*( [\pL\pN_.]+)*$`)

// Key writes a name so that YAML reads it back as a key.
func Key(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// Show writes a value on one line, as a test could give it.
func (v Value) Show(t contract.Type) string {
	var parts []string
	switch {
	case v.State != Present:
		return "null"
	case t.Kind == contract.Binary && !utf8.ValidString(v.Text):
		return "!!binary " + base64.StdEncoding.EncodeToString([]byte(v.Text))
	case t.Kind == contract.String, t.Kind == contract.Binary:
		return strconv.Quote(v.Text)
	case !t.Kind.IsNested():
		return v.Text
	}
	for i, part := range v.Parts {
		switch {
		case t.Kind == contract.List:
			parts = append(parts, part.Show(t.Fields[0].Type))
		case t.Kind == contract.Map:
			parts = append(parts, part.Parts[0].Show(t.Fields[0].Type)+": "+part.Parts[1].Show(t.Fields[1].Type))
		case part.State != Omitted:
			parts = append(parts, Key(t.Fields[i].Name)+": "+part.Show(t.Fields[i].Type))
		}
	}
	if t.Kind == contract.List {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Mapped gives a copy with the text of each scalar changed.
func (v Value) Mapped(change func(string) string) Value {
	v.Text, v.Parts = change(v.Text), slices.Clone(v.Parts)
	for i, part := range v.Parts {
		v.Parts[i] = part.Mapped(change)
	}
	return v
}
