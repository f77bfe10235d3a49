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
	problems   []diag.Diagnostic
	mismatches []diag.Diagnostic
	hazards    []facts.Hazard
	outerJoins []*unmatched
	// missed are the names that were not found, reported or not.
	missed []string
	// quiet is above zero where a fault may be caught or avoided. Once one has
	// been, the rest of the body may depend on that, and silent is set.
	quiet  int
	silent bool
	// sawColumns means that the code has looked at which columns a frame has, or may have.
	sawColumns bool
	// jumps counts the returns, raises, breaks and continues met.
	jumps int
	// testing is above zero within a condition, and tested holds the names looked at there.
	testing int
	tested  map[*Label]bool

	reads     map[contract.ColumnRef]bool
	readsAll  map[string]bool
	uses      []use
	scopes    []facts.Scope
	variables []facts.Variable
	// tied has a column for each label that has fields.
	tied []*Column
	places
}

type use struct {
	facts.Use
	label *Label
}

// Progress is how long the lists of findings were at some point.
type Progress struct{ problems, mismatches, hazards, uses, scopes, variables, expressions int }

// Mark notes how much has been found so far.
func (f *findings) Mark() Progress {
	return Progress{len(f.problems), len(f.mismatches), len(f.hazards), len(f.uses), len(f.scopes), len(f.variables), len(f.shown.Expressions)}
}

// Retract takes back what was found since a mark.
func (f *findings) Retract(to Progress) {
	f.problems, f.uses, f.scopes, f.variables = f.problems[:to.problems], f.uses[:to.uses], f.scopes[:to.scopes], f.variables[:to.variables]
	f.hazards, f.mismatches, f.shown.Expressions = f.hazards[:to.hazards], f.mismatches[:to.mismatches], f.shown.Expressions[:to.expressions]
}

// warn records code that is likely to give wrong rows, once however often it is followed.
func (in *Interpreter) warn(hazard facts.Hazard) {
	if !in.ended && len(in.hazards) < facts.MostHazards && !slices.Contains(in.hazards, hazard) {
		in.hazards = append(in.hazards, hazard)
	}
}

// Quietly follows code whose faults are not certain, and reports none.
func (f *findings) Quietly(run func()) {
	f.quiet++
	run()
	f.quiet--
}

// report records a fault, if it is certain.
func (in *Interpreter) report(d diag.Diagnostic) {
	switch {
	case in.ended:
	case in.quiet > 0 || in.silent:
		in.silent = true
	default:
		in.problems = append(in.problems, d)
	}
}

// Flush reports the faults of a lazy frame that is now used.
func (in *Interpreter) Flush(s *Shape) {
	for _, d := range s.pending {
		in.report(d)
	}
}

// Lookup returns a column by name, as an operand. A name that is not there is a fault.
func (in *Interpreter) Lookup(s *Shape, name Constant) *Column {
	c := in.Mention(s, name)
	in.Read(c)
	return c
}

// Mention is Lookup for an operation that does not use the column's values.
func (in *Interpreter) Mention(s *Shape, name Constant) *Column {
	in.Trace.looked(s, name)
	i := s.Position(name.Text)
	if i >= 0 {
		in.noteUse(name, s.Columns[i], false)
		return s.Columns[i].AsOperand()
	}
	in.noteName(name, s)
	if s.Open && !in.rulesOut(s, name) {
		in.ReadInputs(s)
		return UnknownColumn(name.Text, cmp.Or(s.Why, Because(name.At, "the columns of this frame are not known")))
	}
	in.missed = append(in.missed, name.Text)
	in.report(in.noSuchColumn(s, name))
	return UnknownColumn(name.Text, Because(name.At, "there is no column %q", name.Text))
}

