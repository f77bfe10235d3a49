package datafile

import (
	"strings"
	"time"
)

// A family is a kind of value that text can spell.
type family int

const (
	blank family = iota // no value at all
	textual
	booleans
	numbers
	dateTimes
	timesOfDay
	families
)

var familyNames = [families]string{booleans: "true or false", numbers: "numbers", dateTimes: "dates", timesOfDay: "times"}

func familyOf(text string) family {
	var g guess
	g.observe(text, 1)
	return g.likeliest()
}

// isMissingWord knows how programs spell a missing number or date. In a text column these are text: NA is Namibia.
func isMissingWord(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "NaT", `\N`:
		return true
	}
	return false
}

// An example is a value and where it stands.
type example struct {
	text string
	line int
}

func (e *example) keepFirst(text string, line int) {
	if e.line == 0 {
		*e = example{strings.Clone(text), line}
	}
}

// A guess gathers what every value of one column of one file could be.
type guess struct {
	stated dateOrder

	values, empty, missing int64
	counts                 [families]int64
	first                  [families]example
	missingWord            example
	isText                 bool // so many values are text that the rest need no look

	marks           [2]numberReading // with a decimal point, with a decimal comma
	ambiguousNumber example          // reads differently under the two marks
	code            example
	numberWords     int64

	orders            [dateOrders]int64 // how many dates are valid in each order
	ambiguousDate     example           // reads differently day first and month first
	undotted          bool              // some date of unknown order is not written 31.01.2026
	unlikeDate        bool              // 1.2.10 is more often a version
	shortYear, notISO bool
	timed, nanos      bool
	beyondNanos       example // beyond the years that nanoseconds can count
	zoned             int64
}

// A numberReading is a column's numbers under one decimal mark.
type numberReading struct {
	valid           int64
	fraction, plain bool
	grouped, spaced bool
	beyondInt64     bool
	beyondFloat64   bool    // too large, or a whole number whose digits would change
	rounded         example // a float does not give its digits back
	long            example // rounded, and longer than a printed float
}

func (r *numberReading) add(n number, text string, line int) {
	if !n.fitsFloat64() {
		_, isFloat := n.float(64)
		r.beyondFloat64 = r.beyondFloat64 || !isFloat
		r.rounded.keepFirst(text, line)
		if !isFloat || n.isLong() {
			r.long.keepFirst(text, line)
		}
	}
	r.join(numberReading{
		valid: 1, fraction: !n.whole, plain: !n.grouped, grouped: n.grouped, spaced: n.spaced,
		beyondInt64: n.whole && !n.fitsInt64(),
	})
}

func (r *numberReading) join(other numberReading) {
	r.valid += other.valid
	r.fraction, r.plain = r.fraction || other.fraction, r.plain || other.plain
	r.grouped, r.spaced = r.grouped || other.grouped, r.spaced || other.spaced
	r.beyondInt64 = r.beyondInt64 || other.beyondInt64
	r.beyondFloat64 = r.beyondFloat64 || other.beyondFloat64
	if r.long.line == 0 {
		r.long = other.long
	}
}

func (g *guess) observe(text string, line int) {
	switch {
	case text == "":
		g.empty++
		return
	case isMissingWord(text):
		g.missing++
		g.missingWord.keepFirst(text, line)
		return
	}
	g.values++
	kind := textual
	if !g.isText {
		kind = g.classify(strings.TrimSpace(text), line)
	}
	g.counts[kind]++
	g.first[kind].keepFirst(text, line)
	g.isText = g.isText || g.counts[textual] > 100 && 2*g.counts[textual] > g.values
}

func (g *guess) classify(text string, line int) family {
	switch {
	case g.observeNumber(text, line):
		return numbers
	case g.observeDateTime(text, line):
		return dateTimes
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return booleans
	}
	if _, ok := parseTime(text); ok && len(text) >= len("00:00:00") {
		return timesOfDay
	}
	return textual
}

