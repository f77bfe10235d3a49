package modeltest

import (
	"context"
	"slices"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/diag"
	"github.com/lakepact/lakepact/internal/testfile"
)

// filler gives a value to all that the rows leave out. The same test always gets the same values.
type filler struct {
	given    tables
	problems []diag.Diagnostic
	// begun has the tables and columns that are filled or being filled, and pinned the columns whose values a References has used.
	begun  map[*table]bool
	filled map[*contract.Column]bool
	pinned map[*contract.Column]bool
	// known has the values found so far for a column or a part of one, and taken those that a nested key has had.
	known map[*contract.Column][]string
	taken map[*contract.Column]map[string]bool
}

func (given tables) fill(ctx context.Context) ([]diag.Diagnostic, error) {
	f := &filler{
		given: given, begun: map[*table]bool{}, filled: map[*contract.Column]bool{}, pinned: map[*contract.Column]bool{},
		known: map[*contract.Column][]string{}, taken: map[*contract.Column]map[string]bool{},
	}
	for _, t := range given {
		t.eachScalar(f.note)
	}
	for _, t := range given {
		if err := f.fillTable(ctx, t); err != nil {
			return nil, err
		}
	}
	return f.problems, nil
}

// eachScalar visits the values that are there, at any depth.
func (t *table) eachScalar(visit func(*contract.Column, testfile.Value)) {
	var walk func(*contract.Column, testfile.Value)
	walk = func(column *contract.Column, v testfile.Value) {
		if v.State == testfile.Present && !column.Type.Kind.IsNested() {
			visit(column, v)
		}
		eachPart(column.Type, &v, func(part *contract.Column, v *testfile.Value) { walk(part, *v) })
	}
	whole := &contract.Column{Type: contract.StructOf(t.contract.Columns...)}
	for _, row := range t.rows {
		walk(whole, row)
	}
}

func eachPart(t contract.Type, v *testfile.Value, visit func(*contract.Column, *testfile.Value)) {
	for i := range v.Parts {
		switch part := &v.Parts[i]; t.Kind {
		case contract.Struct:
			visit(&t.Fields[i], part)
		case contract.List:
			visit(&t.Fields[0], part)
		default:
			visit(&t.Fields[0], &part.Parts[0])
			visit(&t.Fields[1], &part.Parts[1])
		}
	}
}

func (f *filler) take(column *contract.Column, text string) {
	if f.taken[column] == nil {
		f.taken[column] = map[string]bool{}
	}
	f.taken[column][text] = true
}

// fillTable first fills the tables that this one references, since their checks may still change their values.
func (f *filler) fillTable(ctx context.Context, t *table) error {
	if f.begun[t] {
		return nil
	}
	f.begun[t] = true
	for _, column := range t.contract.Columns {
		for _, c := range column.Constraints {
			if target, _ := f.target(c); target != nil {
				if err := f.fillTable(ctx, target); err != nil {
					return err
				}
			}
		}
	}
	for i := range t.contract.Columns {
		f.fillColumn(t, i)
	}
	if len(f.problems) > 0 || len(t.contract.Checks) == 0 {
		return nil
	}
	return f.keepChecks(ctx, t)
}

func (t *table) isLeftNull(i int) bool {
	column := t.contract.Columns[i]
	return column.Type.Untyped || t.leftNull[column.Name] && !column.Has(contract.PrimaryKey)
}

func (f *filler) fillColumn(t *table, i int) {
	column := &t.contract.Columns[i]
	if f.filled[column] {
		return
	}
	f.filled[column] = true
	for _, key := range t.keys() {
		if len(key) > 1 && slices.Contains(key, i) {
			f.fillUnique(t, key)
		}
		if slices.Contains(key, i) && !t.isLeftNull(i) {
			f.fillKey(t, key)
		}
	}
	for _, row := range t.rows {
		if row.Parts[i].State == testfile.Omitted && t.isLeftNull(i) {
			row.Parts[i].State = testfile.Null
		} else if !f.complete(column, &row.Parts[i], false) {
			f.ask(t, row, column.Name)
		}
	}
}

func (f *filler) ask(t *table, row testfile.Value, column string) {
	d := diag.New(testfile.Invalid, row.At, "no value of %q was found that suits the contract of %q", column, t.title).WithHelp("give it in this row")
	declared, _ := t.contract.Column(column)
	for _, c := range declared.Constraints {
		if target, _ := f.target(c); target != nil {
			d = d.WithHelp("give it in this row, or give %q a row for it to reference", target.title)
		}
	}
	f.problems = append(f.problems, d.About(column).WithRelated(t.known.Declaration(column), "the column is declared here"))
}

// choice gives the nth value to try for a column.
func (f *filler) choice(column *contract.Column, n int) (string, bool) {
	if n >= len(f.known[column]) {
		f.known[column] = f.choices(*column, 2*n+1)
	}
	if n >= len(f.known[column]) {
		return "", false
	}
	return f.known[column][n], true
}

// complete fills a value, or the fields that it leaves out, and reports whether it could. A list is as short as it may be.
func (f *filler) complete(column *contract.Column, v *testfile.Value, isInside bool) (ok bool) {
	switch t := column.Type; {
	case v.State != testfile.Omitted:
	case isInside && column.Nullable && !column.Has(contract.PrimaryKey):
		v.State = testfile.Null
	case t.Kind == contract.Struct:
		*v = testfile.Value{State: testfile.Present, Parts: make([]testfile.Value, len(t.Fields))}
	case t.Kind.IsNested():
		*v = testfile.Value{State: testfile.Present, Parts: make([]testfile.Value, f.limitsOf(*column, true).shortest)}
		for i := 0; t.Kind == contract.Map && i < len(v.Parts); i++ {
			key, found := f.choice(&t.Fields[0], i)
			if !found {
				return false
			}
			v.Parts[i] = testfile.Value{State: testfile.Present, Parts: []testfile.Value{testfile.Of(key), {}}}
		}
	default:
		return f.scalar(column, v, isInside && (column.Has(contract.Unique) || column.Has(contract.PrimaryKey)))
	}
	ok = true
	eachPart(column.Type, v, func(part *contract.Column, v *testfile.Value) { ok = f.complete(part, v, true) && ok })
	return ok
}

func (f *filler) scalar(column *contract.Column, v *testfile.Value, mustBeNew bool) bool {
	for n := 0; ; n++ {
		text, found := f.choice(column, n)
		if !found {
			return false
		}
		if !mustBeNew || !f.taken[column][text] {
			*v = testfile.Of(text)
			f.take(column, text)
			return true
		}
	}
}
