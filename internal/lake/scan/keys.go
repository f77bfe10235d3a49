package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/lakepact/lakepact/internal/iceberg/icetable"
)

// keyColumns leaves the part only the columns with these field ids.
func (p Part) keyColumns(ids []int) (Part, error) {
	all := p.fields
	p.fields = nil
	for _, id := range ids {
		i := slices.IndexFunc(all, func(field iceberg.NestedField) bool { return field.ID == id })
		if i < 0 {
			return p, icetable.ErrOtherKey
		}
		p.fields = append(p.fields, all[i])
	}
	return p, nil
}

// FindKeys returns the rows that have any of the keys. As for the validator, all NaNs are one value, and both zeros.
func (p Part) FindKeys(ctx context.Context, keys icetable.Keys) (icetable.Rows, error) {
	p, err := p.near(keys)
	if err != nil || len(p.data) == 0 {
		return icetable.Rows{}, err
	}
	if p, err = p.keyColumns(keys.Fields); err != nil {
		return nil, err
	}
	wanted := Loose(p.table, keys.Files)
	wanted.fields = p.fields
	return p.findBeside(ctx, wanted, "SELECT file, pos FROM own SEMI JOIN other USING (%s)")
}

// Rivals returns at least those of the rows that equal, in some columns, a row of other files.
func (p Part) Rivals(ctx context.Context, columns []string, others []iceberg.DataFile) (Part, error) {
	const worthJoining = 8 // rows for each of the others; with fewer, a join costs about as much as it can save
	keys := icetable.Keys{Files: others}
	for _, field := range p.fields {
		if slices.Contains(columns, field.Name) {
			keys.Fields = append(keys.Fields, field.ID)
		}
	}
	p, err := p.near(keys)
	if err != nil || RowsIn(p.Files()) < worthJoining*RowsIn(others) {
		return p, err
	}
	found, err := p.FindKeys(ctx, keys)
	return p.Only(found), err
}

// RowsIn counts the rows in some files, deleted or not.
func RowsIn(files []iceberg.DataFile) (rows int64) {
	for _, file := range files {
		rows += file.Count()
	}
	return rows
}

// near leaves out the files whose bounds lie apart from those of all the keys' files.
func (p Part) near(keys icetable.Keys) (Part, error) {
	if len(p.data) == 0 || len(keys.Files) == 0 {
		return p.Of(nil), nil
	}
	keyed, err := p.keyColumns(keys.Fields)
	if err != nil {
		return p, err
	}
	var givenSpans [][]span
	for _, file := range keys.Files {
		givenSpans = append(givenSpans, keyed.spansIn(file))
	}
	return p.Of(slices.DeleteFunc(p.Files(), func(file iceberg.DataFile) bool {
		spans := keyed.spansIn(file)
		return !slices.ContainsFunc(givenSpans, func(given []span) bool { return mayShareValues(spans, given) })
	})), nil
}

// spansIn returns what is recorded of each of the part's columns in a file.
func (p Part) spansIn(file iceberg.DataFile) (spans []span) {
	z := fileZone(file, p.table.Metadata())
	for _, field := range p.fields {
		spans = append(spans, z.statistics(source{field, true}))
	}
	return spans
}

// mayShareValues is false if, in some column, the bounds of two files lie apart.
func mayShareValues(a, b []span) bool {
	return slices.EqualFunc(a, b, func(a, b span) bool { return a.mayPrecede(b, true) && b.mayPrecede(a, true) })
}

// firstKey spells the key of the part's first row, as in `id = 4`.
func (p Part) firstKey(ctx context.Context, ids []int) (string, error) {
	p, err := p.keyColumns(ids)
	if err != nil {
		return "", err
	}
	texts := make([]string, len(p.fields))
	for i := range texts {
		texts[i] = fmt.Sprintf("left(#%d::VARCHAR, 80)", i+1)
	}
	rows, err := p.run(ctx, "", strings.Join(texts, ", "), Filter{}, "LIMIT 1")
	if err != nil {
		return "", err
	}
	defer rows.Release()
	if !rows.Next() {
		return "", rows.Err()
	}
	for i, field := range p.fields {
		texts[i] = field.Name + " = " + rows.RecordBatch().Column(i).ValueStr(0)
	}
	return strings.Join(texts, ", "), nil
}
