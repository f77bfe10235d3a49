package ingest

import (
	"context"
	"slices"
	"strings"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
)

// AllowRetyping lets the write set the type of each stored column that has had neither a type nor a value,
// and leaves the same to a later write for the new columns among untyped.
func (r *Request) AllowRetyping(ctx context.Context, untyped []contract.Column) error {
	r.Retypable = nil
	if r.keepsRows() {
		if _, err := r.unsetRetypable(ctx, r.Base.Contract().Columns); err != nil {
			return err
		}
	}
	r.addRetypable(untyped)
	return nil
}

// unsetRetypable makes unknown the types of the stored columns that have never had a value, and lets the change set them.
func (r *Request) unsetRetypable(ctx context.Context, stored []contract.Column) ([]contract.Column, error) {
	recorded := r.Base.Retypable()
	if len(recorded) == 0 {
		return stored, nil
	}
	var err error
	stored = eachField(stored, nil, func(path []string, t *contract.Type) {
		name := strings.Join(path, ".")
		if err != nil || t.Kind != contract.String || !slices.Contains(recorded, name) {
			return
		}
		var isUsed bool
		isUsed, err = hasValue(ctx, r.Base, name)
		if err == nil && !isUsed && r.Quarantine != nil {
			isUsed, err = hasValue(ctx, r.Quarantine.Base, name)
		}
		if !isUsed {
			*t, r.Retypable = contract.Of(contract.Any), append(r.Retypable, name)
		}
	})
	return stored, err
}

// hasValue reports whether any row of a table, which may be nil, has a value at a dotted path.
func hasValue(ctx context.Context, table *icetable.Table, name string) (bool, error) {
	if table == nil {
		return false, nil
	}
	var found []string
	eachField(table.Contract().Columns, nil, func(path []string, _ *contract.Type) {
		if strings.Join(path, ".") == name {
			found = path
		}
	})
	if found == nil {
		return false, nil
	}
	return scan.HasValue(ctx, table, found...)
}

// addRetypable notes the new columns that have no value.
func (r *Request) addRetypable(produced []contract.Column) {
	eachField(produced, nil, func(path []string, t *contract.Type) {
		name, isStored := strings.Join(path, "."), false
		if r.keepsRows() {
			_, isStored = r.Base.Metadata().Schema().FindFieldByName(name)
		}
		if t.Kind == contract.Null && !isStored {
			r.Retypable = append(r.Retypable, name)
		}
	})
}

// eachField returns a copy of the columns, in which visit may have changed any type outside a list or a map.
func eachField(columns []contract.Column, parent []string, visit func(path []string, t *contract.Type)) []contract.Column {
	columns = slices.Clone(columns)
	for i, column := range columns {
		path := append(slices.Clip(parent), column.Name)
		if column.Type.Kind == contract.Struct {
			columns[i].Type.Fields = eachField(column.Type.Fields, path, visit)
		} else {
			visit(path, &columns[i].Type)
		}
	}
	return columns
}
