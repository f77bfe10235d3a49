package modeltest

import (
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/testfile"
)

// note records a written value, and gives it to a row of the table that it references if none has it.
func (f *filler) note(column *contract.Column, v testfile.Value) {
	f.take(column, v.Text)
	for _, c := range column.Constraints {
		target, i := f.target(c)
		if target == nil {
			continue
		}
		key := &target.contract.Columns[i]
		text, err := testfile.Scalar(v.Text, key.Type)
		if err != nil || slices.ContainsFunc(target.rows, func(row testfile.Value) bool {
			return row.Parts[i].State == testfile.Present && row.Parts[i].Text == text
		}) {
			continue
		}
		free := slices.IndexFunc(target.rows, func(row testfile.Value) bool { return row.Parts[i].State == testfile.Omitted })
		if free >= 0 {
			target.rows[free].Parts[i], f.pinned[key] = testfile.Value{State: testfile.Present, Text: text, At: v.At}, true
			f.note(key, target.rows[free].Parts[i])
		}
	}
}

// target finds the column that a constraint references, or returns nil.
func (f *filler) target(c contract.Constraint) (*table, int) {
	if t := f.given.named(c.Table); c.Kind == contract.References && t != nil && t.position(c.Column) >= 0 {
		return t, t.position(c.Column)
	}
	return nil, 0
}

// referenced gives the values of the column that a References names.
func (f *filler) referenced(c contract.Constraint) (texts []string) {
	target, i := f.target(c)
	if target == nil {
		return nil
	}
	f.fillColumn(target, i)
	f.pinned[&target.contract.Columns[i]] = true
	for _, row := range target.rows {
		if row.Parts[i].State == testfile.Present {
			texts = append(texts, row.Parts[i].Text)
		}
	}
	return texts
}
