package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/rowcheck"
	"github.com/lakepact/lakepact/parsers/sql"
)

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
