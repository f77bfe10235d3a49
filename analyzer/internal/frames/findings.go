package frames

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/parsers/python"
)

// findings is what the interpreter learns besides the result.
type findings struct {
	problems []diag.Diagnostic
	// missed are the names that were not found, reported or not.
	missed []string
	// quiet is above zero where a fault may be caught or avoided. Once one has
	// been, the rest of the body may depend on that, and silent is set.
	quiet  int
	silent bool
	// probed means that the code has looked at which columns a frame has, or may have.
	probed bool
	// jumps counts the returns, raises, breaks and continues met.
	jumps int
	// testing is above zero within a condition, and vetted holds the names looked at there.
	testing int
	vetted  map[*label]bool

	reads     map[contract.ColumnRef]bool
	readsAll  map[string]bool
	uses      []use
	scopes    []facts.Scope
	variables []facts.Variable
}

type use struct {
	facts.Use
	label *label
}

// progress is how long the lists of findings were at some point.
type progress struct{ problems, uses, scopes, variables int }

func (f *findings) mark() progress {
	return progress{len(f.problems), len(f.uses), len(f.scopes), len(f.variables)}
}

func (f *findings) retract(to progress) {
	f.problems, f.uses, f.scopes, f.variables = f.problems[:to.problems], f.uses[:to.uses], f.scopes[:to.scopes], f.variables[:to.variables]
}

func (f *findings) quietly(run func()) {
	f.quiet++
	run()
	f.quiet--
}

// report records a fault, if it is certain.
func (in *interpreter) report(d diag.Diagnostic) {
	switch {
	case in.dead:
	case in.quiet > 0 || in.silent:
		in.silent = true
	default:
		in.problems = append(in.problems, d)
	}
}

// flush reports the faults of a lazy frame that is now used.
func (in *interpreter) flush(s *shape) {
	for _, d := range s.pending {
		in.report(d)
	}
}

// lookup returns a column by name, as an operand. A name that is not there is a fault.
func (in *interpreter) lookup(s *shape, name constant) *column {
	c := in.mention(s, name)
	in.read(c)
	return c
}

// mention is lookup for an operation that does not use the column's values.
func (in *interpreter) mention(s *shape, name constant) *column {
	in.trace.looked(s, name)
	i := s.position(name.text)
	if i >= 0 {
		in.noteUse(name, s.columns[i], false)
		return s.columns[i].term()
	}
	in.noteName(name, s)
	if s.open {
		for _, input := range s.inputs {
			in.readsAll[input] = true
		}
		return mystery(name.text, cmp.Or(s.why, cause(name.at, "the columns of this frame are not known")))
	}
	in.missed = append(in.missed, name.text)
	in.report(in.unknownColumn(s, name))
	return mystery(name.text, cause(name.at, "there is no column %q", name.text))
}

func (in *interpreter) unknownColumn(s *shape, name constant) diag.Diagnostic {
	const listed = 12
	d, names := diag.NoColumn(name.at, name.text), s.names()
	d.Message = fmt.Sprintf("this frame has no column %q", name.text)
	for _, param := range in.Params {
		if slices.Equal(s.inputs, []string{param.Input}) && slices.Equal(names, param.Table.Names()) {
			d = diag.NoColumn(name.at, name.text, param.Input[strings.LastIndex(param.Input, ".")+1:])
		}
	}
	if len(names) > listed {
		d.Help = "its columns are " + strings.Join(names[:listed], ", ") + " and " + strconv.Itoa(len(names)-listed) + " more"
	} else if len(names) > 0 {
		d.Help = "its columns are " + strings.Join(names, ", ")
	}
	d = d.Suggest(name.text, names, nil)
	nearest := diag.Nearest(name.text, names)
	if at, ok := name.spelling(); ok && nearest != "" && !strings.ContainsAny(nearest, "\\\"'{}\r\n") &&
		(len(name.pieces) > 0 || isIdentifier(nearest)) {
		d = d.WithFix(diag.Fix{Title: "Change to " + strconv.Quote(nearest), Edits: []diag.Edit{{Location: at, Text: nearest}}})
	}
	return d
}

func isIdentifier(name string) bool {
	e, _ := python.ParseExpr(name, 0)
	parsed, ok := e.(*python.Name)
	return ok && parsed.ID == name
}

