package validators

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/pipeline"
)

const patitoOptions = "allow_missing_columns allow_superfluous_columns drop_superfluous_columns"

// definePatito also adds the methods that Patito's own frames have besides those of Polars.
func definePatito(reg *frames.Registry) {
	frameType := func(frame pipeline.Frame) frames.Operation {
		return frames.Operation{Params: "*rest **", Run: func(c *frames.Call) frames.Value { return withModel(construct(c, frame), schemaOf(c)) }}
	}
	reg.Define(frames.SchemaOwners[pipeline.Patito], map[string]frames.Operation{
		"validate": {Params: "dataframe columns " + patitoOptions, Run: func(c *frames.Call) frames.Value {
			return withModel(validatePatito(c, c.Bound["dataframe"], schemaOf(c)), schemaOf(c))
		}},
		"columns":   {Params: frames.Property, Run: allColumnNames},
		"DataFrame": frameType(pipeline.Polars),
		"LazyFrame": frameType(pipeline.PolarsLazy),
		"examples": {Params: "data columns", Run: func(c *frames.Call) frames.Value {
			return withModel(c.ValidFrame(withUncheckedRows(schemaOf(c)), pipeline.Polars), schemaOf(c))
		}},
	})
	reg.Define("patito", map[string]frames.Operation{
		"DataFrame": {Params: "*rest **", Run: func(c *frames.Call) frames.Value { return construct(c, pipeline.Polars) }},
		"col":       {Params: "*rest", Run: func(c *frames.Call) frames.Value { return c.CallOther(frames.External("polars.col"), c.Args...) }},
	})
	reg.Define("polars.Frame", map[string]frames.Operation{
		"set_model": {Params: "model", Run: func(c *frames.Call) frames.Value {
			return withModel(c.FrameLike(c.Shape()), c.ForeignSchema(c.Arg("model")))
		}},
		"validate": {Params: "columns * " + patitoOptions, Run: validateItself},
	})
	reg.First("polars.Frame", "derive unalias", byModel)
	reg.First("polars.Frame", "drop cast", func(c *frames.Call) frames.Value {
		if slices.ContainsFunc(c.Args, func(arg frames.Argument) bool { return arg.Name != "strict" }) {
			return nil
		}
		return byModel(c)
	})
	reg.First("polars.Frame", "fill_null", func(c *frames.Call) frames.Value {
		if !slices.ContainsFunc(c.Args, fillsDefaults) {
			return nil
		}
		return byModel(c)
	})
}

func fillsDefaults(arg frames.Argument) bool {
	strategy, _ := frames.AsText(arg.Value)
	return arg.Name == "strategy" && strategy.Kind == contract.String && strategy.Text == "defaults"
}

func withModel(v frames.Value, model *pipeline.Schema) frames.Value {
	if f, ok := v.(*frames.Frame); ok && model != nil && model.Foreign.Library == pipeline.Patito {
		f.Model = model
	}
	return v
}

// byModel is a method that changes a frame's columns as its model says.
func byModel(c *frames.Call) frames.Value { return withModel(c.UnknownLike(), c.Frame().Model) }

func validatePatito(c *frames.Call, given frames.Argument, schema *pipeline.Schema) frames.Value {
	if !frames.IsAbsent(c.Arg("columns")) {
		return nil
	}
	if mayBeSet(c, "allow_missing_columns") {
		schema = schema.Varied(func(f *pipeline.Field) { f.Foreign.Presence = pipeline.Optional })
	}
	if c.FlagIs("drop_superfluous_columns", true, false) {
		schema = schema.WithExtra(pipeline.DropsExtra)
	} else if mayBeSet(c, "allow_superfluous_columns") || mayBeSet(c, "drop_superfluous_columns") {
		schema = schema.WithExtra(pipeline.KeepsExtra)
	}
	return c.Validate(given, schema, schema)
}

// validateItself is the method of a frame that has a model. It returns the frame as it was, with any extra columns.
func validateItself(c *frames.Call) frames.Value {
	model := c.Frame().Model
	if model == nil {
		return nil
	}
	schema := model
	if mayBeSet(c, "drop_superfluous_columns") {
		schema = model.WithExtra(pipeline.KeepsExtra)
		delete(c.Bound, "drop_superfluous_columns")
	}
	return withModel(validatePatito(c, frames.Argument{Value: c.Self, At: c.At}, schema), model)
}
