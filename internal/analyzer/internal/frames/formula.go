package frames

import (
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
)

// formula stands for a column's values where keys are concerned. Two columns of a frame with the same formula
// agree in every row. Of nil nothing is known, and a result gets a new one that proves nothing.
type formula struct {
	// reads are the columns of the same row that it is made of, with nil for anything else. They are only evidence.
	reads []*formula
	// stored marks a frame's column, which was given this name.
	stored bool
	name   string
	// constant means that it is the same in all rows, and distinct that no two of its own values are.
	constant, distinct bool
	// converts has another value for each of its own, and fields are what it is the tuple of.
	converts *formula
	fields   []*formula
	// picked is the column of which it is one value in a group.
	picked *formula
	// least is set for whole numbers from it up, and beyondHeight for the number of rows plus it.
	least, beyondHeight *int
	// marks means that it reads a flag, or tests for null or for a list's one item, which often marks the current row of several.
	marks bool
	// counts means that it is made of tests and constants alone, so that its sum counts rows.
	counts bool
	// yes and no are set for a condition.
	yes, no *pick
}

func unknownFormula() *formula { return &formula{reads: []*formula{nil}} }

// newColumnFormula is that of a frame's column which is tied to no other.
func newColumnFormula(name string) *formula {
	return &formula{reads: []*formula{nil}, stored: true, name: name}
}

// formulaOf is that of a result which is computed from operands.
func formulaOf(operands ...*Column) *formula {
	const most = 32
	f := &formula{counts: true}
	for _, operand := range operands {
		own := operand.formula
		f.counts = f.counts && operand.countsRows()
		f.marks = f.marks || own != nil && (own.marks || own.stored && operand.Is(contract.Bool))
		for _, read := range operand.reads() {
			if !slices.Contains(f.reads, read) {
				f.reads = append(f.reads, read)
			}
		}
		if len(f.reads) > most {
			return unknownFormula()
		}
	}
	return f
}

func (c *Column) reads() []*formula {
	switch {
	case c.isFixed():
		return nil
	case c.formula == nil || c.formula.stored:
		return []*formula{c.formula}
	}
	return c.formula.reads
}

// isFixed reports whether c is one value that no row decides, such as a literal or a parameter.
func (c *Column) isFixed() bool {
	return c.Extent == OneValue && c.Traced && len(c.Sources) == 0 && (c.formula == nil || len(c.formula.reads) == 0)
}

// countsRows reports whether c is a constant, a test that was computed in these rows, or made of such.
func (c *Column) countsRows() bool {
	f := c.formula
	return c.isFixed() || f != nil && (f.counts || c.IsCondition() && !slices.Contains(f.reads, nil))
}

// onlyValue returns the value that c holds in every row.
func (c *Column) onlyValue() (contract.Value, bool) {
	if c.Nulls == facts.NeverNull && c.Values.Closed && len(c.Values.Known) == 1 && comparesAsItIs(c, c) {
		return c.Values.Known[0].Value, true
	}
	return contract.Value{}, false
}

// storedFormula is the formula of c as a frame's column.
func (c *Column) storedFormula() *formula {
	f := c.formula
	if f == nil {
		f = unknownFormula()
	}
	if !f.stored {
		f.stored, f.name = true, c.Name
		_, f.constant = c.onlyValue()
		if !c.Traced {
			f.reads = []*formula{nil}
		}
	}
	return f
}

// blurred is the formula of c after a change that may make different values the same.
func (c *Column) blurred() *formula {
	if c.formula == nil {
		return nil
	}
	return &formula{reads: c.reads(), stored: c.formula.stored, name: c.formula.name, marks: c.formula.marks, counts: c.formula.counts}
}

// formulaAs is the formula of c once a library has given it another type of its own accord.
func (c *Column) formulaAs(t contract.Type) *formula {
	if Widens(c.Type, t) || !t.Known() && (c.Is(contract.Bool) || c.IsNumbering()) {
		return c.formula
	}
	return c.blurred()
}

// comparesAsItIs reports whether values of two columns are equal only if they are the same.
func comparesAsItIs(a, b *Column) bool {
	return grain.ComparesExactly(a.Type, b.Type) && (a.Type.Equal(b.Type) || CommonInteger(a.Type.Kind, b.Type.Kind) != contract.Unknown)
}

