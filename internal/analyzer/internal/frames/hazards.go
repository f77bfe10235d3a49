package frames

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/analyzer/internal/literals"
	"github.com/lakepact/lakepact/internal/analyzer/internal/ranges"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// Comparing is what a library does with the comparisons that are likely mistakes.
type Comparing struct {
	// Mixed says what comes of text beside a number or a date, and WithNull of a comparison with a null.
	Mixed, WithNull string
	// NullTest is its way to test for a null.
	NullTest string
	// ReadsText, if set, reports whether text is converted for a comparison with a column.
	ReadsText func(*Column) bool
	// ReadsListedText means that the text in a list of options is converted to the column's type.
	ReadsListedText bool
}

// doubt is a comparison that a contract rules out. Whether it is a mistake depends on what is done with its result.
type doubt struct {
	in     *Interpreter
	hazard facts.Hazard
	// when is the result of the whole condition for which the comparison must give what it never can.
	when bool
	// isGuard means that careful code makes it anyway, so that it counts only where every row must pass it.
	isGuard bool
}

// Compared is result, which is "a op b", after a look at whether that can do what it seems to.
func (c *Call) Compared(how Comparing, op string, a, b, result *Column) *Column {
	if isNullLiteral(a) || isNullLiteral(b) {
		c.ComparedWithNull(how, "None")
		return result
	}
	if a.isFixed() {
		op, a, b = Mirrored[op], b, a
	}
	c.checkMixed(how.Mixed, a, b, how.ReadsText != nil && (how.ReadsText(a) || how.ReadsText(b)))
	result = result.Clone()
	result.doubts = c.doubtsOf(op, a, b, true)
	if result.Nulls == a.Nulls { // Otherwise its negation picks the nulls.
		result.doubts = append(result.doubts, c.doubtsOf(opposite[op], a, b, false)...)
	}
	return result
}

// Listed is result, which is "a is one of options", after a look at each option.
func (c *Call) Listed(how Comparing, a *Column, options Value, result *Column) *Column {
	all, _ := MembersOf(options)
	result = result.Clone()
	for _, option := range all {
		if b := AsScalar(option); b != nil && !isNullLiteral(b) {
			c.checkMixed(how.Mixed, a, b, how.ReadsListedText && !a.Is(contract.String))
			result.doubts = append(result.doubts, c.doubtsOf("==", a, b, true)...)
		}
	}
	return result
}

// CheckAllowed looks at a test for a value, in text that a library evaluates.
func (c *Call) CheckAllowed(a *Column, value Constant) {
	if b := AsScalar(value); b != nil {
		c.doubtsOf("==", a, b, true)
	}
}

func isNullLiteral(c *Column) bool { return c.Is(contract.Null) && c.isFixed() }

// ComparedWithNull reports that the call compares with a null, which the code spells as written.
func (c *Call) ComparedWithNull(how Comparing, written string) {
	c.warn(facts.Hazard{Kind: facts.NullComparison, At: c.At, Subject: written, Outcome: how.WithNull, Remedy: "test for a null with " + how.NullTest})
}

// doubtsOf looks at whether a contract rules out "a op b". A test for a value that never occurs is reported at once.
func (c *Call) doubtsOf(op string, a, b *Column, when bool) []doubt {
	value, isLiteral := b.literal()
	if !isLiteral || a.Values.Declared == nil || !comparesExactly(a, b) && !(a.Type.Kind.IsInteger() && b.Is(contract.Float64)) {
		return nil
	}
	relation, isEquality := op, op == "==" || op == "!="
	if isEquality {
		relation = "="
	}
	if !a.Values.Excludes(a.Type, relation, value) {
		return nil
	}
	h := a.Values.Declared.Exclusion(cmp.Or(b.Values.Known[0].At, c.At), relation, spelt(value))
	if h.Kind == facts.OutsideRange && c.testing > 0 { // An assert or an if looks for values that should not be there.
		return nil
	}
	if isEquality && a.Is(contract.String) {
		h = h.Suggesting(value.Text, a.Values.Declared.Texts(), c.insideQuotes(b.Values.Known[0]))
	}
	isGuard := a.Values.IsGuard(a.Type, value)
	switch {
	case isEquality && !isGuard:
		c.warn(h)
	case op != "!=":
		return []doubt{{c.Interpreter, h, when, isGuard}}
	}
	return nil
}

func spelt(value contract.Value) string {
	if value.Kind == contract.TextValue {
		return strconv.Quote(value.Text)
	}
	return value.Text
}

// insideQuotes finds the content of a string among the call's arguments, if it is written as it reads.
func (c *Call) insideQuotes(literal facts.Literal) diag.Location {
	for _, v := range c.Values() {
		items, _ := MembersOf(v)
		for _, item := range append(slices.Clip(items), v) {
			text, _ := AsText(item)
			if at, ok := text.Spelling(); ok && text.At == literal.At && text.Literals() == 1 {
				return at
			}
		}
	}
	return diag.Location{}
}

