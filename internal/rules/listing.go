package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/sql"
)

// listed is a dbt table's output, beside what the YAML says of it.
type listed struct {
	*pipeline.Listing
	output facts.Table
	found  pipeline.Finder
	// slips maps each misspelt name of the output to the listed one that was meant.
	slips map[string]string
}

// tested is a test whose columns the output is seen to have.
type tested struct {
	*pipeline.Test
	position int
	made     []*facts.Column
}

// title names a test in a message.
func (t *tested) title() string {
	if t.IsConstraint {
		return "its " + t.Name.Text + " constraint"
	}
	return "its " + t.Name.Text + " test"
}

// checkListing applies the rules about dbt's YAML, and counts what is proved.
func checkListing(m *Model, verdict *Verdict) {
	l := &listed{Listing: m.Listing, output: m.Body.Output, found: pipeline.NewFinder(m.Body.Output.Columns)}
	l.findSlips()
	for _, rule := range all {
		if rule.listing != nil {
			rule.listing(m, l)
		}
	}
	for i := range l.Tests {
		t := &tested{Test: &l.Tests[i], position: i}
		for _, name := range t.Columns {
			t.made = append(t.made, l.found.Find(name.Text))
		}
		if slices.Contains(t.made, nil) {
			continue
		}
		for _, rule := range all {
			// People give a test a filter or a lower severity because they know of the rows that break it.
			if rule.test != nil && t.Holds {
				rule.test(m, t)
			}
		}
		switch {
		case !l.proves(m, t):
		case t.IsConstraint:
			verdict.Proofs.Constraints++
		default:
			verdict.Proofs.Tests = append(verdict.Proofs.Tests, i)
		}
	}
	for _, column := range l.Columns {
		if made := l.found.Find(column.Text); l.Enforced && made != nil && column.Type.Known() && sameType(column.Type, made.Type) {
			verdict.Proved++
		}
	}
}

// placeOfTested gives the text to change when a column breaks a test.
func placeOfTested(t *tested) diag.Location { return cmp.Or(t.made[0].At, t.Name.At) }

// reportTested adds where the test is.
func (m *Model) reportTested(d diag.Diagnostic, t *tested) {
	if d.Location != t.Name.At {
		d = d.WithRelated(t.Name.At, "it is declared here")
	}
	m.report(d.About(t.made[0].Name))
}

// absentNames lists the names in a condition that are surely no columns.
func (l *listed) absentNames(m *Model, written pipeline.Name) (absent []pipeline.Name) {
	condition, fault := rowcheck.Parse(written.Text)
	if fault != nil || l.Warehouse != pipeline.DuckDB && (l.Warehouse != pipeline.PostgreSQL || condition.Root == nil || !isPlainSQL(condition.Root)) {
		return nil
	}
	for _, name := range condition.Names {
		_, fault := rowcheck.Column(name, l.output.Names())
		isOther := strings.HasPrefix(strings.TrimSpace(written.Text[name.End:]), ".") || sql.SameName(name.Text, "rowid") || sql.SameName(name.Text, m.Name.Text)
		if fault == nil || fault.Rule != diag.UnknownColumn || isOther {
			continue
		}
		found := pipeline.Name{Text: name.Text, At: written.At}
		if written.Exact {
			found.At.Span, found.Exact = name.Shift(written.At.Start), name.End-name.Start == len(name.Text)
		}
		absent = append(absent, found)
	}
	return absent
}

// suggesting adds the nearest of some names, with a fix if the YAML has the name as it is.
func suggesting(d diag.Diagnostic, name pipeline.Name, candidates []string) diag.Diagnostic {
	if !name.Exact || slices.ContainsFunc(candidates, func(c string) bool { return sql.Spell(c) != c }) {
		return d.Suggest(name.Text, candidates, nil)
	}
	return d.Suggest(name.Text, candidates, diag.Verbatim)
}

// CheckRelationship holds a dbt test against the table that it leads to.
func CheckRelationship(test *pipeline.Test, target *pipeline.Table) []diag.Diagnostic {
	isNamed := func(c facts.Column) bool { return sql.SameName(c.Name, test.Field.Text) }
	if !test.Runs || test.Field.Doubtful || target.Facts.Open || slices.ContainsFunc(target.Facts.Columns, isNamed) {
		return nil
	}
	return []diag.Diagnostic{target.NoColumn(test.Field.Name)}
}
