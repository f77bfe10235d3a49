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
	if len(p.data) == 0 || len(keys.Files) == 0 {
		return icetable.Rows{}, nil
	}
	p, err := p.keyColumns(keys.Fields)
	if err != nil {
		return nil, err
	}
	var givenSpans [][]span
	for _, file := range keys.Files {
		givenSpans = append(givenSpans, p.spansIn(file))
	}
	p = p.Of(slices.DeleteFunc(p.Files(), func(file iceberg.DataFile) bool {
		spans := p.spansIn(file)
		return !slices.ContainsFunc(givenSpans, func(given []span) bool { return mayShareValues(spans, given) })
	}))
	wanted := Loose(p.table, keys.Files)
	wanted.fields = p.fields
	return p.findBeside(ctx, wanted, "SELECT file, pos FROM own SEMI JOIN other USING (%s)")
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
