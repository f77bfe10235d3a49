package pandas

import (
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames"
	"github.com/lakepact/lakepact/internal/analyzer/internal/frames/arrow"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// types are the names that astype takes.
var types = map[string]contract.Kind{
	"int": contract.Int64, "int64": contract.Int64, "int32": contract.Int32, "int16": contract.Int16, "int8": contract.Int8,
	"float": contract.Float64, "float64": contract.Float64, "double": contract.Float64, "float32": contract.Float32,
	"bool": contract.Bool, "boolean": contract.Bool, "str": contract.String, "string": contract.String,
	"uint8": contract.UInt8, "uint16": contract.UInt16, "uint32": contract.UInt32, "uint64": contract.UInt64, "bool_": contract.Bool,
	"datetime64[us]": contract.TimestampMicro, "datetime64[ns]": contract.TimestampNano,
}

func typeOf(v frames.Value) frames.DType {
	var name string
	switch v := v.(type) {
	case frames.DType:
		return v
	case frames.Constant:
		name = v.Text
	case frames.External:
		name = strings.TrimPrefix(strings.TrimPrefix(string(v), "builtins."), "numpy.")
	}
	if plain, ok := strings.CutSuffix(name, "[pyarrow]"); ok && plain != "string" {
		return frames.DType{Type: contract.Of(arrow.Aliases[plain]), Storage: frames.ArrowStorage}
	}
	t := frames.DType{Type: contract.Of(types[strings.ToLower(strings.TrimSuffix(name, "[pyarrow]"))]), Storage: frames.PlainStorage}
	if name != strings.ToLower(name) || name == "boolean" || strings.HasPrefix(name, "string") {
		t.Storage = frames.MaskedStorage
	} else if !t.Known() {
		t.Storage = frames.UnknownStorage
	}
	return t
}

// mayHoldNaN reports whether an Arrow column may hold a NaN, which pandas takes for a null.
func mayHoldNaN(c *frames.Column) bool {
	return (c.Type.Kind.IsFloat() || c.Is(contract.Unknown)) && !c.Values.Limited()
}

// asNumPyStores gives up the type of a NumPy column that a null would change.
func asNumPyStores(c *frames.Column, at diag.Location) *frames.Column {
	if c.Storage == frames.ArrowStorage || c.Storage == frames.MaskedStorage || c.Nulls == facts.NeverNull || !c.Type.Kind.IsInteger() && !c.Is(contract.Bool) {
		return c
	}
	was := c.Type.Kind
	c = c.WithType(contract.Type{}, nil)
	if was == contract.Int64 && c.Storage == frames.PlainStorage {
		c.Beneath = was
	}
	c.Why = frames.Because(at, "pandas changes the type of %q if it holds a null", c.Name)
	return c
}

// asFloat takes a column that is integers or floats, as its nulls decide, for floats. It serves where both give the same.
func asFloat(c *frames.Column) *frames.Column {
	if c.Type.Known() || c.Beneath != contract.Int64 {
		return c
	}
	c = c.Clone()
	c.Type = contract.Of(contract.Float64)
	return c
}

// asCategories is text that pandas may keep as categories. Those have rules of their own, and are text again in a table.
func asCategories(c *frames.Column, why *facts.Cause) *frames.Column {
	c = c.WithType(contract.Type{}, why).Clone()
	c.Beneath, c.Storage = contract.String, frames.UnknownStorage
	return c
}

// asObjects is floats among which a None or a pd.NA may make Python objects of them all. They are floats again in a table.
func asObjects(c *frames.Column, at diag.Location) *frames.Column {
	c = c.WithType(contract.Type{}, frames.Because(at, "pandas may keep floats with a null among them as Python objects")).Clone()
	c.Beneath, c.Storage = contract.Float64, frames.UnknownStorage
	return c
}

// inTable gives categories and objects the type that they have in a table.
func inTable(c *frames.Column) *frames.Column {
	if c.Type.Known() || c.Beneath != contract.String && c.Beneath != contract.Float64 {
		return c
	}
	c = c.Clone()
	c.Type = contract.Of(c.Beneath)
	return c
}

// common is the type of a column that holds the values of several. A Python
// value leaves it as it is, if it fits.
func common(columns ...*frames.Column) contract.Type {
	first := columns[0]
	for _, c := range columns[1:] {
		suits := c.Weak && (c.Is(contract.Int64) && (first.Type.Kind.IsFloat() || frames.FitsIn(c, first.Type.Kind)) || c.Is(contract.Float64) && first.Is(contract.Float64))
		if !suits && (!c.Type.Equal(first.Type) || !c.Weak && c.Storage != first.Storage) {
			return contract.Type{}
		}
	}
	return first.Type
}
