package facts

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/ident"
)

// NullsInside lists the parts of a nested value that can be null. It is never changed.
type NullsInside []NullInside

// NullInside is a part that can be null, and why.
type NullInside struct {
	// Path has a name for each level, as contract.Type has them: a field's, "element" or "value".
	Path  []string
	Cause Cause
}

// Element is the name of a list's element in a path.
const Element = "element"

// List returns the nulls, of which nil has none.
func (n *NullsInside) List() []NullInside {
	if n == nil {
		return nil
	}
	return *n
}

// With adds a null, unless its part has one.
func (n *NullsInside) With(null NullInside) *NullsInside {
	known := n.List()
	if len(known) >= mostParts || slices.ContainsFunc(known, func(other NullInside) bool { return slices.Equal(other.Path, null.Path) }) {
		return n
	}
	return new(NullsInside(append(slices.Clip(known), null)))
}

// WithPart adds the nulls of a column that becomes the part of this name.
func (n *NullsInside) WithPart(name string, part *Column) *NullsInside {
	if part.Nulls == MaybeNull {
		n = n.With(NullInside{[]string{name}, part.Cause})
	}
	if part.Values.Loose {
		return n
	}
	for _, inner := range part.Values.Inside.List() {
		n = n.With(NullInside{append([]string{name}, inner.Path...), inner.Cause})
	}
	return n
}

// Part returns the values of one part of a nested column, which say only what nulls are inside that.
func (v Values) Part(name string) (part Values) {
	for _, null := range v.Inside.List() {
		if !v.Loose && len(null.Path) > 1 && ident.Same(null.Path[0], name) {
			part.Inside = part.Inside.With(NullInside{null.Path[1:], null.Cause})
		}
	}
	return part
}

func insideAny(all []Values) (inside *NullsInside) {
	for _, v := range all {
		for _, null := range v.Inside.List() {
			if !v.Loose {
				inside = inside.With(null)
			}
		}
	}
	return inside
}

// Requiring returns t with those of its parts required that are so in proved, which may lack some types.
func Requiring(t, proved contract.Type) contract.Type {
	sameName := func(a, b contract.Column) bool { return ident.Same(a.Name, b.Name) }
	if t.Kind != proved.Kind || len(t.Fields) == 0 || !slices.EqualFunc(t.Fields, proved.Fields, sameName) {
		return t
	}
	t.Fields = slices.Clone(t.Fields)
	for i, part := range proved.Fields {
		t.Fields[i].Type, t.Fields[i].Nullable = Requiring(t.Fields[i].Type, part.Type), t.Fields[i].Nullable && part.Nullable
	}
	return t
}
