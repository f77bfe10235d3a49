package sqlflow

import (
	"slices"
	"strings"

	"github.com/lakepact/lakepact/internal/facts"
	"github.com/lakepact/lakepact/internal/grain"
	"github.com/lakepact/lakepact/parsers/sql"
)

// setGrain follows a set operation, whose columns are new.
func (f *flow) setGrain(q *sql.Query, branches []relation, out *relation) {
	if !f.Grain {
		return
	}
	for _, c := range out.columns {
		c.id = grain.NewID()
	}
	cause := f.repeater("this "+strings.ToUpper(f.textOf(q.Word)), q.Word)
	switch {
	case q.Kind == sql.UnionByName || !areAlike(branches, out):
		out.grain = grain.Table("", idsOf(out.columns), nil, false)
	case q.Kind == sql.Union:
		parts := make([]grain.Branch, len(branches))
		for i, branch := range branches {
			parts[i] = grain.Branch{Rows: branch.grain, Columns: idsOf(branch.columns)}
		}
		out.grain = grain.Union(parts, idsOf(out.columns), tagsOf(branches), cause)
	default:
		for i, c := range out.columns {
			c.id = branches[0].columns[i].id
		}
		out.grain = branches[0].grain.Some()
	}
	if !q.All && !out.open {
		out.grain = out.grain.Deduplicated(idsOf(out.columns))
	}
}

// areAlike reports whether the branches' values reach the output as they are, so that different ones stay different.
func areAlike(branches []relation, out *relation) bool {
	for _, branch := range branches {
		if branch.open || len(branch.columns) != len(out.columns) {
			return false
		}
		for i, c := range branch.columns {
			if from, to := typeOf(c), typeOf(out.columns[i]); !grain.ComparesExactly(from, to) && (!from.Known() || !from.Equal(to)) {
				return false
			}
		}
	}
	return true
}

// tagsOf lists the columns that hold a constant of their own in each branch.
func tagsOf(branches []relation) (tags []int) {
	for i := range branches[0].columns {
		var seen []string
		for _, branch := range branches {
			item, first := branch.columns[i].item, branches[0].columns[i].item
			if branch.columns[i].facts.Nulls != facts.NeverNull || !isPlainConstant(item) || !isPlainConstant(first) || item.Op != first.Op {
				break
			}
			// A filter on a union may leave the constant of another branch than the first, whose item this is.
			values := branch.columns[i].facts.Values
			if values.Closed && len(values.Known) == 1 && values.Known[0].Value.Text == item.Name && !slices.Contains(seen, item.Name) {
				seen = append(seen, item.Name)
			}
		}
		if len(seen) == len(branches) {
			tags = append(tags, i)
		}
	}
	return tags
}

// isPlainConstant reports whether e is a literal that has only one spelling.
func isPlainConstant(e *sql.Expr) bool {
	if e == nil || e.Class != sql.Constant {
		return false
	}
	return e.Op == sql.Text || e.Op == sql.Boolean || e.Op == sql.Integer && (e.Name == "0" || e.Name[0] > '0' && !strings.Contains(e.Name, "_"))
}
