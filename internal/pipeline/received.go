package pipeline

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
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
	if in.Connector && in.Filter.Text != "" {
		filtered.Grain = facts.Grain{Keys: filtered.Grain.Keys}
	}
	var out facts.Table
	switch {
	case in.Projection != nil:
		out.Open = in.Projection.AllowExtra || in.Projection.Incomplete
		for _, field := range in.Projection.Fields {
			out.Columns = append(out.Columns, projected(table, pick(field.Name), field.Column))
		}
	case len(in.Columns) > 0:
		for _, name := range in.Columns {
			out.Columns = append(out.Columns, pick(name.Text))
		}
	default:
		return filtered
	}
	out.Grain = narrowedGrain(filtered.Grain, have, out.Columns)
	if in.Projection != nil {
		out.Grain.Keys = append(out.Grain.Keys, declaredGrain(in.Projection.Contract()).Keys...)
	}
	return out
}

// narrowedGrain is the grain of some of a table's columns, which may have been cast.
func narrowedGrain(whole facts.Grain, have map[string]*facts.Column, columns []facts.Column) facts.Grain {
	narrowed, kept := facts.Grain{Closed: whole.Closed, Filtered: whole.Filtered}, map[string]bool{}
	for _, c := range columns {
		old := have[c.Name]
		kept[c.Name] = old != nil && (old.Type.Equal(c.Type) || grain.KeepsApart(old.Type, c.Type))
		narrowed.Closed = narrowed.Closed && kept[c.Name]
	}
	only := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !kept[name] })
	}
	for _, key := range whole.Keys {
		if len(only(key.Columns)) == len(key.Columns) {
			narrowed.Keys = append(narrowed.Keys, key)
		}
	}
	for _, copied := range whole.Copied {
		if names := only(copied.Columns); len(names) > 0 && narrowed.Closed {
			narrowed.Copied = append(narrowed.Copied, facts.Copied{Columns: names, Determined: only(copied.Determined), For: copied.For})
		}
	}
	narrowed.Constant = only(whole.Constant)
	return narrowed
}

func projected(table string, c facts.Column, declared contract.Column) facts.Column {
	if Unread(declared) {
		c.Type, c.Nulls, c.Values = contract.Type{}, facts.NullsUnknown, facts.Values{}
		return c
	}
	if c.Type.Kind == contract.Float32 && declared.Type.Kind == contract.Float64 {
		c.Values = facts.Values{} // Its 0.1 is another number once it is widened.
	}
	if declared.Type.Known() {
		c.Type, c.Values.Inside = declared.Type, allowedInside(c.Values.Inside, declared.Type)
	}
	if !declared.Nullable {
		c.Nulls, c.Cause = facts.NeverNull, facts.Cause{}
	}
	if values := declaredValues(table, declared); values.Closed || values.Min != nil || values.Max != nil {
		// What the projection allows need not all occur, if the table allows less.
		values.Loose = c.Values.Closed || c.Values.Loose
		if !values.Loose {
			values = values.Narrowed(c.Type, c.Values)
		}
		if !c.Values.MinOccurs && !c.Values.MaxOccurs && c.Values.Limited() {
			values = values.Doubted()
		}
		c.Values = values
	}
	return c
}

// allowedInside keeps the nulls that a type lets through.
func allowedInside(nulls *facts.NullsInside, t contract.Type) (kept *facts.NullsInside) {
	for _, null := range nulls.List() {
		if part, found := PartAt(t, null.Path); found && part.Nullable {
			kept = kept.With(null)
		}
	}
	return kept
}
