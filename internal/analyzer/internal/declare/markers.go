package declare

import (
	"cmp"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// columnReader applies markers to a column, or to an element of one.
type columnReader struct {
	*fieldReader
	contract.Column
	depth            int
	declaredNullable bool
}

// markerOf finds the marker that a call makes.
func markerOf(c *call) (marker.Marker, bool) {
	name, ours := strings.CutPrefix(string(c.callee), "lakepact.")
	m, ok := marker.Named(name)
	return m, ours && ok
}

// mark applies markers. Precision comes first, since the others are judged against the whole type.
func (c *columnReader) mark(annotation item, items []item) {
	before := len(c.problems)
	for _, it := range items {
		if isPrecision(it) {
			c.marker(it)
		}
	}
	sizeless := c.Type.Kind == contract.Decimal && c.Type.Precision == 0
	if sizeless {
		c.Type = contract.Type{}
	}
	for _, it := range items {
		if !isPrecision(it) {
			c.marker(it)
		}
	}
	if sizeless && len(c.problems) == before {
		c.report(c.fault(annotation.at, "a Decimal needs its precision and scale").
			WithHelp("write it like Annotated[Decimal, Precision(12, 2)]"))
	}
}

func isPrecision(it item) bool {
	m, ok := asCall(it.value)
	return ok && m.callee == "lakepact.Precision"
}

func (c *columnReader) marker(it item) {
	_, isColumn := it.value.(*columnOf)
	if name, quoted := nameOf(it); quoted {
		_, isColumn = c.quotedSource(name)
	}
	if isColumn {
		c.claim(it)
		return
	}
	var row marker.Marker
	m, ok := asCall(it.value)
	if ok {
		row, ok = markerOf(m)
	}
	if !ok {
		c.notAMarker(it)
		return
	}
	var values []item
	if row.Takes == marker.Values {
		values, m = m.args, &call{callee: m.callee, keywords: m.keywords, spread: m.spread}
	}
	args, ok := c.arguments(m, it.at, takes(row.Required, row.Positional, row.Parameters))
	if !ok {
		return
	}
	switch row.Name {
	case "Required":
		c.require(it, row.Name)
	case "Precision":
		c.precision(it, args)
	case "Doc", "Name", "TableField":
		c.describe(args)
	default:
		c.constrain(it, row, args, values)
	}
}

func (c *columnReader) notAMarker(it item) {
	problem := c.fault(it.at, "%s is not a marker", describe(it.value))
	switch v := it.value.(type) {
	case named:
		problem = undefined{name: v.name, at: v.at}.diagnostic(c.rule)
	case *text:
		problem = problem.WithHelp("to describe the column, write Doc(…)")
	default:
		if c.reportUnresolved(it, "this marker") {
			return
		}
	}
	c.report(problem)
}

func (c *columnReader) require(it item, name string) bool {
	if c.declaredNullable {
		c.report(c.fault(it.at, "%s contradicts | None", name).WithHelp("remove one of the two"))
		return false
	}
	c.Nullable = false
	return true
}

func (c *columnReader) precision(it item, args map[string]item) {
	digits, ok := c.count(args["precision"], "a precision")
	scale := 0
	if given, has := args["scale"]; has && ok {
		scale, ok = c.count(given, "a scale")
	}
	switch {
	case !ok || c.Type.Kind == contract.Unknown:
	case c.Type.Kind != contract.Decimal:
		c.fail(it.at, "Precision needs a Decimal, not %s", c.Type)
	case digits < 1 || digits > contract.MaxPrecision:
		c.fail(it.at, "a precision is from 1 to %d, not %d", contract.MaxPrecision, digits)
	case scale > digits:
		c.fail(it.at, "a scale of %d does not fit in a precision of %d", scale, digits)
	case c.Type.Precision != 0 && !c.Type.Equal(contract.DecimalOf(digits, scale)):
		c.fail(it.at, "this Precision contradicts an earlier one, which gives %s", c.Type)
	default:
		c.Type = contract.DecimalOf(digits, scale)
	}
}

// describe applies Doc, Name and TableField.
func (c *columnReader) describe(args map[string]item) {
	if it := cmp.Or(args["text"], args["doc"]); it.value != nil {
		if doc, ok := nameOf(it); ok {
			c.Doc = cleanDoc(doc.Text)
		} else {
			c.note(func() { c.reject(it, "a doc", "a string") })
		}
	}
	if it, given := args["name"]; given {
		c.rename(it)
	}
	if it, given := args["lineage"]; given {
		for _, source := range it.listed() {
			c.note(func() { c.claim(source) })
		}
	}
}

// note reads a marker that only describes. If it cannot be known, the column is still wholly checked.
func (c *columnReader) note(read func()) {
	before := len(c.problems)
	read()
	c.notes += len(c.problems) - before
}

func (c *columnReader) rename(it item) {
	name, ok := c.name(it, "a column's name")
	switch {
	case !ok:
		c.nameless = true
	case name.Text == "":
		c.fail(it.at, "a column's name cannot be empty")
	case c.depth > 0:
		c.fail(it.at, "only a column or a struct's field has a name")
	default:
		c.field.Name, c.field.At = name.Text, name.At
	}
}

// claim reads Other["column"], or the same in quotes.
func (c *columnReader) claim(it item) {
	source, ok := it.value.(*columnOf)
	if name, quoted := nameOf(it); quoted {
		// A quoted owner is looked up by name, as in a directive.
		source, ok = c.quotedSource(name)
	}
	if !ok {
		c.reject(it, "lineage", `a column such as Trip["fare"] or "trips['fare']"`)
		return
	}
	claim := pipeline.Claim{Column: source.column, Owner: pipeline.Name{Text: describe(source.owner.value), At: source.owner.at}}
	if owner, ok := source.owner.value.(*class); ok {
		claim.Schema = owner.at()
		if renamed := owner.columnNamed(claim.Column.Text); renamed != claim.Column.Text {
			claim.Column.Text, claim.Column.Exact = renamed, false
		}
	}
	claim.Owner.Exact = c.isSpelt(claim.Owner)
	c.field.Claims = append(c.field.Claims, claim)
}

// quotedSource reads `owner['column']`, where the owner may be any table's name.
func (c *columnReader) quotedSource(written pipeline.Name) (*columnOf, bool) {
	owner, rest, _ := strings.Cut(written.Text, "[")
	column := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(rest), "]"))
	if len(column) < 3 || column[0] != column[len(column)-1] || !strings.ContainsRune(`'"`, rune(column[0])) ||
		strings.TrimSpace(owner) == "" || !strings.HasSuffix(strings.TrimSpace(rest), "]") {
		return nil, false
	}
	table := trimmed(part(written, 0, len(owner)))
	start := len(owner) + len("[") + strings.Index(rest, column) + 1
	return &columnOf{item{named{table.Text, table.At}, table.At}, part(written, start, start+len(column)-2)}, true
}

// part cuts a piece from a name, and from its place if that is exact.
func part(name pipeline.Name, start, end int) pipeline.Name {
	name.Text = name.Text[start:end]
	if name.Exact {
		name.At.Span = diag.Span{Start: start, End: end}.Shift(name.At.Start)
	}
	return name
}

func trimmed(name pipeline.Name) pipeline.Name {
	inner := strings.TrimSpace(name.Text)
	start := strings.Index(name.Text, inner)
	return part(name, start, start+len(inner))
}
