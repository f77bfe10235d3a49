package frames

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/parsers/python"
)

// Lookup returns a column by name, as an operand. A name that is not there is a fault.
func (in *Interpreter) Lookup(s *Shape, name Constant) *Column {
	c := in.Mention(s, name)
	in.Read(c)
	return c
}

// Mention is Lookup for an operation that does not use the column's values.
func (in *Interpreter) Mention(s *Shape, name Constant) *Column {
	in.Trace.looked(s, name)
	i := s.Position(name.Text)
	if i >= 0 {
		in.noteUse(name, s.Columns[i], false)
		return s.Columns[i].AsOperand()
	}
	in.noteName(name, s)
	if s.Open && !in.rulesOut(s, name) {
		in.ReadInputs(s)
		return UnknownColumn(name.Text, cmp.Or(s.Why, Because(name.At, "the columns of this frame are not known")))
	}
	in.missed = append(in.missed, name.Text)
	in.report(in.noSuchColumn(s, name))
	return UnknownColumn(name.Text, Because(name.At, "there is no column %q", name.Text))
}

func (in *Interpreter) noSuchColumn(s *Shape, name Constant) diag.Diagnostic {
	const listed = 12
	d, names := diag.NoColumn(name.At, name.Text), s.Names()
	d.Message = fmt.Sprintf("this frame has no column %q", name.Text)
	for _, param := range in.Params {
		if slices.Equal(s.Inputs, []string{param.Input}) && slices.Equal(names, param.Table.Names()) {
			d = diag.NoColumn(name.At, name.Text, param.Input[strings.LastIndex(param.Input, ".")+1:])
			if param.schema != nil {
				d = d.WithRelated(param.schema.At, "its columns are declared by %s", param.schema.Title())
			}
		}
	}
	if len(names) > listed {
		d.Help = "its columns are " + strings.Join(names[:listed], ", ") + " and " + strconv.Itoa(len(names)-listed) + " more"
	} else if len(names) > 0 {
		d.Help = "its columns are " + strings.Join(names, ", ")
	}
	d = d.Suggest(name.Text, names, nil)
	nearest := diag.Nearest(name.Text, names)
	if at, ok := name.Spelling(); ok && nearest != "" && !mayNeedEscapes(nearest) &&
		(name.Literals() > 0 || isIdentifier(nearest)) {
		d = d.WithFix(diag.Fix{Title: "Change to " + strconv.Quote(nearest), Edits: []diag.Edit{{Location: at, Text: nearest}}})
	}
	return d
}

// mayNeedEscapes reports whether a text cannot be put as it is into every kind of Python string.
func mayNeedEscapes(text string) bool { return strings.ContainsAny(text, "\\\"'{}\r\n") }

func isIdentifier(name string) bool {
	e, _ := python.ParseExpr(name, 0)
	parsed, ok := e.(*python.Name)
	return ok && parsed.ID == name
}

// LookupAll finds the columns that one name or a list of names stands for.
func (in *Interpreter) LookupAll(s *Shape, names Value) ([]*Column, bool) {
	all, ok := TextsOf(names)
	if !ok {
		return nil, false
	}
	columns := make([]*Column, len(all))
	for i, name := range all {
		columns[i] = in.Lookup(s, name)
	}
	return columns, true
}
