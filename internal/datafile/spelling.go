package datafile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
)

// A spelling says how one column of one file writes numbers and dates.
type spelling struct {
	mark  byte
	order dateOrder
}

// agreement collects evidence, and is the zero value unless all of it points one way.
type agreement[T comparable] struct {
	value    T
	disputed bool
}

func (a *agreement[T]) add(value T) {
	var none T
	switch {
	case value == none, a.disputed:
	case a.value == none:
		a.value = value
	case a.value != value:
		a.value, a.disputed = none, true
	}
}

// chooseSpelling takes a column's spelling from the options, else from its own values, else from the file's other
// columns, else from the same column in other files. It returns what is worth telling.
func (t *csvTable) chooseSpelling(file int, opts Options) ([]string, error) {
	var marks agreement[byte]
	var orders agreement[dateOrder]
	for i, kind := range t.families {
		column := t.perFile[i][file]
		if kind == numbers {
			marks.add(column.provenMark())
		} else if kind == dateTimes {
			orders.add(column.provenOrder())
		}
	}
	var facts []string
	for i, kind := range t.families {
		var err error
		column := t.perFile[i][file]
		column.spelling = spelling{'.', dayFirst}
		if kind == numbers {
			err = column.chooseMark(cmp.Or(opts.decimal, column.provenMark(), marks.value, t.marks[i].value), t.files[file].delimiter)
		} else if kind == dateTimes {
			err = column.chooseOrder(opts.dateOrder, cmp.Or(orders.value, t.orders[i].value))
		}
		if err != nil {
			return nil, err
		}
		facts = append(facts, column.facts(kind)...)
	}
	slices.Sort(facts)
	return slices.Compact(facts), nil
}

func (t *csvTable) gatherEvidence() {
	t.marks, t.orders = make([]agreement[byte], len(t.columns)), make([]agreement[dateOrder], len(t.columns))
	for i, each := range t.perFile {
		t.families = append(t.families, t.familyOf(i))
		for _, column := range each {
			t.marks[i].add(column.provenMark())
			t.orders[i].add(column.provenOrder())
		}
	}
}

// chooseMark falls back on the convention that goes with the separator, where there is one.
func (c *textColumn) chooseMark(known, delimiter byte) error {
	dotted := strings.Contains(c.ambiguousNumber.text, ".")
	switch {
	case known != 0:
		c.mark = known
	case c.ambiguousNumber.line == 0, delimiter == ',', dotted && delimiter != ';':
		c.mark = '.'
	case delimiter == ';' && !dotted:
		c.mark = ','
	default:
		return lineError(c.ambiguousNumber.line, "%q in column %q may have decimals or thousands; name the decimal mark with %s or --decimal comma",
			c.ambiguousNumber.text, c.name, advice("decimal", "point"))
	}
	return nil
}

// chooseOrder relies on the dotted form being written day first everywhere.
func (c *textColumn) chooseOrder(stated, elsewhere dateOrder) error {
	c.order = cmp.Or(stated, c.provenOrder(), elsewhere)
	if c.order == unknownOrder && c.ambiguousDate.line > 0 && c.undotted {
		return lineError(c.ambiguousDate.line, "%q in column %q may have the day or the month first; say which with %s or --date-order mdy",
			c.ambiguousDate.text, c.name, advice("date_order", "dmy"))
	}
	c.order = cmp.Or(c.order, dayFirst)
	return nil
}

func (c *textColumn) facts(kind family) []string {
	var facts []string
	if kind == numbers {
		reading := c.reading(c.mark)
		if c.mark == ',' && reading.fraction {
			facts = append(facts, "decimal comma")
		}
		if reading.grouped {
			facts = append(facts, "thousands separators")
		}
	}
	if kind == dateTimes && (c.ambiguousDate.line > 0 || c.provenOrder() != unknownOrder) && c.order != yearFirst {
		facts = append(facts, map[dateOrder]string{dayFirst: "day first", monthFirst: "month first"}[c.order])
	}
	if kind == dateTimes && c.shortYear {
		facts = append(facts, "two-digit years as 1969 to 2068")
	}
	if kind > textual && c.missing > 0 {
		facts = append(facts, fmt.Sprintf("%q as null", c.missingWord.text))
	}
	return facts
}

