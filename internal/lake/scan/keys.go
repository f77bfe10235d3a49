package scan

import (
	"bytes"
	"context"
	"encoding/binary"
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
	p = p.Of(slices.DeleteFunc(p.Files(), func(file iceberg.DataFile) bool {
		return !slices.ContainsFunc(keys.Files, func(given iceberg.DataFile) bool { return mayShareValues(p.fields, file, given) })
	}))
	wanted := Loose(p.table, keys.Files)
	wanted.fields = p.fields
	return p.findBeside(ctx, wanted, "SELECT file, pos FROM own SEMI JOIN other USING (%s)")
}

// mayShareValues is false if, in some column, the recorded bounds of two files lie apart.
func mayShareValues(fields []iceberg.NestedField, a, b iceberg.DataFile) bool {
	return !slices.ContainsFunc(fields, func(f iceberg.NestedField) bool {
		return isBelow(f.Type, a.UpperBoundValues()[f.ID], b.LowerBoundValues()[f.ID]) || isBelow(f.Type, b.UpperBoundValues()[f.ID], a.LowerBoundValues()[f.ID])
	})
}

// isBelow is false of a missing bound, and of a type whose bounds are not compared.
func isBelow(t iceberg.Type, upper, lower []byte) bool {
	switch t.(type) {
	case iceberg.StringType:
		return len(upper) > 0 && bytes.Compare(upper, lower) < 0
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DateType:
		a, hasUpper := wholeBound(upper)
		b, hasLower := wholeBound(lower)
		return hasUpper && hasLower && a < b
	}
	return false
}

// wholeBound takes either width, since a column may have been widened.
func wholeBound(bound []byte) (int64, bool) {
	switch len(bound) {
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(bound))), true
	case 8:
		return int64(binary.LittleEndian.Uint64(bound)), true
	}
	return 0, false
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
