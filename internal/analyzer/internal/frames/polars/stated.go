package polars

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// csvOptions leave the columns as a call states them.
const csvOptions = `separator comment_prefix quote_char skip_rows skip_lines skip_rows_after_header null_values ignore_errors try_parse_dates
	infer_schema infer_schema_length n_rows encoding low_memory rechunk eol_char truncate_ragged_lines decimal_comma has_header storage_options`

// defineReaders adds the functions that can state the columns that they read.
func defineReaders(reg *frames.Registry) {
	reg.Define("polars", map[string]frames.Operation{
		"read_csv":     {Params: "source * schema columns " + csvOptions, Run: read(Eager)},
		"scan_csv":     {Params: "source * schema " + csvOptions, Run: read(Lazy)},
		"read_ndjson":  {Params: "source * schema n_rows ignore_errors", Run: read(Eager)},
		"scan_ndjson":  {Params: "source * schema n_rows ignore_errors", Run: read(Lazy)},
		"read_parquet": {Params: "source * columns n_rows storage_options", Run: read(Eager)},
		"from_dicts from_records": {Params: "data schema * strict orient", Run: func(c *frames.Call) frames.Value {
			if frames.IsAbsent(c.Arg("schema")) && c.Name == "polars.from_dicts" && len(c.Args) == 1 {
				return fromData(c, Eager)
			}
			return withSchema(c, Eager)
		}},
		"Schema": {Params: "schema", Run: func(c *frames.Call) frames.Value {
			return c.CallOther(frames.External("builtins.dict"), frames.Argument{Value: c.Arg("schema")})
		}},
	})
}

func read(kind *frames.Kind) func(*frames.Call) frames.Value {
	return func(c *frames.Call) frames.Value {
		if frames.IsAbsent(c.Arg("columns")) {
			return withSchema(c, kind)
		}
		if names, ok := frames.NamesListed(c.Arg("columns")); ok {
			return c.NewFrame(kind, c.InFileOrder(c.Stated(names, nil)))
		}
		return nil
	}
}

// withSchema is the frame that a call's schema describes: a dictionary, or a list of names or of pairs.
func withSchema(c *frames.Call, kind *frames.Kind) frames.Value {
	items, ok := frames.ItemsOf(c.Arg("schema"))
	if !ok || len(items) == 0 {
		return nil
	}
	entries, isDict := frames.EntriesOf(c.Arg("schema"))
	names, types := make([]frames.Constant, len(items)), make([]contract.Type, len(items))
	codes := map[string]bool{}
	for i, item := range items {
		var t frames.DType
		if pair, _ := frames.ItemsOf(item); len(pair) == 2 {
			item, t = pair[0], dtypeOf(pair[1])
		} else if isDict {
			t = dtypeOf(entries.Values[i])
		}
		types[i] = t.Type
		if types[i].Kind == contract.TimestampMicro && c.Arg("data") != nil {
			types[i] = contract.Type{} // A bare Datetime takes its unit and zone from the values.
		}
		if names[i], ok = frames.AsText(item); !ok {
			return nil
		}
		codes[names[i].Text] = t.Coded
	}
	c.Expose(c.Arg("data"))
	return c.NewFrame(kind, c.Stated(names, types).MapColumns(func(col *frames.Column) *frames.Column { return coded(col, codes[col.Name]) }))
}