func (c *Column) withFormula(f *formula) *Column {
	c = c.Clone()
	c.formula = f
	return c
}

// Holding is c, given that it has the value of another column in every row.
func (c *Column) Holding(same *Column) *Column { return c.withFormula(same.formula) }

// Blurred is c after a change that may make different values the same.
func (c *Column) Blurred() *Column { return c.withFormula(c.blurred()) }

// FromOtherRows is a result that depends on more than its own row.
func (c *Column) FromOtherRows() *Column { return c.withFormula(unknownFormula()) }

// CastFrom is c, given that it is the result of a cast which fails for a value that does not fit.
func (c *Column) CastFrom(source *Column) *Column {
	f := formulaOf(source)
	switch {
	case source.IsNumbering() && (c.Type.Kind.IsInteger() || c.Is(contract.Float64)):
		f.converts, f.least = source.formula, source.formula.least
	case grain.KeepsApart(source.Type, c.Type):
		f.converts = source.formula
	}
	return c.withFormula(f)
}

// TupleOf is c, given that it is a struct of these columns.
func (c *Column) TupleOf(fields []*Column) *Column {
	f := formulaOf(fields...)
	f.fields = formulasOf(fields)
	return c.withFormula(f)
}

// formulasOf gives what some columns tell rows apart by.
func formulasOf(columns []*Column) (all []*formula) {
	for _, c := range columns {
		switch {
		case c.isFixed():
		case c.formula != nil && c.formula.fields != nil && !c.formula.stored:
			all = append(all, c.formula.fields...)
		default:
			all = append(all, c.formula)
		}
	}
	return all
}

// AsDistinct is c, given that no two of its values are the same.
func (c *Column) AsDistinct() *Column {
	f := unknownFormula()
	f.distinct = true
	return c.withFormula(f)
}

// AsHeight is c, given that it is the number of rows in its frame or group.
func (c *Column) AsHeight() *Column {
	f := unknownFormula()
	f.beyondHeight = new(0)
	return c.withFormula(f)
}

// IsNumbering reports whether c is known to number rows.
func (c *Column) IsNumbering() bool { return c.formula != nil && c.formula.least != nil }

// IsCondition reports whether c is known to be true, false or null, even if its type is not known.
func (c *Column) IsCondition() bool {
	return c.Is(contract.Bool) || c.formula != nil && c.formula.yes != nil
}

// integer returns the one whole number that a result is.
func (c *Column) integer() (int, bool) {
	literal, ok := c.literal()
	n, err := strconv.ParseInt(literal.Text, 10, 32)
	return int(n), ok && err == nil && c.Type.Kind.IsNumber()
}

// Offset is c, given that it is "a op b". Code often adds or takes one to number rows from where it likes.
func (c *Column) Offset(op string, a, b *Column) *Column {
	if n, ok := b.integer(); !ok || n != 1 || op != "+" && op != "-" || a.formula == nil {
		return c
	}
	f, step := formulaOf(a), map[string]int{"+": 1, "-": -1}[op]
	switch from := a.formula; {
	case from.least != nil:
		f.converts, f.least = from, new(*from.least+step)
	case from.beyondHeight != nil:
		f.beyondHeight = new(*from.beyondHeight + step)
	}
	return c.withFormula(f)
}

// Numbered is a result that gives each row of a group another whole number, from least up, or else a null.
func (st *Stage) Numbered(result *Column, least int) *Column {
	f := st.Shape.Rows.number(formulasOf(st.Groups))
	f.least = &least
	return result.withFormula(f)
}

// Ranged is a result that counts from a start up to an end, which numbers the rows if it has a value for each.
func (st *Stage) Ranged(result *Column, bounds ...*Column) *Column {
	start, known, end := 0, len(bounds) == 1, bounds[len(bounds)-1]
	if len(bounds) == 2 {
		start, known = bounds[0].integer()
	}
	if f := end.formula; known && end.Extent == OneValue && f != nil && f.beyondHeight != nil && *f.beyondHeight == start {
		return st.Numbered(result, start)
	}
	return result
}
