package analyzer

import (
	"cmp"
	"context"

	"github.com/lakepact/lakepact/graph"
	"github.com/lakepact/lakepact/internal/facts"
)

// inferFunction follows a Python model's filters, and then its body.
func (s *Snapshot) inferFunction(ctx context.Context, t *task) (err error) {
	for i := range t.Inputs {
		in := &t.Inputs[i]
		table := cmp.Or(t.inputs[i], newView(graph.UnknownTable(cmp.Or(t.wants[i].table, s.qualify("input")), true), Key{}))
		if in.Filter.Text != "" && !in.Connector {
			t.Filters = append(t.Filters, make([]facts.Inference, len(t.Inputs)-len(t.Filters))...)
			if t.Filters[i], err = s.inferFilter(ctx, t, in.Filter, table); err != nil {
				return err
			}
		}
	}
	t.Body = facts.Inference{Output: facts.Unknown(), Lost: &facts.Cause{Message: "the function is not followed"}}
	for _, w := range t.wants[:t.reads] {
		t.Body.ReadsAll = append(t.Body.ReadsAll, w.table)
	}
	return nil
}

// filtered gives an input's facts after its filter.
func (t *task) filtered(input int, table *view) facts.Table {
	if input < len(t.Filters) && t.Inputs[input].Filter.Text != "" && !t.Inputs[input].Connector {
		return t.Filters[input].Output
	}
	return table.Facts
}