// spelling returns the text that is this string and no more: the inside of its
// quotes, or a keyword or attribute.
func (c constant) spelling() (diag.Location, bool) {
	if len(c.pieces) == 0 {
		return c.at, c.pieces == nil && c.at.File != "" && c.at.End-c.at.Start == len(c.text)
	}
	first := c.pieces[0]
	return first.literal.Inner.In(first.file), len(c.pieces) == 1 && first.literal.Value == c.text && first.literal.At == c.at.Span
}

func (in *interpreter) read(c *column) {
	for _, source := range c.Sources {
		in.reads[source] = true
	}
	if in.testing > 0 && c.label != nil {
		in.vetted[c.label] = true
	}
}

// readShape notes that any column of s may be used.
func (in *interpreter) readShape(s *shape) {
	in.step(len(s.columns) / 8)
	for _, c := range slices.Concat(s.columns, s.index) {
		in.read(c)
	}
	for _, input := range s.inputs {
		in.readsAll[input] = true
	}
}

func (in *interpreter) noteUse(name constant, c *column, defines bool) {
	in.trace.used(name)
	if at, ok := name.spelling(); ok && in.Detail {
		u := use{facts.Use{At: at, Column: c.Column, Defines: defines}, c.label}
		if c.label != nil {
			u.Input = c.label.input
		}
		in.uses = append(in.uses, u)
	}
}

// noteName offers the columns of s where a name is written that is none of them.
func (in *interpreter) noteName(name constant, s *shape) {
	if len(name.pieces) == 1 {
		in.noteScope(name.at, s)
	}
}

func (in *interpreter) noteScope(at diag.Location, s *shape) {
	if in.Detail && at.File != "" {
		in.step(len(s.columns) / 8)
		in.scopes = append(in.scopes, facts.Scope{At: at, Table: s.table()})
	}
}

func (in *interpreter) noteVariable(at diag.Span, v value, assigned bool) {
	if f, ok := v.(*frame); ok && in.Detail {
		in.step(len(f.shape().columns) / 8)
		in.variables = append(in.variables, facts.Variable{At: at.In(in.scope.file), Assigned: assigned, Table: f.shape().table()})
	}
}

// conclude gathers the findings, given the table that the model returns.
func (in *interpreter) conclude(s *shape) facts.Inference {
	s = s.each(func(c *column) *column {
		if in.vetted[c.label] {
			return c.sifted(cause(in.Function.Name.At.In(in.File), "what this function's own tests of %q prove is not followed", c.Name))
		}
		return c
	})
	result := facts.Inference{Output: s.table(), Problems: diag.Sort(in.problems), ReadsAll: slices.Sorted(maps.Keys(in.readsAll))}
	result.Steps = in.trace.finish(s)
	result.Reads = facts.SortRefs(slices.Collect(maps.Keys(in.reads)))
	if len(result.Problems) > 0 {
		result.Output = s.without(in.missed...).opened(nil).table()
	} else {
		result.Lost = s.lost()
	}
	outputs := map[*label]string{}
	for _, c := range s.columns {
		if c.label != nil {
			outputs[c.label] = c.Name
		}
	}
	for _, u := range in.uses {
		u.Output = outputs[u.label]
		result.Uses = append(result.Uses, u.Use)
	}
	result.Uses = firstAtEach(result.Uses, func(u facts.Use) diag.Location { return u.At })
	result.Scopes = firstAtEach(in.scopes, func(s facts.Scope) diag.Location { return s.At })
	result.Variables = firstAtEach(in.variables, func(v facts.Variable) diag.Location { return v.At })
	return result
}

// lost says why s is not wholly known.
func (s *shape) lost() *facts.Cause {
	if s.open && s.why != nil {
		return s.why
	}
	var nulls *facts.Cause
	for _, c := range s.columns {
		switch {
		case !c.Type.Known() && c.why != nil:
			return c.why
		case !c.Type.Known() && c.At.File != "":
			return cause(c.At, "the type of %q is not known here", c.Name)
		case c.Nulls == facts.NullsUnknown:
			nulls = cmp.Or(nulls, c.why)
		}
	}
	return nulls
}

// firstAtEach drops the repeats that loops and calls make.
func firstAtEach[T any](all []T, at func(T) diag.Location) []T {
	seen := map[diag.Location]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		repeat := seen[at(item)]
		seen[at(item)] = true
		return repeat
	})
}
