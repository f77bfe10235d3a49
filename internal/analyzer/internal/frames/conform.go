package frames

import (
	"cmp"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// conformed is a value once an annotation is taken to hold for it. The annotation supplies what is not known.
// Validated means that the frame has been cast to the schema, or else the code has raised.
func (in *Interpreter) conformed(v Value, a *pipeline.Annotation, validated bool) Value {
	if IsAbsent(v) || in.OnlyEnforced && !validated {
		return v
	}
	conformed := in.conformedFrame(v, a, validated)
	given, isFrame := v.(*Frame)
	conformed.mayBeNone = a.Optional && (!isFrame || given.mayBeNone)
	return conformed
}

func (in *Interpreter) conformedFrame(v Value, a *pipeline.Annotation, validated bool) *Frame {
	if a.Schema.Foreign != nil {
		return in.foreignConformed(v, a, validated)
	}
	f, isFrame := v.(*Frame)
	declared := in.declaredShape(a, a.Schema.Title())
	if !isFrame {
		in.Escape(Because(a.At, "this is taken for a frame"), v)
		return in.NewFrame(in.Kinds[a.Frame], declared)
	}
	conformed := in.NewFrame(f.Kind, in.conformedShape(f.Shape(), declared, a, validated))
	conformed.MayBe(&f.Cell)
	conformed.connections = f.connections
	return conformed
}

// conformedShape leaves unknown whatever the code and the annotation disagree on, which is reported once, elsewhere.
func (in *Interpreter) conformedShape(made, declared *Shape, a *pipeline.Annotation, validated bool) *Shape {
	why := Because(a.At, "the frame does not keep this annotation")
	s := made.WithColumns(slices.Clone(made.Columns))
	s.Open, s.Others = made.Open && declared.Open, nil
	if made.Open {
		in.ReadShape(made)
		s.Why = declared.Why
	}
	if made.Open && made.IndexKind == UnknownIndex && !validated { // Validation keeps whatever index there is.
		s.IndexKind = declared.IndexKind
	}
	for k, want := range declared.Columns {
		switch i := made.Position(want.Name); {
		case i >= 0:
			in.tie(made.Columns[i], &a.Schema.Fields[k])
			s.Columns[i] = conformedColumn(made.Columns[i], want, validated, why)
		case slices.ContainsFunc(made.Index, func(level *Column) bool { return level.Name == want.Name }):
			s.Open, s.Why = s.Open || validated, why
		case made.Open || validated:
			s.Columns = append(s.Columns, want)
		default:
			s.Open, s.Why = true, why
		}
	}
	if made.Open || validated {
		return s.inOrderOf(declared)
	}
	return s
}

// inOrderOf is s with its columns in the declared order, and the undeclared ones last.
func (s *Shape) inOrderOf(declared *Shape) *Shape {
	place := func(c *Column) uint { return uint(declared.Position(c.Name)) }
	return s.WithColumns(slices.SortedStableFunc(slices.Values(s.Columns), func(x, y *Column) int { return cmp.Compare(place(x), place(y)) }))
}

func conformedColumn(made, want *Column, validated bool, why *facts.Cause) *Column {
	c := made.Clone()
	switch {
	case !want.Type.Known():
	case !made.Type.Known() || validated && !made.Type.Equal(want.Type):
		c = want.Clone()
		c.Label, c.At, c.Sources, c.Traced = made.Label, made.At, made.Sources, made.Traced
		if made.Nulls == facts.NeverNull {
			c = c.WithNulls(facts.NeverNull, nil)
		}
	case contract.Cast(made.Type, want.Type) == contract.Refused:
		return made.WithUnknownValues(why)
	}
	if validated {
		c.Storage = UnknownStorage
	}
	switch {
	case c.Nulls == facts.NeverNull || want.Nulls != facts.NeverNull:
		return c
	case c.Nulls == facts.MaybeNull && !validated:
		return c.WithNulls(facts.NullsUnknown, why)
	}
	return c.WithNulls(facts.NeverNull, nil)
}
