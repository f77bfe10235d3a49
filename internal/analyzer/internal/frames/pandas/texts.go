package pandas

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/facts"
)

// inParts stands as the Items of a series that is a frame of pieces of text, each of whose columns is like it.
type inParts struct{}

// defineTexts adds the methods of .str and .dt that rules cannot describe.
func defineTexts(reg *frames.Registry) {
	reg.Define("pandas.Column", map[string]frames.Operation{
		"str.__getitem__ str.get":      {Params: "key", Run: textItem},
		"str.split str.rsplit":         {Params: "pat * n expand regex", Run: split},
		"str.extract":                  {Params: "pat flags expand", Run: extract},
		"str.cat":                      {Params: "others sep na_rep", Run: concatenate},
		"dt.isocalendar":               {Run: isoCalendar},
		"dt.tz_localize dt.tz_convert": {Params: "tz * ambiguous nonexistent", Run: changeZone},
	})
}

// piece is some of each text. Where none is found, NumPy may make floats of the nulls.
func piece(c *frames.Call, col *frames.Column, isFound bool) *frames.Column {
	r := frames.Rule{Nulls: frames.NullsMayGrow}
	if isFound {
		r.Nulls = frames.NullsPass
	}
	if isFound && col.Nulls == facts.NeverNull || col.Storage == frames.ArrowStorage || c.Name == "extract" {
		r.Gives = frames.GivesString
	}
	return computedFrom(c, col, r.Apply(c.Site(), col))
}

// pieces stands as the Items of a series of lists of text. Split at a separator, none is empty.
type pieces struct {
	of         *frames.Column
	neverEmpty bool
}

func textItem(c *frames.Call) frames.Value {
	self := seriesArg(c)
	i, isOne := frames.AsInt(c.Arg("key"))
	_, isSlice := c.Arg("key").(*frames.Bounds)
	list, isList := self.Items.(pieces)
	_, isIntact := self.Value.(*frames.Column)
	switch {
	case isList && isOne && isIntact:
		return seriesLike(c, self, asNamed(piece(c, list.of, list.neverEmpty && (i == 0 || i == -1)), self.Column()))
	case self.Column().Is(contract.String) && (isOne || isSlice):
		return mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return piece(c, col, isSlice) })
	}
	return mapped(c)
}

// asNamed is a result under the name of another.
func asNamed(result, other *frames.Column) *frames.Column {
	result = result.Clone()
	result.Name, result.Label, result.Unnamed = other.Name, other.Label, other.Unnamed
	return result
}

func split(c *frames.Call) frames.Value {
	col := seriesArg(c).Column()
	expand, known := c.Flag("expand", false)
	if !known || !col.Is(contract.String) {
		return nil
	}
	if expand {
		return inColumns(c)
	}
	result := mapped(c).(*frames.Series)
	separator, _ := frames.AsText(c.Arg("pat"))
	result.Items = pieces{col, separator.Text != ""}
	return result
}

func extract(c *frames.Call) frames.Value {
	if !seriesArg(c).Column().Is(contract.String) {
		return nil
	}
	result := inColumns(c)
	if !c.FlagIs("expand", true, true) {
		result.Items = nil // One group gives a series.
	}
	return result
}

func inColumns(c *frames.Call) *frames.Series {
	result := unnamed(c, mapSeries(c, func(_ frames.Site, col *frames.Column) *frames.Column { return piece(c, col, false) })).(*frames.Series)
	result.Items = inParts{}
	return result
}

func concatenate(c *frames.Call) frames.Value {
	if frames.IsAbsent(c.Arg("others")) {
		result := unfollowed(c, seriesArg(c).Column()).Detached().WithNulls(facts.NeverNull, nil)
		result.Type, result.Extent, result.Weak, result.Why = contract.Of(contract.String), frames.OneValue, true, nil
		return frames.Scalar{Column: result}
	}
	return combineSeries(c, frames.Tuple{seriesArg(c), c.Arg("others")}, func(at frames.Site, all []*frames.Column) *frames.Column {
		return computedFrom(c, all[0], frames.Rule{Gives: onStrings(contract.String), Nulls: frames.NoNewNulls}.Apply(at, all...))
	})
}

func isoCalendar(c *frames.Call) frames.Value {
	self := seriesArg(c)
	s := shapeOf(c, self).WithNoColumns()
	for name := range strings.FieldsSeq("year week day") {
		part := frames.Rule{Gives: byStorage(contract.UInt32, contract.Int64), Nulls: frames.NullsPass}.Apply(c.Site(), self.Column())
		part = frames.RenamedTo(name, computedFrom(c, self.Column(), part))
		if part.Storage == frames.PlainStorage {
			part.Storage = frames.MaskedStorage
		}
		s.Columns = append(s.Columns, c.Stored(part, c.At))
	}
	if self.Column().Storage != frames.PlainStorage {
		s = withUnknownIndex(c, s) // Some versions number the rows of an Arrow column anew.
	}
	return c.NewFrame(Frame, s)
}

// changeZone keeps the unit of a timestamp.
func changeZone(c *frames.Call) frames.Value {
	return mapSeries(c, func(at frames.Site, col *frames.Column) *frames.Column {
		r := frames.Rule{Gives: frames.InZone(c.Arg("tz")), Nulls: frames.NullsPass}
		if len(c.Args) > 1 {
			r.Nulls = frames.NullsMayGrow
		}
		return computedFrom(c, col, r.Apply(at, col))
	})
}
