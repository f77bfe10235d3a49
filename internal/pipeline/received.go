package pipeline

import (
	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
)

// Received gives the facts of the frame that a function gets for an input. The
// run validates a projection, so what it declares holds there.
func Received(in *Input, table string, filtered facts.Table) facts.Table {
	have := ByName(filtered.Columns)
	pick := func(name string) facts.Column {
		if column := have[name]; column != nil {
			return *column
		}
		return declaredFacts(table, contract.Column{Name: name})
	}
	var out facts.Table
	switch {
	case in.Projection != nil:
		out.Open = in.Projection.AllowExtra || in.Projection.Incomplete
		for _, field := range in.Projection.Fields {
			out.Columns = append(out.Columns, projected(pick(field.Name), field.Column))
		}
	case len(in.Columns) > 0:
		for _, name := range in.Columns {
			out.Columns = append(out.Columns, pick(name.Text))
		}
	default:
		return filtered
	}
	return out
}

func projected(c facts.Column, declared contract.Column) facts.Column {
	if Unread(declared) {
		c.Type, c.Nulls, c.Values = contract.Type{}, facts.NullsUnknown, facts.Values{}
		return c
	}
	if declared.Type.Known() {
		c.Type = declared.Type
	}
	if !declared.Nullable {
		c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
	}
	if values := declaredValues(declared); values.Closed || values.Min != nil || values.Max != nil {
		// What the projection allows need not all occur, if the table allows less.
		values.Loose = c.Values.Closed || c.Values.Loose
		c.Values = values
	}
	return c
}
