package analyzer

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/analyzer/internal/front"
	"github.com/lakepact/lakepact/internal/ident"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/quarantine"
	"github.com/lakepact/lakepact/internal/rules"
)

// A model that sets rows aside makes a second table. That has no node of its own: its readers need the model's.

// quarantiner finds the node whose quarantine table has a name.
func (s *Snapshot) quarantiner(table string, anyCase bool) int {
	if len(s.links.quarantining) == 0 {
		return outside
	}
	own, hasSuffix := strings.CutSuffix(ident.Fold(table), quarantine.Suffix)
	i := s.maker(own, true)
	if !hasSuffix || i == outside || s.modelAt(i).Quarantine == "" || !anyCase && s.modelAt(i).Table+quarantine.Suffix != table {
		return outside
	}
	return i
}

// QuarantineTable gives the table in which a model sets rows aside, or nil.
func (c *Checked) QuarantineTable() *pipeline.Table {
	if c.view == nil || c.view.Quarantine == nil {
		return nil
	}
	return c.view.Quarantine().Table
}

// Quarantiner gives the model that sets rows aside in a table, or nil.
func (s *Snapshot) Quarantiner(table string) *Checked {
	if i := s.quarantiner(s.sources.Qualify(table), true); i != outside {
		return s.checked.at(i)
	}
	return nil
}

// asNeeded gives a model's output, or its quarantine table if that is what is needed.
func asNeeded(output *front.View, need pipeline.Need) *front.View {
	if output != nil && output.Quarantine != nil && !ident.Same(need.Table, output.Name) {
		return output.Quarantine()
	}
	return output
}

// dependents lists the nodes that need either of a model's tables.
func (l *links) dependents(m *front.Model) []int {
	if m.Quarantine == "" {
		return l.readersOf(m.Table)
	}
	return slices.Concat(l.readersOf(m.Table), l.readersOf(m.Table+quarantine.Suffix))
}

// quarantineTwins lists the models whose quarantine table's name is that of a model or a files: entry.
func (s *Snapshot) quarantineTwins() (twins []rules.Duplicate) {
	for _, i := range s.links.quarantining {
		m := s.modelAt(i)
		if other := s.maker(m.Table+quarantine.Suffix, true); other != outside {
			twins = append(twins, rules.Duplicate{Name: m.Name, Other: s.modelAt(other).Name.At, Quarantine: true})
		}
		if data := s.dataFile(m.Table+quarantine.Suffix, true); data != nil {
			twins = append(twins, rules.Duplicate{Name: m.Name, Other: data.view.At, Quarantine: true})
		}
	}
	return twins
}
