package frames

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// places gathers what an editor shows besides the uses of columns.
type places struct {
	shown facts.Places
	// written has the code that gives each deferred expression, whose type is known once it meets a frame.
	written map[*Expr][]facts.Expression
	alike   [][]*Column
}

// noteExpression notes what a piece of code gives, if that is a frame, a series or an expression over columns.
func (in *Interpreter) noteExpression(e python.Expr, v Value) {
	one := facts.Expression{At: in.at(e), Word: ownPart(e).In(in.scope.file)}
	if one.Word.IsZero() {
		return
	}
	switch v := v.(type) {
	case *Frame:
		one.Table = new(v.Shape().table())
	case *Series:
		one.Column = v.Column().Column
	case *Expr:
		if in.written == nil {
			in.written = map[*Expr][]facts.Expression{}
		}
		in.written[v] = append(in.written[v], one)
		return
	default:
		return
	}
	in.shown.Expressions = append(in.shown.Expressions, one)
}

// ownPart is the name or the operator of an expression, or zero.
func ownPart(e python.Expr) diag.Span {
	between := func(a, b python.Expr) diag.Span { return diag.Span{Start: a.Span().End, End: b.Span().Start} }
	switch e := e.(type) {
	case *python.Name:
		return e.At
	case *python.Attribute:
		return e.Attr.At
	case *python.Call:
		return ownPart(e.Func)
	case *python.Binary:
		return between(e.Left, e.Right)
	case *python.Compare:
		return between(e.Operands[0], e.Operands[len(e.Operands)-1])
	case *python.Unary:
		return diag.Span{Start: e.At.Start, End: e.Value.Span().Start}
	case *python.Subscript:
		return diag.Span{Start: e.Value.Span().End, End: e.At.End}
	}
	return diag.Span{}
}

// noteResult notes what a deferred expression has given.
func (in *Interpreter) noteResult(e *Expr, columns []*Column) {
	for _, one := range in.written[e] {
		if len(columns) == 1 && !columns[0].Unnamed {
			one.Column = columns[0].Column
		} else {
			named := slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Unnamed })
			one.Table = new((&Shape{Columns: named, Open: len(named) < len(columns)}).table())
		}
		in.shown.Expressions = append(in.shown.Expressions, one)
	}
}

// NoteMember tells the editor that a string names a field of a struct column.
func (in *Interpreter) NoteMember(parent *Column, name Constant, field *Column) {
	at, isSpelt := name.Spelling()
	_, has := contract.Contract{Columns: parent.Type.Fields}.Column(name.Text)
	if in.Detail && isSpelt && has && parent.Is(contract.Struct) {
		known := facts.Column{Name: name.Text, Type: field.Type, Nulls: field.Nulls, Cause: field.Cause}
		in.shown.Members = append(in.shown.Members, facts.Member{Use: facts.Use{At: at, Column: known}, Struct: parent.Type})
	}
}

// noteAlike notes columns that are paired because they have one name, so that a rename changes them together.
func (in *Interpreter) noteAlike(columns ...*Column) {
	if !in.Detail {
		return
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return c.Label == nil })
	if slices.ContainsFunc(columns, func(c *Column) bool { return c.Label != columns[0].Label }) {
		in.alike = append(in.alike, columns)
	}
}

// NoteReplaced is noteAlike for new columns and those of s that they take the place of.
func (in *Interpreter) NoteReplaced(s *Shape, columns ...*Column) {
	for _, c := range columns {
		if in.Detail && s.Has(c.Name) {
			in.noteAlike(s.Column(c.Name), c)
		}
	}
}

func tieOf(c *Column, outputs map[*Label]string) facts.Tie {
	return facts.Tie{Column: c.Name, Fields: c.Label.fields, Input: c.Label.input, Output: outputs[c.Label], Origin: c.Label.origin}
}

// concludePlaces takes the names of the labels that reach the output.
func (in *Interpreter) concludePlaces(outputs map[*Label]string) facts.Places {
	all := in.shown
	all.Expressions = firstAtEach(all.Expressions, func(e facts.Expression) diag.Location { return e.At })
	all.Members = firstAtEach(all.Members, func(m facts.Member) diag.Location { return m.At })
	for _, columns := range in.alike {
		ties := make([]facts.Tie, len(columns))
		for i, c := range columns {
			ties[i] = tieOf(c, outputs)
		}
		all.Alike = append(all.Alike, ties)
	}
	return all
}

// MayBeClass reports whether a variable of the code around a call could hold a class.
func (in *Interpreter) MayBeClass(name string) bool {
	if c := in.scope.find(name); c != nil {
		switch c.Value.(type) {
		case Unknown, External, class:
			return true
		}
		return false
	}
	symbol := in.Names.Global(in.scope.file, name)
	return !strings.HasPrefix(symbol.External, "builtins.") && symbol.Function == nil && symbol.Module == ""
}
