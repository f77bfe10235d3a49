package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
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

// proves reports whether a test passes in any build in which the tests upstream do.
func (l *listed) proves(m *Model, t *tested) bool {
	if !t.Provable || l.OtherRows || slices.Contains(m.Unbound, t.position) {
		return false
	}
	for i, made := range t.made {
		if !l.isSurely(t.Columns[i], made) || t.Kind != pipeline.NotNull && l.Changes(made) {
			return false
		}
	}
	if slices.ContainsFunc(t.Conditions(), func(condition pipeline.Name) bool { return !l.isUnderstood(condition.Text) }) {
		return false
	}
	return provesEveryRow(m, t) || slices.Contains(m.Body.Checks, facts.CheckVerdict{Name: strconv.Itoa(t.position), Proved: true})
}

// isSurely reports whether the warehouse takes a name for this column.
func (l *listed) isSurely(name pipeline.ColumnName, made *facts.Column) bool {
	return !name.Doubtful && (l.Warehouse != pipeline.PostgreSQL || name.Text == made.Name)
}

// isUnderstood reports whether a condition names only typed columns, and means in the warehouse what it does in DuckDB.
func (l *listed) isUnderstood(text string) bool {
	condition, fault := rowcheck.Parse(text)
	if fault != nil || condition.Root == nil {
		return false
	}
	isOrdered := strings.ContainsAny(strings.ReplaceAll(text, "<>", ""), "<>") || strings.Contains(sql.Fold(text), "between")
	isPortable := l.Warehouse == pipeline.DuckDB || isPlainSQL(condition.Root) && !strings.ContainsAny(text, `"\`)
	return isPortable && !slices.ContainsFunc(condition.Names, func(name sql.Ident) bool {
		made := l.found.Find(name.Text)
		switch {
		case made == nil || !made.Type.Known() || l.Changes(made):
			return true
		case l.Warehouse == pipeline.DuckDB:
			return false
		}
		// A collation orders text in its own way, and a narrow float is widened before it is compared.
		return made.Name != sql.Fold(made.Name) || isOrdered && made.Type.Kind == contract.String || made.Type.Kind == contract.Float32
	})
}

// isPlainSQL reports whether an expression has no cast and calls no function.
func isPlainSQL(e *sql.Expr) bool {
	isCall := e.Class == sql.Function && !slices.Contains([]string{"+", "-", "*"}, e.Name)
	return !isCall && e.Class != sql.Cast && !slices.ContainsFunc(e.Args, func(arg *sql.Expr) bool { return arg != nil && !isPlainSQL(arg) })
}

// provesEveryRow leaves a test's filter aside.
func provesEveryRow(m *Model, t *tested) bool {
	mayBeNull := slices.ContainsFunc(t.made, func(c *facts.Column) bool { return c.Nulls != facts.NeverNull })
	switch t.Kind {
	case pipeline.NotNull:
		return !mayBeNull
	case pipeline.Unique, pipeline.UniqueWithNulls:
		skipsNulls := t.Kind == pipeline.Unique || !mayBeNull
		isProved := func(key facts.KeyVerdict) bool { return key.Proved && skipsNulls && slices.Equal(key.Columns, t.Key()) }
		isOther := func(name string) bool {
			return !slices.ContainsFunc(t.made, func(c *facts.Column) bool { return c.Name == name })
		}
		isWithin := func(key facts.Key) bool {
			return (skipsNulls || !key.Nullable) && !slices.ContainsFunc(key.Columns, isOther)
		}
		return slices.ContainsFunc(m.Body.Keys, isProved) || slices.ContainsFunc(m.Body.Output.Grain.Keys, isWithin)
	case pipeline.Accepted:
		allowed, isRead := t.Allowed(t.made[0].Type)
		return isRead && valuesKeep(t.made[0].Type, t.made[0].Values, allowed) || isTestedUpstream(m, t)
	case pipeline.Relationship:
		return isTestedUpstream(m, t)
	case pipeline.Expression, pipeline.OtherTest:
	}
	return false
}

// isTestedUpstream reports whether each value of a column is in an input's column which has passed the same test, or is the test's target.
func isTestedUpstream(m *Model, t *tested) bool {
	return slices.ContainsFunc(t.made[0].FoundIn(), func(source contract.ColumnRef) bool {
		i := slices.IndexFunc(m.Needs, func(need Need) bool { return need.Found != nil && !need.Itself && need.Found.Name == source.Table })
		if i < 0 || m.Needs[i].Found.Listing == nil {
			return false
		}
		input := m.Needs[i].Found
		have, _ := input.Facts.Column(source.Column)
		if !facts.MatchExactly(have.Type, t.made[0].Type) && (have.Type.Known() || t.made[0].Type.Known()) {
			return false
		}
		names := func(name pipeline.ColumnName) bool {
			return sql.SameName(name.Text, have.Name) && (&listed{Listing: m.Listing}).isSurely(name, &have)
		}
		return t.Target == input.Name && names(t.Field) || slices.ContainsFunc(input.Listing.Tests, func(other pipeline.Test) bool {
			return other.Holds && other.Kind == t.Kind && names(other.Columns[0]) &&
				other.Target == t.Target && other.Field.Text == t.Field.Text && other.Literals.String() == t.Literals.String()
		})
	})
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
