package duckdb

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/pandas"
)

// changedKinds are the types that do not come out of DuckDB as they went in, or for which that is not known.
var changedKinds = map[contract.Kind]contract.Kind{
	contract.Null: contract.Unknown, contract.Float16: contract.Unknown, contract.FixedBinary: contract.Binary, contract.Date64: contract.Date32,
	contract.TimeSecond: contract.Unknown, contract.TimeMilli: contract.Unknown, contract.TimeNano: contract.Unknown,
	contract.TimestampSecondUTC: contract.Unknown, contract.TimestampMilliUTC: contract.Unknown, contract.TimestampNanoUTC: contract.Unknown,
	contract.Unsupported: contract.Unknown,
}

func intoDuckDB(c *frames.Call, f *frames.Frame) *frames.Shape {
	s := f.Shape()
	if f.Kind == pandas.Frame {
		s = pandas.WithoutIndex(s)
	}
	if f.Kind == Relation {
		return s
	}
	return s.MapColumns(func(col *frames.Column) *frames.Column {
		// DuckDB goes by the values of Python objects, and there may be none.
		objects := col.Is(contract.Date32) || col.Is(contract.Binary) || col.Is(contract.String) && pandas.OlderThan(c, 3)
		if objects && (f.Kind == pandas.Frame && col.Storage != frames.ArrowStorage || s.HasMetadata && col.Storage == frames.PlainStorage) {
			return col.WithType(contract.Type{}, frames.Because(c.At, "DuckDB picks the type of %q by its values", col.Name))
		}
		return col.WithType(frames.Retyped(col.Type, changedKinds), nil)
	})
}

func outOfDuckDB(c *frames.Column) *frames.Column {
	kinds := map[contract.Kind]contract.Kind{contract.UUID: contract.Unknown, contract.UInt128: contract.Unknown, contract.Unsupported: contract.Unknown}
	return c.WithType(frames.Retyped(c.Type, kinds), nil)
}

func exported(kind *frames.Kind) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value { return c.NewFrame(kind, c.Shape().MapColumns(outOfDuckDB)) }
}

func toPandas(c *frames.Call) frames.Value {
	why := frames.Because(c.At, "the type that %s gives some columns is not known", c.Title())
	s := c.Shape().MapColumns(func(col *frames.Column) *frames.Column {
		switch kind := col.Type.Kind; {
		case kind == contract.Decimal || kind == contract.Int128:
			col = col.WithType(contract.Of(contract.Float64), nil)
			col.Copy = false
		case !frames.IsPlainNumber(kind) && kind != contract.Bool && kind != contract.String && kind != contract.TimestampMicro || kind == contract.UInt128:
			col = col.WithType(contract.Type{}, why)
		}
		if !col.Type.Known() {
			return col.Blurred() // It may be a decimal, and so become a float.
		}
		return col
	})
	s.IndexKind, s.HasMetadata = frames.CountedIndex, false
	return pandas.ConvertFrame(c, s, false, false)
}
