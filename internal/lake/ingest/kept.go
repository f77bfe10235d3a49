package ingest

import (
	"cmp"
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/colname"
	"github.com/lakepact/lakepact/internal/iceberg/icemeta"
	"github.com/lakepact/lakepact/internal/iceberg/icetable"
	"github.com/lakepact/lakepact/internal/lake/scan"
	"github.com/lakepact/lakepact/internal/marker"
	"github.com/lakepact/lakepact/internal/pipeline"
	"github.com/lakepact/lakepact/internal/reason"
	"github.com/lakepact/lakepact/internal/validator"
)

// kept is the rows of the base that stay in the table: those of old that pass filter.
type kept struct {
	old    scan.Part
	filter scan.Filter
	// before is the base's contract, and writer has the new rows once there is one.
	before contract.Contract
	writer *icetable.Writer
}

func (r Request) keepsRows() bool { return r.Base != nil && r.Mode.KeepsRows() }

// undeclared returns the columns that the kept rows have and a partial contract does not name.
func (r Request) undeclared() []contract.Column {
	if !r.keepsRows() || !r.Contract.AllowExtra {
		return nil
	}
	declared := colname.Index(r.Contract.Columns)
	var columns []contract.Column
	for _, column := range r.Base.Metadata().UnconstrainedColumns() {
		if _, ok := declared[column.Name]; !ok {
			columns = append(columns, column)
		}
	}
	return columns
}

// widened returns the new rows' type, with the docs and required fields of the stored one.
func widened(stored, got contract.Type) contract.Type {
	known := colname.Index(stored.Fields)
	got.Fields = slices.Clone(got.Fields)
	for i, field := range got.Fields {
		column, ok := known[field.Name]
		if !ok {
			column = contract.Column{Name: field.Name, Nullable: got.Kind != contract.Map || i == 1, Doc: field.Doc}
		}
		column.Type = widened(column.Type, field.Type)
		got.Fields[i] = column
	}
	return got
}

// keptRows completes a request with what the base already holds.
func keptRows(ctx context.Context, r *Request, rows array.RecordReader) (*kept, error) {
	k := &kept{}
	r.Check.Table = r.Name
	isKeyed := r.Mode.Traits().Keyed
	if isKeyed && len(r.Contract.PrimaryKey()) == 0 {
		return nil, reason.With("no-key", &keylessError{r.Name})
	}
	if !r.keepsRows() {
		return k, nil
	}
	produced := r.Check.Produced
	if produced == nil {
		produced = validator.ColumnsOf(rows.Schema())
	}
	r.Contract.Columns = append(slices.Clip(r.Contract.Columns), fitted(r.undeclared(), produced)...)
	if r.Mode.Traits().Filtered {
		k.filter = r.Filter.Not()
	}
	var err error
	if k.old, err = scan.Whole(ctx, r.Base); err != nil {
		return nil, err
	}
	if isKeyed {
		r.whole, r.Contract = cmp.Or(r.whole, new(r.Contract)), forNewRows(r.Name, r.Contract)
		return k, nil
	}
	stored, declared := colname.Index(r.Base.Contract().Columns), colname.Index(r.Contract.Columns)
	for _, column := range produced {
		t, _ := column.Type.Stored()
		if declared[column.Name].Type.Known() {
			t = declared[column.Name].Type
		}
		_, isStored := stored[column.Name]
		isAllNull := !isStored || slices.Contains(r.Retypable, column.Name)
		if isAllNull && icemeta.Primitive(t) != nil {
			k.old = k.old.With(column.Name, icemeta.Primitive(t)) // it may be a key, or in the filter
		}
	}
	if !r.Unvalidated {
		k.before, r.Check.Rivals = r.Base.Contract(), k
	}
	r.Check.Existing = func(ctx context.Context, columns []string) (array.RecordReader, error) {
		return k.old.Read(ctx, columns, k.filter)
	}
	if r.Contract.MinRows > 0 {
		r.Check.ExistingRows, err = k.old.Count(ctx, k.filter)
	}
	return k, err
}

// fitted returns the stored columns that the new rows have, in the wider of the
// two types. One that fits neither way is left for the table's schema to refuse.
func fitted(stored, produced []contract.Column) (columns []contract.Column) {
	have := colname.Index(produced)
	for _, column := range stored {
		got, ok := have[column.Name]
		if !ok {
			continue
		}
		got.Type, _ = got.Type.Stored()
		if wider := widened(column.Type, got.Type); have[column.Name].Type.Kind != contract.Null && contract.Evolves(column.Type, wider) {
			column.Type = wider
		}
		if contract.Cast(have[column.Name].Type, column.Type) != contract.Refused {
			columns = append(columns, column)
		}
	}
	return columns
}

// check refuses a contract that promises more than the kept rows hold. From here
// on they are read with the next version's schema.
func (k *kept) check(ctx context.Context, change icetable.Change, next *icetable.Table, options validator.Options) error {
	k.old = k.old.As(next)
	if change.Base == nil || !change.Mode.KeepsRows() {
		return nil
	}
	before := colname.Index(change.Base.Contract().Columns)
	var stricter contract.Contract
	for _, column := range change.Contract.Columns {
		old, ok := before[column.Name]
		if !ok {
			continue
		}
		if change.Base.Declared() && old.Nullable && !column.Nullable {
			return &icetable.EvolutionError{Table: change.Name, Column: column.Name, Reason: "is nullable there, and cannot become required"}
		}
		if promisesMore(old, column) {
			stricter.Columns = append(stricter.Columns, withoutKeys(change.Name, column))
		}
	}
	if err := k.checkRows(ctx, change); err != nil || len(stricter.Columns) == 0 {
		return err
	}
	options.Produced, options.Existing, options.Rivals = nil, nil, nil
	report, err := judgeStored(ctx, k.old, k.filter, stricter, options)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(report.Violations, func(v validator.Violation) bool { return !v.Warn }); i >= 0 {
		broken := report.Violations[i]
		return &icetable.EvolutionError{Table: change.Name, Column: broken.Column, Reason: "has rows there that break its new contract (" + broken.Message + ")"}
	}
	return nil
}

// withoutKeys leaves out a column's keys, at every depth. They are checked over the old and new rows together.
func withoutKeys(table string, column contract.Column) contract.Column {
	isKept := func(c contract.Constraint, _ bool) bool { return !marker.IsKey(c.Kind, c.Table, table) }
	return pipeline.WithConstraints([]contract.Column{column}, isKept)[0]
}

func promisesMore(old, column contract.Column) bool {
	isNew := func(c contract.Constraint) bool {
		return !slices.ContainsFunc(old.Constraints, func(o contract.Constraint) bool { return o.String() == c.String() })
	}
	fields := colname.Index(old.Type.Fields)
	return old.Nullable && !column.Nullable || slices.ContainsFunc(column.Constraints, isNew) ||
		slices.ContainsFunc(column.Type.Fields, func(field contract.Column) bool {
			was, ok := fields[field.Name]
			return ok && promisesMore(was, field)
		})
}
