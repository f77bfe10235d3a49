package modeltest

import (
	"fmt"
	"iter"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

// limits are what a column's constraints allow of one value. They only guide the search: the validator judges its result.
type limits struct {
	of contract.Type
	// lists each hold every value that is allowed, and sets has the same.
	lists [][]string
	sets  []map[string]bool
	// low and high are nil for a type with no order.
	low, high         *big.Rat
	shortest, longest int
	patterns          []*regexp.Regexp
}

// longestFilled bounds a text or a list that is filled in.
const longestFilled = 4096

// limitsOf heeds the constraints that only warn if it is strict.
func (f *filler) limitsOf(column contract.Column, strict bool) *limits {
	l := &limits{of: column.Type, longest: longestFilled}
	if l.of.Kind.IsNumber() || l.of.Kind.IsTemporal() {
		l.low, l.high, _ = testfile.Extent(l.of)
	}
	for _, c := range column.Constraints {
		if c.Warn && !strict || c.Fits(l.of) != nil {
			continue
		}
		switch c.Kind {
		case contract.Enum:
			var texts []string
			for _, value := range c.Values {
				texts = append(texts, value.Text)
			}
			l.only(texts)
		case contract.References:
			l.only(f.referenced(c))
		case contract.Range:
			l.low, l.high = l.tighter(l.low, c.Min, 1), l.tighter(l.high, c.Max, -1)
		case contract.Length:
			l.shortest, l.longest = max(l.shortest, size(c.Min, 0)), min(l.longest, size(c.Max, longestFilled))
		case contract.Pattern:
			pattern, _ := c.Regexp()
			l.patterns = append(l.patterns, pattern)
		default: // Keys are about several rows, and every value that is tried is finite.
		}
	}
	return l
}

func size(bound *contract.Value, otherwise int) int {
	if bound == nil {
		return otherwise
	}
	n, _ := strconv.ParseFloat(bound.Text, 64)
	return int(min(n, longestFilled+1))
}

func (l *limits) tighter(old *big.Rat, bound *contract.Value, side int) *big.Rat {
	if bound != nil && old != nil {
		if position, err := bound.Ordinal(l.of); err == nil && position.Cmp(old) == side {
			return position
		}
	}
	return old
}

func (l *limits) only(texts []string) {
	var list []string
	set := map[string]bool{}
	for _, text := range texts {
		if text, err := testfile.Scalar(text, l.of); err == nil {
			list, set[text] = append(list, text), true
		}
	}
	l.lists, l.sets = append(l.lists, list), append(l.sets, set)
}

// allows takes a value as testfile.Scalar spells it.
func (l *limits) allows(text string) bool {
	if l.low != nil {
		position, err := testfile.Ordinal(text, l.of)
		if err != nil || position.Cmp(l.low) < 0 || position.Cmp(l.high) > 0 {
			return false
		}
	}
	length := len(text)
	if l.of.Kind == contract.String {
		length = utf8.RuneCountInString(text)
	}
	return l.shortest <= length && length <= l.longest &&
		!slices.ContainsFunc(l.sets, func(set map[string]bool) bool { return !set[text] }) &&
		!slices.ContainsFunc(l.patterns, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(text) })
}

// choices gives up to n different values for a scalar column, the plainest first.
func (f *filler) choices(column contract.Column, n int) (found []string) {
	seen := map[string]bool{}
	for _, strict := range []bool{true, false} {
		l := f.limitsOf(column, strict)
		for _, source := range l.sources() {
			misses := 0
			for text := range source {
				if len(found) == n || misses > n+5000 {
					break
				}
				if seen[text] || !l.allows(text) {
					misses++
					continue
				}
				found, seen[text] = append(found, text), true
			}
		}
	}
	return found
}

// sources give the values to try.
func (l *limits) sources() (sources []iter.Seq[string]) {
	switch {
	case len(l.lists) > 0:
		return append(sources, slices.Values(slices.MinFunc(l.lists, func(a, b []string) int { return len(a) - len(b) })))
	case l.of.Kind == contract.Bool:
		return append(sources, slices.Values([]string{"false", "true"}))
	case l.of.Kind == contract.UUID:
		return append(sources, uuids)
	case l.low != nil:
		_, _, finest := testfile.Extent(l.of)
		return append(sources, l.steps(unit(l.of)), l.steps(finest), slices.Values([]string{l.edge(l.low), l.edge(l.high)}))
	}
	for _, pattern := range l.patterns {
		sources = append(sources, matches(pattern, l.shortest, l.longest))
	}
	return append(sources, matches(letters, l.shortest, l.longest))
}

// edge is a bound of a float, which no step need reach. For another type it is no value.
func (l *limits) edge(bound *big.Rat) string {
	if !l.of.Kind.IsFloat() {
		return ""
	}
	return testfile.OfOrdinal(bound, l.of)
}

var letters = regexp.MustCompile(`[a-z]*`)

func uuids(yield func(string) bool) {
	for n := 1; yield(fmt.Sprintf("00000000-0000-4000-8000-%012d", n)); n++ {
		continue
	}
}

// unit is one, a day or a second, as an ordinal of the type.
func unit(t contract.Type) *big.Rat {
	switch t.Kind {
	case contract.Time, contract.TimestampMicro, contract.TimestampMicroUTC:
		return big.NewRat(1e6, 1)
	case contract.TimestampNano, contract.TimestampNanoUTC:
		return big.NewRat(1e9, 1)
	}
	return big.NewRat(1, 1)
}

// origin is 1, by which a model can divide, or midnight, or the first day of 2000.
func origin(t contract.Type) *big.Rat {
	switch {
	case t.Kind.IsNumber():
		return big.NewRat(1, 1)
	case t.Kind == contract.Time:
		return new(big.Rat)
	}
	position, _ := testfile.Ordinal("2000-01-01", t)
	return position
}

// steps gives the multiples of a step within the bounds: upwards from the one nearest the origin, and then downwards.
func (l *limits) steps(step *big.Rat) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := origin(l.of)
		if start.Cmp(l.low) < 0 {
			start = l.low
		} else if start.Cmp(l.high) > 0 {
			start = l.high
		}
		count := new(big.Rat).Quo(start, step)
		below := count.Mul(count.SetInt(new(big.Int).Div(count.Num(), count.Denom())), step)
		for at := new(big.Rat).Set(below); at.Cmp(l.high) <= 0; at.Add(at, step) {
			if !yield(testfile.OfOrdinal(at, l.of)) {
				return
			}
		}
		for at := below.Sub(below, step); at.Cmp(l.low) >= 0; at.Sub(at, step) {
			if !yield(testfile.OfOrdinal(at, l.of)) {
				return
			}
		}
	}
}
