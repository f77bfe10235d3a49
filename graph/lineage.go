package graph

import "github.com/lakepact/lakepact/contract"

// Hop gives the columns that one derives from directly, and whether that is all of them.
type Hop func(contract.ColumnRef) (sources []contract.ColumnRef, complete bool)

// Edge says that the values of From flow into To.
type Edge struct {
	From contract.ColumnRef `json:"from"`
	To   contract.ColumnRef `json:"to"`
}

// Walk visits the edges that lead to the given columns, nearest first and each
// once, until visit returns false. It reports whether every hop was complete.
func Walk(start []contract.ColumnRef, hop Hop, visit func(Edge) bool) (complete bool) {
	complete = true
	seen := make(map[contract.ColumnRef]bool, len(start))
	for _, ref := range start {
		seen[ref] = true
	}
	for queue := start[:len(start):len(start)]; len(queue) > 0; queue = queue[1:] {
		sources, all := hop(queue[0])
		complete = complete && all
		for _, source := range sources {
			if !visit(Edge{source, queue[0]}) {
				return complete
			}
			if !seen[source] {
				seen[source], queue = true, append(queue, source)
			}
		}
	}
	return complete
}
