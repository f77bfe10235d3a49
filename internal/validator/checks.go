package validator

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/lakepact/lakepact/contract"
	"github.com/lakepact/lakepact/internal/validator/checklist"
	"github.com/lakepact/lakepact/internal/validator/sample"
)

// rowChecks has DuckDB judge a contract's checks, on the columns as the contract types them.
type rowChecks struct {
	checks []checklist.Check
	fields []*checklist.Field
	schema *arrow.Schema
	engine conditions
}

// conditions gives, for each of its conditions, the rows of a batch for which that is false.
type conditions interface {
	Breaking(arrow.RecordBatch) ([][]int, error)
	Close()
}

func openRowChecks(ctx context.Context, plan *checklist.Plan, cache *CheckCache) (_ *rowChecks, err error) {
	r := &rowChecks{checks: plan.Checks, fields: plan.CheckedColumns()}
	var columns []contract.Column
	for _, f := range r.fields {
		columns = append(columns, contract.Column{Name: f.To.Name, Type: f.To.Type, Nullable: true})
	}
	if r.schema, err = ArrowSchema(columns); err != nil {
		return nil, err
	}
	if cache != nil {
		r.engine, err = cache.open(r, columns)
	} else {
		r.engine, err = openConditions(ctx, r.schema, columns, r.checks)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// breaking gives, for each check, the rows of a piece that break it.
func (r *rowChecks) breaking(columns cast, rows int) ([][]int, error) {
	arrays := make([]arrow.Array, len(r.fields))
	for i, f := range r.fields {
		arrays[i] = columns[f]
	}
	batch := array.NewRecordBatch(r.schema, arrays, int64(rows))
	defer batch.Release()
	return r.engine.Breaking(batch)
}

// checkRows counts the rows of a piece that break each check. It passes over a value that its column's type cannot hold.
func (v *validation) checkRows(p piece, columns cast, misfits map[*checklist.Field]map[int]bool) error {
	broken, err := v.checks.breaking(columns, p.end-p.start)
	if err != nil {
		notKept := breaches{}
		maps.Copy(notKept, p.deleting)
		if v.aside != nil {
			maps.Copy(notKept, v.aside.breaches)
		}
		if len(notKept) > 0 {
			broken, err = v.checks.breakingApart(columns, p.end-p.start, notKept)
		}
	}
	if err != nil && v.failed {
		return nil // The value that it failed over may be one that is reported, and the report says more.
	}
	for i, slots := range broken {
		check, found := v.checks.checks[i], tally{}
		for _, slot := range slots {
			_, deletes := p.deleting[slot]
			if deletes || slices.ContainsFunc(check.Fields, func(f *checklist.Field) bool { return misfits[f][slot] }) {
				continue
			}
			if v.aside != nil {
				v.aside.note(breach{slot: slot, rule: check.Rule, column: only(check.Fields)})
			}
			found.add(v.rows+1+int64(slot), func() any {
				values := make([]any, len(check.Fields))
				for j, f := range check.Fields {
					values[j] = sample.At(columns[f], slot)
				}
				return sample.Key(values)
			})
		}
		v.nameRows(found.samples, columns)
		v.record(check.Rule, found)
	}
	return err
}

// breakingApart is breaking for a piece in which a condition may fail over the rows that delete or are set aside already.
func (r *rowChecks) breakingApart(columns cast, rows int, isAside breaches) ([][]int, error) {
	broken := make([][]int, len(r.checks))
	judge := func(slots []int) (err error) {
		var a arena
		defer a.release()
		some := cast{}
		for _, f := range r.fields {
			if some[f], err = a.take(columns[f], slots); err != nil {
				return err
			}
		}
		found, err := r.breaking(some, len(slots))
		for i, positions := range found {
			for _, position := range positions {
				broken[i] = append(broken[i], slots[position])
			}
		}
		return err
	}
	var judgeHalves func(slots []int)
	judgeHalves = func(slots []int) {
		if judge(slots) != nil && len(slots) > 1 {
			judgeHalves(slots[:len(slots)/2])
			judgeHalves(slots[len(slots)/2:])
		}
	}
	kept, others := isAside.divide(rows)
	if len(kept) > 0 {
		if err := judge(kept); err != nil {
			return nil, err
		}
	}
	judgeHalves(others)
	return broken, nil
}
