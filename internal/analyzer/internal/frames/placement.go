package frames

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
)

// sqlFile stands for the file of a query's text, until its spans are placed in Python's.
const sqlFile = "\x00sql"

// InferSQL gives the result of a query that an engine runs on some tables.
func (in *Interpreter) InferSQL(engine string, sql Constant, tables map[string]*Shape, parameters map[string]contract.Type) *Shape {
	q := Query{File: sqlFile, Text: sql.Text, Tables: map[string]facts.Table{}, Parameters: parameters}
	for name, s := range tables {
		q.Tables[name] = in.keyedTable(s)
	}
	in.Step(maxSteps / 200)
	answer := facts.Inference{Output: facts.Unknown(), ReadsAll: slices.Collect(maps.Keys(tables))}
	if in.SQL != nil {
		answer = in.SQL(q)
	}
	p := placement{in, sql, tables}
	p.noteReads(answer)
	s := p.shape(answer)
	for _, hazard := range answer.Hazards {
		p.passOn(hazard)
	}
	for _, d := range answer.Problems {
		p.report(d)
		s = UnknownShape(Because(p.place(d.Location), "%s may refuse this query: %s", engine, d.Message))
	}
	return s
}

// placement carries what was inferred of a query over to the Python around it.
type placement struct {
	*Interpreter
	sql    Constant
	tables map[string]*Shape
}

func (p placement) place(at diag.Location) diag.Location {
	if at.File == sqlFile {
		at, _ = p.sql.Locate(at.Span)
	}
	return at
}

// spelt places a span, if one literal spells it.
func (p placement) spelt(at diag.Location) (diag.Location, bool) { return p.sql.Locate(at.Span) }

func (p placement) column(c facts.Column) facts.Column {
	c.At, c.Expr, c.Cause.At, c.Values = p.place(c.At), diag.Location{}, p.place(c.Cause.At), c.Values.Moved(p.place)
	return c
}

// input finds the column of a frame that the query knows by ref.
func (p placement) input(ref contract.ColumnRef) *Column {
	if s := p.tables[ref.Table]; s != nil {
		return s.Column(ref.Column)
	}
	return nil
}

func (p placement) noteReads(answer facts.Inference) {
	for _, step := range answer.Steps {
		p.Trace.Move(cmp.Or(p.place(step.At), p.sql.At))
		p.Trace.add(step.Kind, step.Text)
	}
	for _, ref := range answer.Reads {
		if c := p.input(ref); c != nil {
			p.Read(c)
		}
	}
	for name, s := range p.tables {
		if slices.Contains(answer.ReadsAll, name) || answer.Output.Open {
			p.ReadShape(s)
		}
	}
}

func (p placement) shape(answer facts.Inference) *Shape {
	s, labels := NewShape(), map[string]*Label{}
	s.Open = answer.Output.Open
	if answer.Lost != nil {
		s.Why = Because(cmp.Or(p.place(answer.Lost.At), p.sql.At), "%s", answer.Lost.Message)
	} else if s.Open {
		s.Why = Because(p.sql.At, "the columns of this query are not known")
	}
	for _, u := range answer.Uses {
		origin := &Label{}
		if c := p.input(u.Input); c != nil && c.Label != nil {
			origin = c.Label
		}
		if u.Output != "" {
			labels[u.Output] = cmp.Or(labels[u.Output], origin)
			origin = labels[u.Output]
		}
		if at, ok := p.spelt(u.At); ok {
			p.uses = append(p.uses, use{facts.Use{At: at, Column: p.column(u.Column), Input: origin.input, Defines: u.Defines}, origin})
		}
	}
	p.notePlaces(answer.Places)
	for _, scope := range answer.Scopes {
		if at, ok := p.spelt(scope.At); ok {
			p.scopes = append(p.scopes, facts.Scope{At: at, Qualifier: scope.Qualifier, Table: scope.Table})
		}
	}
	for _, c := range answer.Output.Columns {
		// Its values may be an f-string's stand-ins, so they do not make it a constant.
		col := &Column{Column: p.column(c), Label: labels[c.Name], Why: s.Why, formula: newColumnFormula(c.Name)}
		s.Columns = append(s.Columns, p.Stored(col, cmp.Or(col.At, p.sql.At)))
	}
	p.keys(s, answer)
	return s.Distinct(p.sql.At)
}

// notePlaces keeps what one literal spells.
func (p placement) notePlaces(places facts.Places) {
	moved := places.Moved(func(at *diag.Location) (exact bool) {
		if at.File == sqlFile {
			*at, exact = p.spelt(*at)
		}
		return exact
	})
	for i := range moved.Members {
		moved.Members[i].Output = "" // It is the query's, not the function's.
	}
	moved.Alike = nil
	p.shown = p.shown.Plus(moved)
}

// passOn warns of a hazard, unless it is about a value that no literal spells, which may be a stand-in.
func (p placement) passOn(h facts.Hazard) {
	_, isSpelt := p.spelt(h.At)
	if !isSpelt && slices.Contains([]facts.HazardKind{facts.OutsideEnum, facts.OutsideRange, facts.InvalidConstant}, h.Kind) {
		return
	}
	h.At, h.Cause.At = p.place(h.At), p.place(h.Cause.At)
	if at, ok := p.spelt(h.Fix.Location); ok && h.Fix.File != "" {
		h.Fix.Location = at
	} else {
		h.Fix = diag.Edit{}
	}
	p.warn(h)
}

// report passes on the faults that no set-up of the connection could mend.
func (p placement) report(d diag.Diagnostic) {
	if d.Rule != diag.UnknownColumn && d.Rule != diag.Syntax {
		return
	}
	d.Location, d.Related = p.place(d.Location), slices.Clone(d.Related)
	for i, related := range d.Related {
		d.Related[i].Location = p.place(related.Location)
	}
	fixes := d.Fixes
	d.Fixes = nil
	for _, fix := range fixes {
		if len(fix.Edits) != 1 || mayNeedEscapes(fix.Edits[0].Text) {
			continue
		}
		if at, ok := p.spelt(fix.Edits[0].Location); ok {
			d = d.WithFix(diag.Fix{Title: fix.Title, Edits: []diag.Edit{{Location: at, Text: fix.Edits[0].Text}}})
		}
	}
	p.Interpreter.report(d)
}

// keys gives the result of a query what was inferred of its keys.
func (p placement) keys(s *Shape, answer facts.Inference) {
	if !p.Grain || len(s.Columns) != len(answer.Output.Columns) {
		return
	}
	s.load("", answer.Output, grain.Cause{What: "a join in this query", At: p.sql.At})
	for _, verdict := range answer.Keys {
		if columns := s.formulasNamed(verdict.Columns); verdict.Repeat != nil && columns != nil {
			s.Rows.repeats = append(s.Rows.repeats, repeatedKey{columns, Because(p.place(verdict.Repeat.At), "%s", verdict.Repeat.Message)})
		}
	}
}