func (in *Interpreter) noSuchColumn(s *Shape, name Constant) diag.Diagnostic {
	const listed = 12
	d, names := diag.NoColumn(name.At, name.Text), s.Names()
	d.Message = fmt.Sprintf("this frame has no column %q", name.Text)
	for _, param := range in.Params {
		if slices.Equal(s.Inputs, []string{param.Input}) && slices.Equal(names, param.Table.Names()) {
			d = diag.NoColumn(name.At, name.Text, param.Input[strings.LastIndex(param.Input, ".")+1:])
			if param.schema != nil {
				d = d.WithRelated(param.schema.At, "its columns are declared by %s", param.schema.Title())
			}
		}
	}
	if len(names) > listed {
		d.Help = "its columns are " + strings.Join(names[:listed], ", ") + " and " + strconv.Itoa(len(names)-listed) + " more"
	} else if len(names) > 0 {
		d.Help = "its columns are " + strings.Join(names, ", ")
	}
	d = d.Suggest(name.Text, names, nil)
	nearest := diag.Nearest(name.Text, names)
	if at, ok := name.Spelling(); ok && nearest != "" && !mayNeedEscapes(nearest) &&
		(name.Literals() > 0 || isIdentifier(nearest)) {
		d = d.WithFix(diag.Fix{Title: "Change to " + strconv.Quote(nearest), Edits: []diag.Edit{{Location: at, Text: nearest}}})
	}
	return d
}

// mayNeedEscapes reports whether a text cannot be put as it is into every kind of Python string.
func mayNeedEscapes(text string) bool { return strings.ContainsAny(text, "\\\"'{}\r\n") }

func isIdentifier(name string) bool {
	e, _ := python.ParseExpr(name, 0)
	parsed, ok := e.(*python.Name)
	return ok && parsed.ID == name
}

// Read notes that c's values are used.
func (in *Interpreter) Read(c *Column) {
	for _, source := range c.Sources {
		in.reads[source] = true
	}
	if in.testing > 0 && c.Label != nil {
		in.tested[c.Label] = true
	}
}

// ReadShape notes that any column of s may be used.
func (in *Interpreter) ReadShape(s *Shape) {
	in.Step(len(s.Columns) / 8)
	for _, c := range slices.Concat(s.Columns, s.Index) {
		in.Read(c)
	}
	in.ReadInputs(s)
}

// ReadInputs notes that the result depends on which columns the inputs of s have.
func (in *Interpreter) ReadInputs(s *Shape) {
	for _, input := range s.Inputs {
		in.readsAll[input] = true
	}
}

func (in *Interpreter) noteUse(name Constant, c *Column, defines bool) {
	in.Trace.used(name)
	if at, ok := name.Spelling(); ok && in.Detail {
		u := use{facts.Use{At: at, Column: c.Column, Defines: defines}, c.Label}
		if c.Label != nil {
			u.Input = c.Label.input
		}
		in.uses = append(in.uses, u)
	}
}

// noteName offers the columns of s where a name is written that is none of them.
func (in *Interpreter) noteName(name Constant, s *Shape) {
	if name.Literals() == 1 {
		in.NoteScope(name.At, s)
	}
}

// NoteScope tells the editor that the columns of s can be named at a place.
func (in *Interpreter) NoteScope(at diag.Location, s *Shape) {
	if in.Detail && at.File != "" {
		in.Step(len(s.Columns) / 8)
		in.scopes = append(in.scopes, facts.Scope{At: at, Table: s.table()})
	}
}

// NoteSharedScope tells the editor that an argument names columns which both frames have. Its result is called once the names have been looked up.
func (c *Call) NoteSharedScope(param string, left, right *Shape) (done func()) {
	at, first := c.Bound[param].At, len(c.scopes)
	return func() {
		if !c.Detail || at.File == "" || right.Open {
			return
		}
		isWithin := func(s facts.Scope) bool { return s.At.File == at.File && at.Contains(s.At.Start) }
		c.scopes = append(c.scopes[:first], slices.DeleteFunc(c.scopes[first:], isWithin)...)
		c.NoteScope(at, left.Without(slices.DeleteFunc(left.Names(), right.Has)...))
	}
}

