package validators

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/pipeline"
)

func defineDataframely(reg *frames.Registry) {
	reg.Define(frames.SchemaOwners[pipeline.Dataframely], map[string]frames.Operation{
		"__getattr__": {Params: "name", Run: func(c *frames.Call) frames.Value {
			if field, name := fieldOf(c); field != nil {
				return frames.View{Owner: "dataframely.Field", Detail: name}
			}
			return nil
		}},
		"validate": {Params: "df * cast eager", Run: func(c *frames.Call) frames.Value {
			return collected(c, c.Validate(c.Bound["df"], maybeCasting(c), maybeCasting(c)))
		}},
		"filter": {Params: "df * cast eager", Run: func(c *frames.Call) frames.Value {
			passed := collected(c, c.Validate(c.Bound["df"], takingAnyRows(maybeCasting(c)), maybeCasting(c)))
			failure := frames.UnknownAt(c.At, "the rows that fail are not followed")
			return frames.View{Owner: "dataframely.Filtered", Of: passed, Detail: frames.Tuple{passed, failure}}
		}},
		"cast": {Params: "df", Run: func(c *frames.Call) frames.Value {
			schema := withUncheckedRows(casting(schemaOf(c)))
			return c.Validate(c.Bound["df"], schema, schema)
		}},
		"create_empty": {Params: "* lazy", Run: func(c *frames.Call) frames.Value {
			if mayBeSet(c, "lazy") {
				return c.ValidFrame(withUncheckedRows(schemaOf(c)), pipeline.PolarsLazy)
			}
			return c.ValidFrame(withUncheckedRows(schemaOf(c)), pipeline.Polars)
		}},
		"sample": {Params: "num_rows * overrides generator", Run: func(c *frames.Call) frames.Value {
			// What it is told to sample may be less than the schema allows.
			return c.ValidFrame(withUncheckedRows(schemaOf(c)), pipeline.Polars)
		}},
		"is_valid": {Params: "df * cast", Run: func(c *frames.Call) frames.Value {
			c.Expose(c.Arg("df"))
			return frames.GivesFlag(c)
		}},
		"column_names": {Run: allColumnNames},
		"primary_key primary_keys": {Run: func(c *frames.Call) frames.Value {
			return columnNames(c, func(f pipeline.Field) bool { return f.Has(contract.PrimaryKey) })
		}},
	})
	name := func(c *frames.Call) frames.Value { return c.Self.(frames.View).Detail }
	reg.Define("dataframely.Field", map[string]frames.Operation{
		"name": {Params: frames.Property, Run: name},
		"col": {Params: frames.Property, Run: func(c *frames.Call) frames.Value {
			return c.CallOther(frames.External("polars.col"), frames.Argument{Value: name(c), At: c.At})
		}},
	})
	reg.Define("dataframely.Filtered", map[string]frames.Operation{
		"result": {Params: frames.Property, Run: func(c *frames.Call) frames.Value { return c.Frame() }},
		"__getitem__": {Params: "position", Run: func(c *frames.Call) frames.Value {
			if position, ok := frames.AsInt(c.Arg("position")); ok && position == 0 {
				return c.Frame()
			}
			return nil
		}},
	})
}

func maybeCasting(c *frames.Call) *pipeline.Schema {
	if mayBeSet(c, "cast") {
		return casting(schemaOf(c))
	}
	return schemaOf(c)
}

// collected follows the option eager, which the versions before 3 have.
func collected(c *frames.Call, f *frames.Frame) *frames.Frame {
	if c.FlagIs("eager", false, true) {
		return c.NewFrame(c.Kinds[pipeline.PolarsLazy], f.Shape())
	}
	return f
}
