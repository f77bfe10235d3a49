package frames

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
)

// placement carries what was inferred of a query over to the Python around it.
type placement struct {
	*interpreter
	sql    constant
	tables map[string]*shape
}

func (p placement) place(at diag.Location) diag.Location {
	if at.File == sqlFile {
		at, _ = p.sql.locate(at.Span)
	}
	return at
}

// spelt places a span, if one literal spells it.
func (p placement) spelt(at diag.Location) (diag.Location, bool) { return p.sql.locate(at.Span) }

func (p placement) column(c facts.Column) facts.Column {
	c.At, c.Expr, c.Cause.At, c.Values.Known = p.place(c.At), diag.Location{}, p.place(c.Cause.At), slices.Clone(c.Values.Known)
	for i, known := range c.Values.Known {
		c.Values.Known[i].At = p.place(known.At)
	}
	return c
}

// input finds the column of a frame that the query knows by ref.
func (p placement) input(ref contract.ColumnRef) *column {
	if s := p.tables[ref.Table]; s != nil && s.has(ref.Column) {
		return s.columns[s.position(ref.Column)]
	}
	return nil
}

func (p placement) noteReads(answer facts.Inference) {
	for _, step := range answer.Steps {
		p.trace.move(cmp.Or(p.place(step.At), p.sql.at))
		p.trace.add(step.Kind, step.Text)
	}
	for _, ref := range answer.Reads {
		if c := p.input(ref); c != nil {
			p.read(c)
		}
	}
	for name, s := range p.tables {
		if slices.Contains(answer.ReadsAll, name) || answer.Output.Open {
			p.readShape(s)
		}
	}
}

func (p placement) shape(answer facts.Inference) *shape {
	s, labels := newShape(), map[string]*label{}
	if s.open = answer.Output.Open; answer.Lost != nil {
		s.why = cause(cmp.Or(p.place(answer.Lost.At), p.sql.at), "%s", answer.Lost.Message)
	} else if s.open {
		s.why = cause(p.sql.at, "the columns of this query are not known")
	}
	for _, u := range answer.Uses {
		origin := &label{}
		if c := p.input(u.Input); c != nil && c.label != nil {
			origin = c.label
		}
		if u.Output != "" {
			labels[u.Output] = cmp.Or(labels[u.Output], origin)
			origin = labels[u.Output]
		}
		if at, ok := p.spelt(u.At); ok {
			p.uses = append(p.uses, use{facts.Use{At: at, Column: p.column(u.Column), Input: origin.input, Defines: u.Defines}, origin})
		}
	}
	for _, scope := range answer.Scopes {
		if at, ok := p.spelt(scope.At); ok {
			p.scopes = append(p.scopes, facts.Scope{At: at, Qualifier: scope.Qualifier, Table: scope.Table})
		}
	}
	for _, c := range answer.Output.Columns {
		col := &column{Column: p.column(c), label: labels[c.Name], why: s.why}
		s.columns = append(s.columns, p.stored(col, cmp.Or(col.At, p.sql.at)))
	}
	return s.distinct(p.sql.at)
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
		if len(fix.Edits) != 1 || strings.ContainsAny(fix.Edits[0].Text, "\\\"'{}\r\n") {
			continue
		}
		if at, ok := p.spelt(fix.Edits[0].Location); ok {
			d = d.WithFix(diag.Fix{Title: fix.Title, Edits: []diag.Edit{{Location: at, Text: fix.Edits[0].Text}}})
		}
	}
	p.interpreter.report(d)
}