func (in *Interpreter) noteVariable(at diag.Span, v Value, assigned bool) {
	if f, ok := v.(*Frame); ok && in.Detail {
		in.Step(len(f.Shape().Columns) / 8)
		in.variables = append(in.variables, facts.Variable{At: at.In(in.scope.file), Assigned: assigned, Table: f.Shape().table()})
	}
}

// untested is c without the claims that the code's own tests of it may have ruled out.
func (in *Interpreter) untested(c *Column) *Column {
	if in.tested[c.Label] {
		return c.Filtered(Because(in.Function.Name.At.In(in.File), "what this function's own tests of %q prove is not followed", c.Name))
	}
	return c
}

// conclude gathers the findings, given the table that the model returns.
func (in *Interpreter) conclude(s *Shape) facts.Inference {
	s = s.MapColumns(in.untested)
	result := facts.Inference{
		Output: s.table(), Problems: diag.Sort(in.problems), Mismatches: diag.Sort(in.mismatches), ReadsAll: slices.Sorted(maps.Keys(in.readsAll)),
	}
	result.Steps = in.Trace.finish(s)
	result.Reads = facts.SortRefs(slices.Collect(maps.Keys(in.reads)))
	if len(result.Problems) > 0 {
		result.Output = s.Without(in.missed...).Opened(nil).table()
	} else {
		in.warnOfUndoneJoins(s)
		result.Lost, result.Hazards = s.lost(), in.hazards
		if in.Grain {
			result.Output.Grain, result.Keys = s.keys(in.DeclaredKeys)
		}
	}
	outputs := map[*Label]string{}
	for _, c := range s.Columns {
		if c.Label != nil && in.code == nil {
			outputs[c.Label] = c.Name
		}
	}
	for _, u := range in.uses {
		u.Output = outputs[u.label]
		if u.label != nil {
			u.Fields, u.Origin = u.label.fields, u.label.origin
		}
		result.Uses = append(result.Uses, u.Use)
	}
	for _, c := range in.tied {
		result.Ties = append(result.Ties, tieOf(c, outputs))
	}
	result.Uses, result.Places = firstAtEach(result.Uses, meaningOf), in.concludePlaces(outputs)
	result.Scopes = firstAtEach(in.scopes, func(s facts.Scope) diag.Location { return s.At })
	result.Variables = firstAtEach(in.variables, func(v facts.Variable) diag.Location { return v.At })
	return result
}

// lost says why s is not wholly known.
func (s *Shape) lost() *facts.Cause {
	if s.Open && s.Why != nil {
		return s.Why
	}
	var nulls *facts.Cause
	for _, c := range s.Columns {
		switch {
		case !c.Type.Known() && c.Why != nil:
			return c.Why
		case !c.Type.Known() && c.At.File != "":
			return Because(c.At, "the type of %q is not known here", c.Name)
		case c.Nulls == facts.NullsUnknown:
			nulls = cmp.Or(nulls, c.Why)
		}
	}
	return nulls
}

// meaning tells apart the uses at one place, such as the key of a join, which names a column of each side.
type meaning struct {
	at, origin, field diag.Location
	input             contract.ColumnRef
}

func meaningOf(u facts.Use) meaning {
	return meaning{at: u.At, origin: u.Origin, field: cmp.Or(u.Fields...), input: u.Input}
}

// firstAtEach drops the repeats that loops and calls make.
func firstAtEach[T any, K comparable](all []T, at func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(all, func(item T) bool {
		repeat := seen[at(item)]
		seen[at(item)] = true
		return repeat
	})
}

// Relabel ties the name that was just defined to one that was there.
func (c *Call) Relabel(l *Label) {
	if n := len(c.uses); n > 0 && c.uses[n-1].Defines && l != nil {
		c.uses[n-1].label, c.uses[n-1].Input, c.uses[n-1].Defines = l, l.input, false
	}
}
