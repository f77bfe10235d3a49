// Package arrow describes PyArrow to the interpreter in frames, with a row for each operation.
package arrow

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
)

// The kinds of frame. A record batch counts as a table, whose methods include its own.
var (
	Table  = &frames.Kind{Frame: "pyarrow.Table", Series: "pyarrow.Array", Expr: "pyarrow.Expression", Export: AsItIs}
	Reader = &frames.Kind{Frame: "pyarrow.RecordBatchReader", Export: AsItIs, Batch: Table}
)

// Library describes PyArrow. Its conversions to and from pandas are rows of the package pandas.
var Library = &frames.Library{
	Name: "pyarrow", Alias: "pyarrow.lib.", Modules: []string{"pyarrow.compute"}, LeavesArguments: true, ReadsIterators: true,
	Define: []func(*frames.Registry){defineTables, defineCompute, defineArrays, defineTypes, defineFallbacks, defineSettings},
	Naming: frames.Naming{Role: role, UnlistedRole: unlistedRole, IgnoresNames: ignoresNames},
}

// AsItIs is the Export of a frame whose columns are Arrow's already.
func AsItIs(_ *frames.Call, s *frames.Shape) *frames.Shape { return s }

func defineFallbacks(reg *frames.Registry) {
	reg.Otherwise("pyarrow", "table concat_tables csv.read_csv parquet.read_table", frames.AnyFrame(Table))
	reg.Otherwise("pyarrow.Table", "add_column append_column cast drop drop_columns filter flatten join join_asof remove_column rename_columns select set_column", frames.AnyFrameLike)
}

func role(_ *frames.Call, param string, usual frames.Role) frames.Role {
	if param == "column" {
		return frames.AsValues
	}
	return usual
}

func unlistedRole(row string, usual frames.Role) frames.Role {
	if row == "pyarrow.compute.field" {
		return frames.AsNames
	}
	return usual
}

func ignoresNames(function string) bool {
	return function == "pyarrow.array" || function == "pyarrow.chunked_array" || strings.HasPrefix(function, "pyarrow.compute.")
}
