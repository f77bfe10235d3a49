package analyzer

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// narrow is the most columns that are quicker to search than to index.
const narrow = 64

// columnIndex finds columns by their exact names. It knows each wide list by its first and last columns' addresses.
type columnIndex[C any] map[[2]*C]map[string]int

func (x columnIndex[C]) find(columns []C, name string, nameOf func(*C) string) (column C) {
	if len(columns) <= narrow {
		for i := range columns {
			if nameOf(&columns[i]) == name {
				return columns[i]
			}
		}
		return column
	}
	list := [2]*C{&columns[0], &columns[len(columns)-1]}
	if x[list] == nil {
		positions := make(map[string]int, len(columns))
		for i := range slices.Backward(columns) {
			positions[nameOf(&columns[i])] = i
		}
		x[list] = positions
	}
	if i, ok := x[list][name]; ok {
		return columns[i]
	}
	return column
}

// columnFinder keeps the description of a wide table linear in its columns. A missing column is the zero value.
type columnFinder struct {
	contracts columnIndex[contract.Column]
	facts     columnIndex[facts.Column]
}

func newColumnFinder() columnFinder {
	return columnFinder{columnIndex[contract.Column]{}, columnIndex[facts.Column]{}}
}

func (f columnFinder) declared(c contract.Contract, name string) contract.Column {
	return f.contracts.find(c.Columns, name, func(column *contract.Column) string { return column.Name })
}

func (f columnFinder) made(c *Checked, name string) facts.Column {
	return f.facts.find(c.made.Columns, name, func(column *facts.Column) string { return column.Name })
}
