// Package validators describes the calls of Pandera, dataframely and Patito to the interpreter in frames.
// The package foreign reads their schemas.
package validators

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// The libraries.
var (
	Pandera     = &frames.Library{Name: "pandera", Define: []func(*frames.Registry){definePandera}}
	Dataframely = &frames.Library{Name: "dataframely", Define: []func(*frames.Registry){defineDataframely}}
	Patito      = &frames.Library{Name: "patito", Define: []func(*frames.Registry){definePatito}}
)

// schemaOf gives the schema whose method is called.
func schemaOf(c *frames.Call) *pipeline.Schema { return c.Self.(frames.View).Detail.(*pipeline.Schema) }

// fieldOf gives the field that a row for __getattr__ is asked for, or nil, and the name of its column.
func fieldOf(c *frames.Call) (*pipeline.Field, frames.Constant) {
	attribute, _ := frames.AsText(c.Arg("name"))
	field := c.FieldNamed(schemaOf(c), attribute.Text)
	if field == nil {
		return nil, attribute
	}
	return field, pyconst.Computed(field.Name, attribute.At)
}

// columnNames gives a list of the names of some fields, if the schema has none that could not be read.
func columnNames(c *frames.Call, keep func(pipeline.Field) bool) frames.Value {
	if schemaOf(c).Incomplete {
		return nil
	}
	names := frames.Tuple{}
	for _, field := range schemaOf(c).Fields {
		if keep(field) {
			names = append(names, pyconst.Computed(field.Name, c.At))
		}
	}
	return c.NewList(names)
}

func allColumnNames(c *frames.Call) frames.Value {
	return columnNames(c, func(pipeline.Field) bool { return true })
}

// mayBeSet reports whether a flag is not known to be off.
func mayBeSet(c *frames.Call, flag string) bool { return !c.FlagIs(flag, false, false) }

// casting is a schema that takes a column of any type.
func casting(s *pipeline.Schema) *pipeline.Schema {
	return s.Varied(func(f *pipeline.Field) { f.Foreign.Accepts = nil })
}

// takingAnyRows is a schema that refuses no frame for its values.
func takingAnyRows(s *pipeline.Schema) *pipeline.Schema {
	return s.Varied(func(f *pipeline.Field) { f.Nullable, f.Constraints = true, nil })
}

// withUncheckedRows is a schema that says nothing of nulls, values and keys.
func withUncheckedRows(s *pipeline.Schema) *pipeline.Schema {
	s = takingAnyRows(s)
	s.Foreign.UncheckedRows = true
	return s
}

var constructors = map[pipeline.Frame]frames.External{
	pipeline.Pandas: "pandas.DataFrame", pipeline.Polars: "polars.DataFrame", pipeline.PolarsLazy: "polars.LazyFrame",
}

// construct makes a frame of a call's arguments, as a subclass of the frame's type does.
func construct(c *frames.Call, frame pipeline.Frame) frames.Value {
	return c.CallOther(constructors[frame], c.Args...)
}
