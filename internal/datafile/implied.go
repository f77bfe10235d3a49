package datafile

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
)

// implied decides on the columns that files keep beside their rows: in folders' names, or in pandas's metadata.
// Such a column never makes the rows unfit for a contract or a stored table that lacks it.
type implied struct {
	declared map[string]contract.Column
	stored   []string
	report   *notes
	decided  map[string]bool
	admitted []string
}

// admit reports whether the table gets the column, and says so once.
func (m *implied) admit(in *input, name, source string) bool {
	if admitted, ok := m.decided[name]; ok {
		return admitted
	}
	_, admitted := m.declared[name]
	switch {
	case admitted, len(m.declared) == 0 && (len(m.stored) == 0 || slices.Contains(m.stored, name)):
		admitted, m.admitted = true, append(m.admitted, name)
		m.report.add(in, "column %q is taken from %s", name, source)
	case len(m.stored) > 0:
		m.report.add(in, "column %q, from %s, is left out because the stored table lacks it; to read it, declare it in a contract or load a new table", name, source)
	default:
		m.report.add(in, "column %q, from %s, is left out because the contract lacks it; to read it, declare it", name, source)
	}
	m.decided[name] = admitted
	return admitted
}
