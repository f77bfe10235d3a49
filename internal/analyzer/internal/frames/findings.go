package frames

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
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

// Relabel ties the name that was just defined to one that was there.
func (c *Call) Relabel(l *Label) {
	if n := len(c.uses); n > 0 && c.uses[n-1].Defines && l != nil {
		c.uses[n-1].label, c.uses[n-1].Input, c.uses[n-1].Defines = l, l.input, false
	}
}