// inferKind picks the type that holds every value of a column with all its digits. Fractions as short as a printed
// float are floats even so, and with rounds all fractions are.
func inferKind(kind family, perFile []*textColumn, rounds bool) contract.Kind {
	switch kind {
	case blank:
		if !slices.ContainsFunc(perFile, func(column *textColumn) bool { return column.missing+column.emptyTexts > 0 }) {
			return contract.Null
		}
	case booleans:
		return contract.Bool
	case timesOfDay:
		return contract.Time
	case numbers:
		return inferNumber(perFile, rounds)
	case dateTimes:
		return inferDateTime(perFile)
	case textual, families:
	}
	return contract.String
}

func inferNumber(perFile []*textColumn, rounds bool) contract.Kind {
	var all numberReading
	var values, words int64
	for _, column := range perFile {
		all.join(column.reading(column.mark))
		values, words = values+column.values, words+column.numberWords
	}
	switch {
	case all.valid < values, words == values, all.spaced && !all.fraction && !all.plain:
		return contract.String
	case !all.fraction && !all.beyondInt64:
		return contract.Int64
	case all.fraction && !all.beyondFloat64 && (rounds || all.long.line == 0):
		return contract.Float64
	}
	return contract.String
}

func inferDateTime(perFile []*textColumn) contract.Kind {
	var timed, nanos, beyondNanos bool
	var values, valid, zoned int64
	for _, column := range perFile {
		timed, nanos, beyondNanos = timed || column.timed, nanos || column.nanos, beyondNanos || column.beyondNanos.line > 0
		values, valid, zoned = values+column.values, valid+column.orders[column.order], zoned+column.zoned
	}
	switch {
	case valid < values, zoned > 0 && zoned < values, nanos && beyondNanos:
		return contract.String
	case !timed:
		return contract.Date32
	case nanos && zoned > 0:
		return contract.TimestampNanoUTC
	case nanos:
		return contract.TimestampNano
	case zoned > 0:
		return contract.TimestampMicroUTC
	}
	return contract.TimestampMicro
}

// whyText explains a text column that a user may have expected to be something else.
func (c *textColumn) whyText() string {
	switch kind := c.likeliest(); {
	case kind == textual && c.missing > 0:
		return fmt.Sprintf("is text, so %q stays text; to read it as null, use %s", c.missingWord.text, advice("missing", c.missingWord.text))
	case kind == textual:
		return ""
	case c.counts[kind] < c.values:
		var odd example
		for other, first := range c.first {
			if family(other) != kind && first.line > 0 && (odd.line == 0 || first.line < odd.line) {
				odd = first
			}
		}
		return fmt.Sprintf("is text: it holds %s, but also %q on line %d; if that means null, use --missing", familyNames[kind], odd.text, odd.line)
	case c.code.line > 0:
		return fmt.Sprintf("is text, to keep the digits of %q", c.code.text)
	case kind == numbers && c.reading(c.mark).long.line > 0:
		long := c.reading(c.mark).long
		return fmt.Sprintf("is text, to keep the digits of %q on line %d; a contract can declare it a Decimal or a Float64", long.text, long.line)
	case kind == numbers:
		return "is text: no one number type or spelling holds all its values exactly"
	case kind == dateTimes && c.nanos && c.beyondNanos.line > 0:
		return fmt.Sprintf("is text: its times need nanoseconds, which reach only from 1677 to 2262, and line %d has %q", c.beyondNanos.line, c.beyondNanos.text)
	case kind == dateTimes && c.zoned > 0 && c.zoned < c.values:
		return "is text: only some of its times have a time zone"
	case kind == dateTimes:
		return "is text: no one date order or timestamp type holds all its values exactly"
	}
	return ""
}

// whatIsLost names a value whose digits change in the column's type. Leading zeros matter
// only where the type is merely that of the stored rows: a contract that declares a number means one.
func (c *textColumn) whatIsLost(kind contract.Kind, stored bool) string {
	switch long := c.reading(c.mark).rounded; {
	case kind.IsNumber() && stored && c.code.line > 0:
		return fmt.Sprintf("is %s in the table, so %q on line %d loses its leading %q; to keep such values, load the table with a contract that declares a String",
			kind, c.code.text, c.code.line, strings.TrimPrefix(c.code.text, "-")[:1])
	case kind.IsFloat() && long.line > 0:
		return fmt.Sprintf("is %s, which cannot hold all the digits of %q on line %d; a contract can declare a Decimal", kind, long.text, long.line)
	}
	return ""
}