func (g *guess) observeNumber(text string, line int) bool {
	point, isPoint := parseNumber(text, '.')
	comma, isComma := point, isPoint
	if !isPoint || !point.whole || point.grouped {
		comma, isComma = parseNumber(text, ',')
	}
	if isPoint {
		g.marks[0].add(point, text, line)
	}
	if isComma {
		g.marks[1].add(comma, text, line)
	}
	if isPoint && isComma && point.whole != comma.whole {
		g.ambiguousNumber.keepFirst(text, line)
	}
	if isPoint && point.code || isComma && comma.code {
		g.code.keepFirst(text, line)
	}
	if isPoint && point.word {
		g.numberWords++
	}
	return isPoint || isComma
}

func (g *guess) observeDateTime(text string, line int) bool {
	m, ok := parseDateTime(text)
	if !ok {
		return false
	}
	var days [dateOrders]int64
	var valid [dateOrders]bool
	for order := dayFirst; order < dateOrders; order++ {
		if m.order != unknownOrder && order > dayFirst {
			days[order], valid[order] = days[dayFirst], valid[dayFirst]
		} else if m.order != unknownOrder || order == g.stated || g.stated == unknownOrder && order != yearFirst {
			days[order], valid[order] = m.day(order)
		}
	}
	if valid == [dateOrders]bool{} {
		return false
	}
	for order, ok := range valid {
		if ok {
			g.orders[order]++
			if days[order] > 106749 || days[order] < -106749 {
				g.beyondNanos.keepFirst(text, line)
			}
		}
	}
	if valid[dayFirst] && valid[monthFirst] && days[dayFirst] != days[monthFirst] {
		g.ambiguousDate.keepFirst(text, line)
	}
	g.undotted = g.undotted || m.order == unknownOrder && !m.dotted
	g.unlikeDate = g.unlikeDate || m.shortYear && !m.timed && g.stated == unknownOrder && !strings.Contains(text, "/")
	g.shortYear = g.shortYear || m.shortYear
	g.notISO = g.notISO || !m.iso
	g.timed = g.timed || m.timed
	g.nanos = g.nanos || m.clock%time.Microsecond != 0
	if m.zoned {
		g.zoned++
	}
	return true
}

// likeliest is the family of most values; text loses a tie.
func (g *guess) likeliest() family {
	best := textual
	for kind := booleans; kind < families; kind++ {
		if g.counts[kind] > 0 && g.counts[kind] >= g.counts[best] {
			best = kind
		}
	}
	return best
}

// family is the kind of every value, or textual.
func (g *guess) family() family {
	kind := g.likeliest()
	switch {
	case g.values == 0:
		return blank
	case g.counts[kind] < g.values,
		kind == numbers && (g.code.line > 0 || max(g.marks[0].valid, g.marks[1].valid) < g.values),
		kind == dateTimes && (g.unlikeDate || max(g.orders[dayFirst], g.orders[monthFirst], g.orders[yearFirst]) < g.values):
		return textual
	}
	return kind
}

// join is the family of a column that is spread over several files.
func (f family) join(other family) family {
	switch {
	case f == blank:
		return other
	case other == blank || other == f:
		return f
	}
	return textual
}

// provenMark is the decimal mark under which more of the values are numbers, or 0.
func (g *guess) provenMark() byte {
	switch {
	case g.marks[0].valid > g.marks[1].valid:
		return '.'
	case g.marks[0].valid < g.marks[1].valid:
		return ','
	}
	return 0
}

// provenOrder is the order in which more of the values are dates.
func (g *guess) provenOrder() dateOrder {
	switch {
	case g.orders[dayFirst] > g.orders[monthFirst]:
		return dayFirst
	case g.orders[dayFirst] < g.orders[monthFirst]:
		return monthFirst
	}
	return unknownOrder
}

func (g *guess) reading(mark byte) numberReading {
	if mark == ',' {
		return g.marks[1]
	}
	return g.marks[0]
}
