package rules

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/source"
)

// Inherited is an unchecked note that is due to what is not known of a table: an input, or its own if a change has outdated that.
type Inherited struct {
	At    diag.Location
	Table string
}

// note reports what is unchecked, and the input that it is due to, unless that is "".
func (m *Model) note(d diag.Diagnostic, table string) {
	m.report(d)
	if table != "" {
		m.inherited = append(m.inherited, Inherited{d.Location, table})
	}
}

// lostTo names the input for want of which the model's columns or their types are not known, or gives "".
func lostTo(m *Model) string {
	if m.Language == source.SQL {
		return cmp.Or(m.Body.Lost, &facts.Cause{}).Input.Table
	}
	// Python does not say, so an input is blamed that lacks what the output does.
	for _, need := range m.Needs {
		if need.Found == nil || need.Reference != nil || need.Input != nil && need.Input.Projection.Complete() {
			continue
		}
		isUsed := func(c facts.Column) bool {
			return slices.ContainsFunc(m.Body.Output.Columns, func(made facts.Column) bool {
				return !made.Type.Known() && slices.Contains(made.Sources, contract.ColumnRef{Table: need.Found.Name, Column: c.Name})
			})
		}
		if need.Found.Facts.Open || slices.ContainsFunc(need.Found.Facts.Columns, func(c facts.Column) bool { return !c.Type.Known() && isUsed(c) }) {
			return need.Found.Name
		}
	}
	return ""
}

// nullsFrom names the input of which it is not known whether it gives a column a null, or gives "".
func nullsFrom(m *Model, made *facts.Column) string {
	for _, from := range made.Sources {
		for _, need := range m.Needs {
			if need.Found == nil || need.Found.Name != from.Table {
				continue
			}
			if c, found := need.Found.Facts.Column(from.Column); found && c.Nulls == facts.NullsUnknown {
				return from.Table
			}
		}
	}
	return ""
}

// unknownOf says why a model's output is not wholly known, or returns nil.
func unknownOf(m *Model) *facts.Cause {
	output := m.Body.Output
	if output.Open || slices.ContainsFunc(output.Columns, func(c facts.Column) bool { return !c.Type.Known() }) {
		why := *cmp.Or(m.Body.Lost, &facts.Cause{})
		why.Input.Table = lostTo(m)
		return &why
	}
	for i := range output.Columns {
		if c := &output.Columns[i]; c.Nulls == facts.NullsUnknown {
			why := *cmp.Or(m.Body.Lost, &c.Cause)
			why.Input.Table = nullsFrom(m, c)
			return &why
		}
	}
	return nil
}

// Origin is a table of which something is not known, for a reason of its own.
type Origin struct {
	// Table is its name, and Model is nil if it is not the project's.
	Table string
	Model *pipeline.Model
	Why   facts.Cause
}

// cause is the same for the origins that share one.
type cause struct{ table, outdatedBy string }

// cause is one for all the sources that dbt has not described, and one for all that a changed macro has outdated.
func (o *Origin) cause() cause {
	if o.isDbtSource() || outdatedBy(o.Model) != "" {
		return cause{outdatedBy: outdatedBy(o.Model)}
	}
	return cause{table: o.Table}
}

func outdatedBy(m *pipeline.Model) string {
	if m == nil || m.Listing == nil {
		return ""
	}
	return m.Listing.Outdated
}

func (o *Origin) isDbtSource() bool {
	return o.Model != nil && o.Model.Listing != nil && o.Model.Listing.Source
}

// ByCause replaces the unchecked notes that have one origin by a single note there. origins has that of each
// inherited note, by its place. A suppressed note stays apart, so that its comment is seen to be used.
func ByCause(found []diag.Diagnostic, origins map[diag.Location]*Origin, suppressions []Suppressions) []diag.Diagnostic {
	if len(origins) == 0 {
		return found
	}
	comments := map[string][]Ignore{}
	for _, file := range suppressions {
		comments[file.Path] = file.Comments
	}
	groups, own := map[cause][]diag.Diagnostic{}, map[[2]string]int{}
	var kept []diag.Diagnostic
	for _, d := range found {
		origin := origins[d.Location]
		if d.Rule == diag.Unchecked && origin != nil && !isIgnored(d, comments[d.File]) {
			groups[origin.cause()] = append(groups[origin.cause()], d)
			continue
		}
		if d.Rule == diag.Unchecked && origin == nil {
			own[[2]string{d.File, d.Model}] = len(kept)
		}
		kept = append(kept, d)
	}
	for _, notes := range groups {
		notes = diag.Sort(notes)
		origin, i, hasOwn := origins[notes[0].Location], 0, false
		if origin.Model != nil {
			i, hasOwn = own[[2]string{origin.Model.File, origin.Model.Name.Text}]
		}
		first := slices.IndexFunc(notes, func(d diag.Diagnostic) bool {
			model := origins[d.Location].Model
			return outdatedBy(model) != "" && model.Name.Text == d.Model
		})
		switch {
		case first >= 0:
			kept = append(kept, standingFor(notes[first], notes))
		case hasOwn:
			kept[i] = standingFor(kept[i], notes)
		case len(notes) == 1:
			kept = append(kept, notes[0])
		case origin.Model == nil:
			kept = append(kept, standingFor(notes[0], notes[1:]))
		default:
			kept = append(kept, standingFor(noteAt(origin, notes, origins), notes))
		}
	}
	return kept
}

func isIgnored(d diag.Diagnostic, comments []Ignore) bool {
	return slices.ContainsFunc(comments, func(ignore Ignore) bool {
		return ignore.Line.Contains(d.Start) && slices.ContainsFunc(ignore.Rules, func(rule pipeline.Name) bool { return diag.Rule(rule.Text) == d.Rule })
	})
}

// noteAt is the note for an origin that has none of its own.
func noteAt(origin *Origin, notes []diag.Diagnostic, origins map[diag.Location]*Origin) diag.Diagnostic {
	model := origin.Model
	d := diag.New(diag.Unchecked, model.Name.At, "%q is not wholly known before the run", model.Name.Text).WithHelp("give %q a contract", model.Name.Text)
	d.Model = model.Name.Text
	if origin.isDbtSource() {
		others := map[string]bool{}
		for _, note := range notes {
			others[origins[note.Location].Table] = true
		}
		subject := strconv.Quote(model.Name.Text)
		if len(others) > 1 {
			subject += " and of " + english.Plural(len(others)-1, "more source", "")
		}
		d.Message = "the columns of " + subject + " are not all known"
		return d.WithHelp("run `dbt docs generate`, which finds the columns of sources")
	}
	if model.IsDbt() {
		d.Help = ""
	}
	if origin.Why.Message != "" {
		d.Message += ": " + origin.Why.Message
	}
	if origin.Why.At.File == model.File {
		d.Location = origin.Why.At
	}
	return d
}

// standingFor makes a note stand for others too, and points at the first few.
func standingFor(d diag.Diagnostic, notes []diag.Diagnostic) diag.Diagnostic {
	const mostShown = 10
	seen := map[string]bool{d.Model: true}
	for _, note := range notes {
		if !seen[note.Model] && len(seen) <= mostShown {
			d = d.WithRelated(note.Location, "%q is unchecked here", note.Model)
		}
		seen[note.Model] = true
	}
	if others := len(seen) - 1; others > 0 {
		d.Message += "; that leaves " + english.Plural(others, "other model", "") + " unchecked"
	}
	return d
}
