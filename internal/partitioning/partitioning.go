// Package partitioning is the grammar of partitioned_by and --partitioned-by, and the table of transforms.
package partitioning

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
)

// Identity is the transform of a column that is written alone.
const Identity = "identity"

// Transform is one of Iceberg's ways to make a partition's value from a column's.
type Transform struct {
	Name string
	// Sized means that it takes a number: of buckets, or a width.
	Sized bool
	// Fits reports whether Iceberg defines it on a kind.
	Fits func(contract.Kind) bool
	// Doc is empty for one that completion does not offer.
	Doc string
}

// Transforms lists them all.
var Transforms = []Transform{
	{Name: Identity, Fits: func(k contract.Kind) bool { return !k.IsNested() }},
	{Name: "year", Fits: hasDate, Doc: "`year(column)` makes a partition of each year."},
	{Name: "month", Fits: hasDate, Doc: "`month(column)` makes a partition of each month."},
	{Name: "day", Fits: hasDate, Doc: "`day(column)` makes a partition of each day."},
	{Name: "hour", Fits: contract.Kind.IsTimestamp, Doc: "`hour(column)` makes a partition of each hour."},
	{
		Name: "bucket", Sized: true, Doc: "`bucket(16, column)` spreads the values over 16 partitions by their hash.",
		Fits: func(k contract.Kind) bool { return !k.IsNested() && !k.IsFloat() && k != contract.Bool },
	},
	{
		Name: "truncate", Sized: true, Doc: "`truncate(10, column)` partitions text by its first 10 characters, and numbers in steps of 10.",
		Fits: func(k contract.Kind) bool {
			return k.IsInteger() || k == contract.Decimal || k == contract.String || k == contract.Binary
		},
	},
}

func hasDate(k contract.Kind) bool { return k == contract.Date32 || k.IsTimestamp() }

// Named finds a transform by its name.
func Named(name string) (Transform, bool) {
	if i := slices.IndexFunc(Transforms, func(t Transform) bool { return t.Name == name }); i >= 0 {
		return Transforms[i], true
	}
	return Transform{}, false
}

// Term is a column, or a transform of one.
type Term struct {
	Transform string
	// Size is 0 unless the transform takes one.
	Size   int
	Column string
}

// String writes the term so that Parse reads it back.
func (t Term) String() string {
	text := t.Column
	if strings.ContainsAny(text, `"'(),`) || text != strings.TrimSpace(text) {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	if t.Size > 0 {
		text = strconv.Itoa(t.Size) + ", " + text
	}
	if t.Transform == Identity {
		return text
	}
	return t.Transform + "(" + text + ")"
}

// Fault says what is wrong with a term.
type Fault int

// After Unbalanced and UnknownTransform, the term's Column is the whole text.
const (
	Sound Fault = iota
	Unbalanced
	UnknownTransform
	// WrongSize is a size that is missing, below 1, or given to a transform that takes none.
	WrongSize
	// NotOneColumn leaves all that stands in the column's place in Column.
	NotOneColumn
)

// Parsed is a term and where its parts are in the text.
type Parsed struct {
	Term
	Fault Fault
	// ColumnAt leaves out the quotes.
	TransformAt, ColumnAt diag.Span
}

var call = regexp.MustCompile(`(?s)^(\w+)\s*(?:\[\s*(\d+)\s*\])?\((.*)\)$`)

// Parse reads column, day(column) or bucket(16, column). As engines differ, a transform may
// be a plural in any case, and its size may come last or as in bucket[16](column).
func Parse(text string) Parsed {
	p := Parsed{Term: Term{Transform: Identity}}
	p.setColumn(text, diag.Span{End: len(text)})
	match := call.FindStringSubmatchIndex(text)
	if match == nil {
		if p.Column == text && strings.Count(text, "(") != strings.Count(text, ")") {
			p.Fault = Unbalanced
		}
		return p
	}
	p.TransformAt = diag.Span{End: match[3]}
	transform, known := Named(strings.TrimSuffix(strings.ToLower(text[:match[3]]), "s"))
	if !known {
		p.Fault = UnknownTransform
		return p
	}
	p.Transform = transform.Name
	args := split(text, match[6], match[7])
	hasSize := func(start, end int) bool {
		size, err := strconv.ParseInt(text[start:end], 10, 32)
		p.Size = int(size)
		return err == nil
	}
	sized := true
	switch last := len(args) - 1; {
	case match[4] >= 0:
		sized = hasSize(match[4], match[5])
	case last > 0 && hasSize(args[0].Start, args[0].End):
		args = args[1:]
	case last > 0 && hasSize(args[last].Start, args[last].End):
		args = args[:last]
	default:
		sized = false
	}
	if len(args) > 0 {
		p.setColumn(text, diag.Span{Start: args[0].Start, End: args[len(args)-1].End})
	}
	switch {
	case sized != transform.Sized, sized && p.Size < 1:
		p.Fault = WrongSize
	case len(args) != 1:
		p.Fault = NotOneColumn
	}
	return p
}

// setColumn takes a name as it is, or from inside quotes, where a quote is written twice.
func (p *Parsed) setColumn(text string, at diag.Span) {
	name := text[at.Start:at.End]
	p.Column, p.ColumnAt = name, at
	if len(name) < 2 || name[0] != '"' && name[0] != '\'' || name[len(name)-1] != name[0] {
		return
	}
	quote, inner := name[:1], name[1:len(name)-1]
	if !strings.Contains(strings.ReplaceAll(inner, quote+quote, ""), quote) {
		p.Column, p.ColumnAt = strings.ReplaceAll(inner, quote+quote, quote), diag.Span{Start: at.Start + 1, End: at.End - 1}
	}
}

// Split finds the terms of a list, at the commas outside brackets and quotes.
func Split(list string) []diag.Span { return split(list, 0, len(list)) }

func split(text string, start, end int) (terms []diag.Span) {
	add := func(end int) {
		if term := strings.TrimSpace(text[start:end]); term != "" {
			at := start + strings.Index(text[start:end], term)
			terms = append(terms, diag.Span{Start: at, End: at + len(term)})
		}
		start = end + 1
	}
	var quote byte
	previous, depth := byte(','), 0
	for i := start; i < end; i++ {
		c := text[i]
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"', c == '\'' && strings.IndexByte(",('", previous) >= 0: // Inside a name, ' is an apostrophe.
			quote = c
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && depth == 0:
			add(i)
		}
		if c > ' ' {
			previous = c
		}
	}
	add(end)
	return terms
}
