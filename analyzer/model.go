package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/pipeline"
)

// model is a declaration with its names qualified and its schema resolved.
type model struct {
	*pipeline.Model
	file   *file
	table  string
	schema *pipeline.Schema
	// wants starts with what the model reads: a function's inputs in order, or each
	// table that a query names. The targets of its References follow.
	wants []want
	reads int
}

// want is a table that a model needs.
type want struct {
	source
	at diag.Location
	// anyCase is for a SQL identifier.
	anyCase bool
	// unsure means that the name may not be a table's at all.
	unsure bool
}

// source names a table at a ref. An empty table is one that cannot be known.
type source struct{ table, ref string }

func (s *Snapshot) listWants(m *model) {
	outline := m.file.outline
	seen := make(map[string]bool, len(outline.Tables))
	for _, named := range outline.Tables {
		table := cmp.Or(named.Namespace, s.setup.Project.Namespace) + "." + named.Name
		if !seen[strings.ToLower(table)] {
			seen[strings.ToLower(table)] = true
			m.wants = append(m.wants, want{source{table: table}, named.Span.In(m.File), true, outline.Inexact || m.Spark})
		}
	}
	for _, in := range m.Inputs {
		w := want{at: in.Table.At}
		if in.Table.Text != "" && !in.Connector {
			w.source = source{s.qualify(in.Table.Text), in.Ref.Text}
		}
		m.wants = append(m.wants, w)
	}
	m.reads = len(m.wants)
	for _, reference := range m.references() {
		m.wants = append(m.wants, want{source: source{table: s.qualify(reference.Table.Text)}, at: reference.Table.At})
	}
}

func (m *model) references() (all []pipeline.Reference) {
	if m.schema != nil {
		for i := range m.schema.Fields {
			all = append(all, m.schema.Fields[i].References...)
		}
	}
	return all
}

// inferred reports whether readers depend on the model's body, not on its contract alone.
func (m *model) inferred() bool { return !m.schema.Complete() }

func (m *model) mayReadItself() bool { return m.Strategy.Incremental() && m.schema != nil }

func (m *model) hasClaims() bool {
	return m.schema != nil && slices.ContainsFunc(m.schema.Fields, func(f pipeline.Field) bool { return len(f.Claims) > 0 })
}

// standsLike reports whether the other model is the same to the graph, apart from what it wants.
func (m *model) standsLike(other *model) bool {
	return m.table == other.table && m.Expectation == other.Expectation && m.Materialized() == other.Materialized() &&
		m.inferred() == other.inferred() && m.Strategy.Incremental() == other.Strategy.Incremental() && m.mayReadItself() == other.mayReadItself()
}

func (m *model) wantsLike(other *model) bool {
	return m.reads == other.reads && slices.EqualFunc(m.wants, other.wants, func(a, b want) bool {
		return a.source == b.source && a.anyCase == b.anyCase && a.unsure == b.unsure
	})
}
