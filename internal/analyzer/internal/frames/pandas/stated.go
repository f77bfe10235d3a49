package pandas

import (
	"slices"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
	"github.com/lakepact/lakepact/internal/facts"
)

// csvOptions leave the columns as a call states them.
const csvOptions = `sep delimiter engine true_values false_values skipinitialspace skiprows skipfooter nrows na_values keep_default_na
	na_filter skip_blank_lines date_format dayfirst compression thousands decimal lineterminator quotechar quoting escapechar comment
	encoding encoding_errors on_bad_lines low_memory memory_map float_precision storage_options`

// defineReaders adds the functions that can state the columns that they read.
func defineReaders(reg *frames.Registry) {
	reg.Define("pandas", map[string]frames.Operation{
		"read_csv read_table": {Params: "filepath_or_buffer * usecols names header dtype parse_dates index_col " + csvOptions, Run: readCSV},
		"read_parquet": {Params: "path * columns engine filters storage_options", Run: func(c *frames.Call) frames.Value {
			return withColumnsListed(c, frames.UnknownIndex)
		}},
	})
	reg.Otherwise("pandas", "read_csv read_table read_parquet read_feather read_orc read_sql read_sql_query read_sql_table", anyFrameUnlessChunked)
}

// anyFrameUnlessChunked leaves unknown a call that may give an iterator of frames.
func anyFrameUnlessChunked(c *frames.Call, why *facts.Cause) frames.Value {
	const mostPositional = 2 // a query and a connection; a later one may be chunksize
	for i, arg := range c.Args {
		// An argument with neither a name nor a text of its own comes from * or **.
		if arg.Name == "chunksize" || arg.Name == "iterator" || arg.Name == "" && (i >= mostPositional || arg.Written.File == "") {
			return frames.Unknown{Why: why}
		}
	}
	return c.NewFrame(Frame, frames.UnknownShape(why))
}

func readCSV(c *frames.Call) frames.Value {
	picks := !frames.IsAbsent(c.Arg("usecols"))
	names, ok := frames.NamesListed(c.Arg("names"))
	if picks {
		names, ok = frames.NamesListed(c.Arg("usecols"))
	}
	dates, hasDates := frames.NamesListed(c.Arg("parse_dates"))
	_, isFlag := c.Arg("parse_dates").(frames.Constant)
	index, _ := c.Arg("index_col").(frames.Constant)
	hasNoIndex := frames.IsAbsent(c.Arg("index_col")) || frames.Identical(index, pyconst.Bool(false))
	if !ok || !hasNoIndex || c.Arg("parse_dates") != nil && !hasDates && !isFlag {
		return nil
	}
	s := c.Stated(names, nil).MapColumns(func(col *frames.Column) *frames.Column {
		t := statedType(c.Arg("dtype"), col.Name)
		if !t.Known() || slices.ContainsFunc(dates, func(date frames.Constant) bool { return date.Text == col.Name }) {
			return col
		}
		col = col.Clone()
		col.Type, col.Storage = t.Type, t.Storage
		if t.Storage == frames.PlainStorage && t.Kind.IsInteger() {
			return col.WithNulls(facts.NeverNull, nil)
		}
		return col
	})
	if picks {
		return c.NewFrame(Frame, c.InFileOrder(s))
	}
	s.IndexKind = frames.UnnamedIndex // It takes the fields that the names leave over.
	return c.NewFrame(Frame, s)
}

// statedType reads dtype=, which is one type or a dictionary of them.
func statedType(dtype frames.Value, column string) frames.DType {
	entries, isDict := frames.EntriesOf(dtype)
	if !isDict {
		return typeOf(dtype)
	}
	for i, key := range entries.Keys {
		if name, ok := frames.AsText(key); ok && name.Text == column {
			return typeOf(entries.Values[i])
		}
	}
	return frames.DType{}
}

// withColumnsListed is the frame that has the columns in columns=, or nil.
func withColumnsListed(c *frames.Call, index frames.IndexKind) frames.Value {
	names, ok := frames.NamesListed(c.Arg("columns"))
	if !ok {
		return nil
	}
	c.Expose(c.Arg("data"))
	s := c.Stated(names, nil)
	s.IndexKind = index
	return c.NewFrame(Frame, explained(s, frames.Because(c.At, unknownIndex)))
}

// fromData follows DataFrame(data, columns=…). Data that is no list may bring an index.
func fromData(c *frames.Call) frames.Value {
	if _, isList := c.Arg("data").(*frames.List); isList || c.Arg("data") == nil {
		return withColumnsListed(c, frames.UnnamedIndex)
	}
	return withColumnsListed(c, frames.UnknownIndex)
}
