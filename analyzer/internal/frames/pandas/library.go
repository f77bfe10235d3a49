// Package pandas describes pandas and NumPy to the interpreter in frames, with a row for each operation.
package pandas

import (
	"strings"

	"github.com/lakepact/lakepact/analyzer/internal/frames"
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
	Define: []func(*frames.Registry){defineFrames, defineSeries, defineGroups, defineConversions, defineReaders, reserveAttributes, defineFallbacks, defineSettings},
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
	reg.Otherwise("pandas", "DataFrame merge get_dummies json_normalize", frames.AnyFrame(Frame))
	reg.Otherwise("pandas.Frame", "astype drop dropna explode ffill fillna join melt merge reindex rename replace reset_index sort_values", frames.AnyFrameLike)
}

// unlisted knows that any method of .str or .dt gives a value for each row.
func unlisted(c *frames.Call) frames.Value {
	if owner := frames.OwnerOf(c.Self); owner == "pandas.Column.str" || owner == "pandas.Column.dt" {
		return mapped(c)
	}
	return nil
}

func role(c *frames.Call, param string, usual frames.Role) frames.Role {
	switch row := c.Row(); {
	case row == "pandas.Frame.assign", row == "pandas.Column.str.__getitem__":
		return frames.AsValues
	case row == "pandas.Frame.__setattr__":
		return frames.AsNames
	case row == "pandas.Frame.query" && param == "expr":
		return frames.AsCode
	}
	return usual
}
