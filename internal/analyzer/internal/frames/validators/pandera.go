package validators

import (
	"github.com/lakepact/lakepact/internal/analyzer/internal/foreign"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// typed is DataFrame[S] as a value, which validates the frame that it makes.
type typed struct {
	frame  pipeline.Frame
	schema *pipeline.Schema
}

func definePandera(reg *frames.Registry) {
	validate := frames.Operation{Params: "check_obj head tail sample random_state lazy inplace", Run: validatePandera}
	reg.Define(frames.SchemaOwners[pipeline.Pandera], map[string]frames.Operation{
		"validate __call__": validate,
		"__getattr__": {Params: "name", Run: func(c *frames.Call) frames.Value {
			if field, name := fieldOf(c); field != nil {
				return name
			}
			return nil
		}},
		"to_schema": {Run: func(c *frames.Call) frames.Value { return frames.View{Owner: "pandera.Built", Detail: schemaOf(c)} }},
		"empty": {Run: func(c *frames.Call) frames.Value {
			return c.ValidFrame(withUncheckedRows(schemaOf(c)), schemaOf(c).Foreign.Frame)
		}},
		"example": {Params: "**", Run: func(c *frames.Call) frames.Value { return c.ValidFrame(schemaOf(c), schemaOf(c).Foreign.Frame) }},
	})
	reg.Define("pandera.Built", map[string]frames.Operation{"validate __call__": validate})
	for name, frame := range foreign.PanderaFrames {
		reg.Define(name, map[string]frames.Operation{"__getitem__": {Params: "schema", Run: func(c *frames.Call) frames.Value {
			schema := c.ForeignSchema(c.Arg("schema"))
			if schema == nil || schema.Foreign.Library != pipeline.Pandera {
				return nil
			}
			return frames.View{Owner: "pandera.Typed", Detail: typed{frame, schema}}
		}}})
	}
	reg.Define("pandera.Typed", map[string]frames.Operation{"__call__": {Params: "*rest **", Run: func(c *frames.Call) frames.Value {
		t := c.Self.(frames.View).Detail.(typed)
		made := frames.Argument{Value: construct(c, t.frame), At: c.At}
		if len(c.Args) > 0 {
			made.At = c.Args[0].At
		}
		return c.Validate(made, t.schema, heldFor(made.Value, t.schema))
	}}})
}

// heldFor is what validation proves of a frame. Of a lazy one, Pandera checks only the names and the types.
func heldFor(v frames.Value, schema *pipeline.Schema) *pipeline.Schema {
	f, isFrame := v.(*frames.Frame)
	if isFrame && f.Kind.Lazy || !isFrame && schema.Foreign.Frame == pipeline.Polars {
		return withUncheckedRows(schema)
	}
	return schema
}

func validatePandera(c *frames.Call) frames.Value {
	given, schema := c.Bound["check_obj"], schemaOf(c)
	holds := heldFor(given.Value, schema)
	if len(c.Given("head", "tail", "sample")) > 0 {
		holds = withUncheckedRows(schema)
	}
	result := c.Validate(given, schema, holds)
	if f, isFrame := given.Value.(*frames.Frame); isFrame && mayBeSet(c, "inplace") {
		c.Escape(frames.Because(c.At, "what validation changes in place is not followed"), f)
		result.MayBe(&f.Cell)
	}
	return result
}