// negatedDoubts are those of "not c".
func (c *Column) negatedDoubts() []doubt {
	doubts := slices.Clone(c.doubts)
	for i := range doubts {
		doubts[i].when = !doubts[i].when
	}
	return doubts
}

// joinedDoubts are those of "a & b" or "a | b". A row need not pass a guard that has an alternative.
func joinedDoubts(op string, a, b *Column) []doubt {
	doubts := slices.DeleteFunc(slices.Concat(a.doubts, b.doubts), func(d doubt) bool { return d.isGuard && d.when != (op == "&") })
	return doubts[:min(len(doubts), facts.MostHazards)]
}

// Between is "low & high", for the two ends of a range. Its negation is a guard, of which one end may be all that counts.
func Between(low, high *Column) *Column {
	result := Logical("&", low, high)
	result.doubts = slices.DeleteFunc(result.doubts, func(d doubt) bool { return !d.when })
	return result
}

// reportDoubts is for code that uses a condition. required means that it drops the rows that do not pass.
func (c *Column) reportDoubts(required bool) {
	for _, d := range c.doubts {
		if d.when && (required || !d.isGuard) && d.in.testing == 0 {
			d.in.warn(d.hazard)
		}
	}
}

// warnOfFailure records code that is likely to fail, unless that may be caught or avoided.
func (in *Interpreter) warnOfFailure(hazard facts.Hazard) {
	if in.quiet == 0 {
		in.warn(hazard)
	}
}

// isNeverRead reports whether c is a literal text that cannot become a value of type t.
func (c *Column) isNeverRead(t contract.Type) bool {
	value, isLiteral := c.literal()
	if !isLiteral || !c.Is(contract.String) || len(c.Sources) > 0 {
		return false
	}
	return literals.IsNeverRead(value.Text, t.Kind)
}

// checkMixed finds text that is compared with a number or a date. converts means that the library tries to read it.
func (c *Call) checkMixed(outcome string, words, other *Column, converts bool) {
	if other.Is(contract.String) {
		words, other = other, words
	}
	if !words.Is(contract.String) || literals.SortOf(other.Type.Kind) == "" {
		return
	}
	if words.isNeverRead(other.Type) {
		c.cannotBecome(words, other.Type)
		return
	}
	if converts {
		return
	}
	h := facts.Hazard{Kind: facts.ImplicitCast, At: c.At, Outcome: outcome, Remedy: "cast one side to the other's type"}
	title := "this value"
	switch value, isLiteral := words.literal(); {
	case isLiteral && words.isFixed():
		title, h.At, h.Remedy = spelt(value), cmp.Or(words.Values.Known[0].At, c.At), "write "+literals.SortOf(other.Type.Kind)+" in its place"
	case words.ID != 0:
		title, h.Column = strconv.Quote(words.Name), words.Name
	}
	if words.Copy && len(words.Sources) > 0 {
		h.Cause.Input = words.Sources[0]
	}
	h.Subject = title + " is text, and is compared with " + literals.SortOf(other.Type.Kind)
	c.warnOfFailure(h)
}

func (c *Call) cannotBecome(literal *Column, t contract.Type) {
	known := literal.Values.Known[0]
	c.warnOfFailure(facts.Hazard{
		Kind: facts.InvalidConstant, At: cmp.Or(known.At, c.At), Subject: spelt(known.Value),
		Outcome: "cannot become " + t.String(), Remedy: "write a value of that type",
	})
}

// CheckCast looks at a cast that fails for a value that does not fit, in case it is given a literal.
func (c *Call) CheckCast(given *Column, t contract.Type) {
	_, isLiteral := given.literal()
	overflows := isLiteral && given.isFixed() && given.Is(contract.Int64) && ranges.IntegerBits[t.Kind] > 0 && !FitsIn(given, t.Kind)
	if overflows || given.isNeverRead(t) {
		c.cannotBecome(given, t)
	}
}

// CheckFiller looks at a literal that takes the place of the nulls in an Arrow array, which converts no text and makes none.
func (c *Call) CheckFiller(col *Column, filler Value) {
	given := AsScalar(filler)
	if _, isConstant := filler.(Constant); !isConstant || col.Nulls == facts.NeverNull {
		return
	}
	isMixed := given.Is(contract.String) && col.Type.Kind.IsNumber() || given.Type.Kind.IsNumber() && col.Is(contract.String)
	if _, isLiteral := given.literal(); isLiteral && (isMixed || given.isNeverRead(col.Type)) {
		c.cannotBecome(given, col.Type)
	}
}
