// Package pandas describes pandas and NumPy to the interpreter in frames, with a row for each operation.
package pandas

import (
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/pyconst"
)

// Frame is the kind of a DataFrame. One that a model receives has ArrowDtype columns.
var Frame = &frames.Kind{
	Frame: "pandas.Frame", Series: "pandas.Column", Mutable: true, Contains: true, Return: output,
	Receive: func(col *frames.Column) *frames.Column {
		col = col.Clone()
		col.Storage = frames.ArrowStorage
		return col
	},
	Export: func(c *frames.Call, s *frames.Shape) *frames.Shape { return withIndexColumns(c, s, nil) },
}

// Library describes pandas.
var Library = &frames.Library{
	Name: "pandas", LeavesArguments: true, InPlace: []string{"pandas.eval"}, ReadsIterators: true, Unlisted: unlisted,
	Define: []func(*frames.Registry){
		defineFrames, defineBuilders, definePicks, defineNames, defineIndexes, defineMerges, defineConcat, defineReshapes, defineColumnwise,
		defineSeries, defineSeriesRows, defineTexts, defineReductions, defineCallbacks, defineGroups, defineWindows,
		defineConversions, defineReaders, reserveAttributes, defineFallbacks, defineSettings,
	},
	Naming: frames.Naming{Role: role, IgnoresNames: func(function string) bool { return ignoringNames[function] }},
}

// NumPy describes the functions of NumPy that work on a series.
var NumPy = &frames.Library{
	Name: "numpy", LeavesArguments: true, InPlace: strings.Fields("numpy.put numpy.putmask numpy.place numpy.copyto numpy.random.shuffle"),
	Define: []func(*frames.Registry){defineNumPy},
	Naming: frames.Naming{IgnoresNames: func(string) bool { return true }},
}

var ignoringNames = frames.Words("pandas.cut pandas.isna pandas.notna pandas.qcut pandas.to_datetime pandas.to_numeric pandas.to_timedelta")

func defineFallbacks(reg *frames.Registry) {
	reg.Otherwise("pandas", "DataFrame crosstab get_dummies json_normalize melt merge pivot pivot_table", frames.AnyFrame(Frame))
	reg.Otherwise("pandas.Frame", `astype combine_first drop dropna explode ffill fillna filter join melt merge pivot pivot_table reindex rename
		replace reset_index select_dtypes set_axis set_index sort_values`, frames.AnyFrameLike)
}

// givesSeveral are the methods of .str and .dt that may give something other than one value for each row.
var givesSeveral = frames.Words("cat extract extractall get_dummies isocalendar partition rpartition rsplit split")

// unlisted knows that most methods of .str, .dt and .cat give a value for each row.
func unlisted(c *frames.Call) frames.Value {
	if _, isNamespace := c.Self.(frames.View); !isNamespace || !strings.HasPrefix(frames.OwnerOf(c.Self), "pandas.Column.") {
		return nil
	}
	if givesSeveral[c.Name] {
		return unnamed(c, mapped(c))
	}
	return mapped(c)
}

func role(c *frames.Call, param string, usual frames.Role) frames.Role {
	switch row := c.Row(); {
	case row == "pandas.Frame.assign", row == "pandas.Column.str.__getitem__":
		return frames.AsValues
	case row == "pandas.Frame.__setattr__" && frames.Identical(c.Arg("name"), pyconst.String("columns")):
		return frames.AsNames
	case param == "id_vars", param == "value_vars", param == "level", param == "items", param == "mapper", param == "weights":
		return frames.AsNamesOrValues
	case row == "pandas.Frame.query" && param == "expr" && isReadQuery(c.Arg(param)):
		return frames.AsSQL
	case row == "pandas.Frame.query" && param == "expr":
		return frames.AsCode
	}
	return usual
}

// These causes are each given by several operations.
const (
	unknownIndex       = "the index of this frame is not known"
	unknownAlignment   = "whether the indexes line up here is not known"
	nanIsNull          = "pandas takes a NaN for a null"
	changesViews       = "before pandas 3, this also changes the views of its frame"
	mayLeaveGroupEmpty = "a categorical key may leave a group empty"
	mixedKeys          = "what a merge does to keys of different types is not followed"
)
